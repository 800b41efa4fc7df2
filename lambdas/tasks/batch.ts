import type { OutsideChannel } from '../contract/vocabulary.ts';
import type { Turn } from '../notifications/notification.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import type { Chore } from '../scheduler/leased-jobs.ts';
import type { Recipient } from './recipients.ts';
import type { Task } from './task.ts';

export const BATCH_SIZE = 100;

/** A recipient has no row yet, is to be tried again, has a row that is still being sent, or is final. */
const LETTERS = { waiting: 'w', again: 'a', sending: 'p', succeeded: 's', failed: 'f', skipped: 'k' } as const;
type State = keyof typeof LETTERS;
const STATES = Object.fromEntries(Object.entries(LETTERS).map(([state, letter]) => [letter, state as State]));

export interface Result {
  state: State;
  code?: string;
  reason?: string;
}

/** The outbox entry of up to 100 recipients. It stays due until each of them is final. */
export interface Batch extends Chore {
  tenant: string;
  task: string;
  number: number;
  /** One letter for each recipient, once it has run. Every total is counted from these. */
  states?: string;
  reasons?: { code: string; reason?: string; positions: number[] }[];
  /** How many rows it has written, and how many of them went to each channel's queue. */
  written?: number;
  sends?: Partial<Record<OutsideChannel, number>>;

  /** Its own faults in a row, and in all; and the most retries that any of its deliveries has had. */
  round?: number;
  faults?: number;
  deliveryRetries?: number;
  retryAt?: number;
  /** Its last run had a fault, so it may have written rows that it does not know of. */
  unsure?: true;
  error?: { at: number; text: string };

  /** How many times in a row it has looked at its rows and found no change. */
  looks?: number;
  turn?: Turn;
  /** The task's orders that it has carried out. */
  retryOrders?: number;
  recalled?: true;
  ranAt?: number;
}

/** Who is in a batch. Only an erasure changes it, and it can be large, so it is an item apart. */
export interface Roster extends Item {
  recipients: string;
  dense?: boolean;
}

export const batchKey = ({ tenant, id }: Task, number: number): Key => ({
  pk: `batch#${tenant}#${id}`,
  sk: String(number).padStart(7, '0'),
});
export const rosterKey = ({ tenant, id }: Task, number: number) => ({
  pk: `roster#${tenant}#${id}#${number}`,
  sk: 'roster',
});

export const saveRoster = (main: Table, task: Task, number: number, recipients: Recipient[], dense?: boolean) =>
  main.put<Roster>({ ...rosterKey(task, number), recipients: JSON.stringify(recipients), dense, ttl: task.ttl });

export async function loadRoster(main: Table, task: Task, number: number) {
  const roster = await main.get<Roster>(rosterKey(task, number));
  if (!roster) throw new Error(`The roster of batch ${number} is missing`);
  return { recipients: JSON.parse(roster.recipients) as Recipient[], dense: roster.dense };
}

export const skipped = (code: string): Result => ({ state: 'skipped', code });
export const failed = (code: string, reason: string): Result => ({
  state: 'failed',
  code,
  reason: reason.slice(0, 300),
});
export const isUnwritten = ({ state }: Result) => state === 'waiting' || state === 'again';
export const isFinal = (result: Result) => !isUnwritten(result) && result.state !== 'sending';

export const countOf = ({ states = LETTERS.waiting.repeat(BATCH_SIZE) }: Batch, ...wanted: State[]): number =>
  wanted.reduce((sum, state) => sum + states.split(LETTERS[state]).length - 1, 0);
export const isOpen = (batch: Batch) => countOf(batch, 'waiting', 'again', 'sending') > 0;

export function resultsOf({ states = '', reasons = [] }: Batch): Result[] {
  const results = [...states].map((letter): Result => ({ state: STATES[letter] ?? 'waiting' }));
  for (const { positions, ...why } of reasons) for (const at of positions) Object.assign(results[at] ?? {}, why);
  return results;
}

export function packResults(results: Result[]): Pick<Batch, 'states' | 'reasons'> {
  const alike = Map.groupBy(results.entries(), ([, { code, reason }]) => `${code} ${reason}`);
  return {
    states: results.map(({ state }) => LETTERS[state]).join(''),
    reasons: [...alike.values()].flatMap((entries) => {
      const { code, reason } = entries[0]?.[1] ?? {};
      return code ? [{ code, reason, positions: entries.map(([position]) => position) }] : [];
    }),
  };
}

import type { OutsideChannel } from '../contract/vocabulary.ts';
import type { RateLimitSlot } from '../notifications/notification.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import type { LeasedJob } from '../scheduler/leased-jobs.ts';
import type { Task, TaskRecipient } from './task.ts';

export const BATCH_SIZE = 100;

/**
 * A recipient has no notification yet, is to be tried again, has a notification that is still being sent, or is final.
 */
const LETTERS = { waiting: 'w', again: 'a', sending: 'p', succeeded: 's', failed: 'f', skipped: 'k' } as const;
type RecipientProgress = keyof typeof LETTERS;
const STATES = Object.fromEntries(
  Object.entries(LETTERS).map(([state, letter]) => [letter, state as RecipientProgress]),
);

export interface RecipientResult {
  state: RecipientProgress;
  code?: string;
  reason?: string;
}

/** The outbox entry of up to 100 recipients. It stays due until each of them is final. */
export interface Batch extends LeasedJob {
  tenant: string;
  task: string;
  number: number;
  /** One letter for each recipient, once it has run. Every total is counted from these. */
  states?: string;
  reasons?: { code: string; reason?: string; positions: number[] }[];
  /** How many notifications it has written, and how many of them went to each channel's queue. */
  written?: number;
  sends?: Partial<Record<OutsideChannel, number>>;

  /** Its own faults in a row, and in all; and the most retries that any of its deliveries has had. */
  round?: number;
  faults?: number;
  deliveryRetries?: number;
  retryAt?: number;
  /** Its last run had a fault, so it may have written notifications that it does not know of. */
  unsure?: true;
  error?: { at: number; text: string };

  /** How many times in a row it has looked at its notifications and found no change. */
  looks?: number;
  turn?: RateLimitSlot;
  /** The task's commands that it has carried out. */
  retryOrders?: number;
  recalled?: true;
  ranAt?: number;
}

/** Who is in a batch. Only an erasure changes it, and it can be large, so it is an item apart. */
export interface RecipientPage extends Item {
  recipients: string;
  dense?: boolean;
}

export const batchKey = ({ tenant, id }: Task, number: number): Key => ({
  pk: `batch#${tenant}#${id}`,
  sk: String(number).padStart(7, '0'),
});
export const recipientPageKey = ({ tenant, id }: Task, number: number) => ({
  pk: `roster#${tenant}#${id}#${number}`,
  sk: 'roster',
});

export const saveRecipientPage = (
  main: Table,
  task: Task,
  number: number,
  recipients: TaskRecipient[],
  dense?: boolean,
) =>
  main.put<RecipientPage>({
    ...recipientPageKey(task, number),
    recipients: JSON.stringify(recipients),
    dense,
    ttl: task.ttl,
  });

export async function loadRecipientPage(main: Table, task: Task, number: number) {
  const page = await main.get<RecipientPage>(recipientPageKey(task, number));
  if (!page) throw new Error(`The recipient page of batch ${number} is missing`);
  return { recipients: JSON.parse(page.recipients) as TaskRecipient[], dense: page.dense };
}

/** The code of a failure that no retry repeats, since the message may have arrived. */
export const UNANSWERED = 'outcome_unknown';

export const skipped = (code: string): RecipientResult => ({ state: 'skipped', code });
export const failed = (code: string, reason: string): RecipientResult => ({
  state: 'failed',
  code,
  reason: reason.slice(0, 300),
});
export const isUnwritten = ({ state }: RecipientResult) => state === 'waiting' || state === 'again';
export const isFinal = (result: RecipientResult) => !isUnwritten(result) && result.state !== 'sending';

export const countOf = (
  { states = LETTERS.waiting.repeat(BATCH_SIZE) }: Batch,
  ...wanted: RecipientProgress[]
): number => wanted.reduce((sum, state) => sum + states.split(LETTERS[state]).length - 1, 0);
export const isOpen = (batch: Batch) => countOf(batch, 'waiting', 'again', 'sending') > 0;

export function resultsOf({ states = '', reasons = [] }: Batch): RecipientResult[] {
  const results = [...states].map((letter): RecipientResult => ({ state: STATES[letter] ?? 'waiting' }));
  for (const { positions, ...why } of reasons) for (const at of positions) Object.assign(results[at] ?? {}, why);
  return results;
}

export function packResults(results: RecipientResult[]): Pick<Batch, 'states' | 'reasons'> {
  const alike = Map.groupBy(results.entries(), ([, { code, reason }]) => `${code} ${reason}`);
  return {
    states: results.map(({ state }) => LETTERS[state]).join(''),
    reasons: [...alike.values()].flatMap((entries) => {
      const { code, reason } = entries[0]?.[1] ?? {};
      return code ? [{ code, reason, positions: entries.map(([position]) => position) }] : [];
    }),
  };
}

import type { Lane } from '../contract/vocabulary.ts';
import type { Dispatch } from '../platform/queues.ts';
import type { Needs } from '../platform/services.ts';
import { type Item, type Key, keyOf, type Table } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import { type Due, HORIZON, hasCome, itemDue, LEASE, lookAgainAt, MAX_HOPS, NOT_DUE } from './due.ts';

/** A main-table item that stands for bulk work, which one worker at a time does in short runs. */
export interface Chore extends Item, Due {
  lane: Lane;
  /** When it next wants to run. */
  at?: number;
  leasedUntil?: number;
}

export interface Queueing {
  /** The queues that the chain will have passed on reaching this run. */
  hops: number;
  /** Lets a little work past its tenant's backlog. */
  prompt?: boolean;
}

/** After this long a run starts nothing new, since other jobs wait for its instance. */
export const RUN_MS = 3 * SECOND;

const clockOf = ({ lane }: Chore) => (lane === 'marketing' ? lane : 'bulk');

/** The message that runs a main-table item. It never takes the queue that orders use, whatever the lane. */
export const dueJob = (key: Key, lane: Lane, { hops, prompt }: Partial<Queueing> = {}): Dispatch => ({
  queue: lane === 'marketing' ? 'marketing-work' : 'system-work',
  job: { job: 'due', item: keyOf(key), hops },
  // The second part of a main-table key is its tenant.
  group: `${key.pk.split('#')[1]}:${prompt ? 'prompt' : 'bulk'}`,
});

/** Takes the lease, if the chore's time has come. `interrupted` says that the run before never finished. */
export async function claimChore<T extends Chore>(
  main: Table,
  key: Key,
): Promise<{ chore: T; interrupted: boolean } | undefined> {
  let interrupted = false;
  const { item, written } = await main.change<T>(key, async (chore) => {
    const at = chore?.leasedUntil ?? chore?.at;
    if (!chore || at === undefined || !(await hasCome(at))) return undefined;
    interrupted = chore.leasedUntil !== undefined;
    const leasedUntil = Date.now() + LEASE;
    return {
      ...chore,
      at: undefined,
      leasedUntil,
      ...itemDue(clockOf(chore), chore, leasedUntil),
      sweeps: chore.sweeps,
    };
  });
  return item && written ? { chore: item, interrupted } : undefined;
}

/** Changes a chore and its due time together. Gives the message that runs it, if that is soon; losing it only costs time. */
export async function writeChore<T extends Chore>(
  main: Table,
  key: Key,
  edit: (chore: T | undefined) => T | undefined | Promise<T | undefined>,
  { hops, prompt }: Queueing,
  known?: { item: T | undefined },
): Promise<{ chore: T | undefined; written: boolean; dispatches: Dispatch[] }> {
  const isQueued = ({ at, leasedUntil }: Chore) =>
    !leasedUntil && at !== undefined && at <= Date.now() + 2 * HORIZON && hops <= MAX_HOPS;
  const withDue = async (before: T | undefined) => {
    const chore = await edit(before);
    if (!chore || chore.leasedUntil) return chore;
    if (chore.at === undefined) return { ...chore, ...NOT_DUE };
    return { ...chore, ...itemDue(clockOf(chore), key, isQueued(chore) ? lookAgainAt(chore.at) : chore.at) };
  };
  const { item: chore, written } = await main.change<T>(key, withDue, known);
  if (!chore || !written || !isQueued(chore)) return { chore, written, dispatches: [] };
  return { chore, written, dispatches: [{ ...dueJob(key, chore.lane, { hops, prompt }), at: chore.at }] };
}

/** Stores a chore and queues it, unless its key is taken. Gives whether it was new. */
export async function startChore(
  { main, queues }: Needs<'main' | 'queues'>,
  chore: Chore,
  queueing: Queueing,
): Promise<boolean> {
  const create = (stored: Chore | undefined) => (stored ? undefined : chore);
  const { written, dispatches } = await writeChore(main, chore, create, queueing, { item: undefined });
  await queues.send(dispatches);
  return written;
}

/** Gives up the lease. `edit` says when to run next; an earlier time that was asked for meanwhile wins. */
export async function finishChore<T extends Chore>(
  { main, queues }: Needs<'main' | 'queues'>,
  claimed: T,
  edit: (current: T) => Partial<T>,
  queueing: Queueing,
): Promise<void> {
  const finish = (current: T | undefined) => {
    if (!current || current.leasedUntil !== claimed.leasedUntil) return undefined;
    const change = edit(current);
    return { ...current, ...change, at: earliest(current.at, change.at), leasedUntil: undefined };
  };
  await queues.send((await writeChore(main, claimed, finish, queueing, { item: claimed })).dispatches);
}

export function earliest(...times: (number | undefined)[]): number | undefined {
  const given = times.filter((time) => time !== undefined);
  return given.length ? Math.round(Math.min(...given)) : undefined;
}

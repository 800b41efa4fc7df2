import type { Lane } from '../contract/vocabulary.ts';
import type { QueueMessage } from '../platform/queues.ts';
import type { Needs } from '../platform/services.ts';
import { type Item, type Key, keyOf, type Table } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import { type Due, HORIZON, hasCome, itemDue, LEASE, lookAgainAt, MAX_HOPS, NOT_DUE } from './due.ts';

/** A main-table item that stands for bulk work, which one worker at a time does in short runs. */
export interface LeasedJob extends Item, Due {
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

const partitionOfJob = ({ lane }: LeasedJob) => (lane === 'marketing' ? lane : 'bulk');

/** The message that runs a main-table item. It never takes the queue that orders use, whatever the lane. */
export const runMessage = (key: Key, lane: Lane, { hops, prompt }: Partial<Queueing> = {}): QueueMessage => ({
  queue: lane === 'marketing' ? 'marketing-work' : 'system-work',
  job: { job: 'due', item: keyOf(key), hops },
  // The second part of a main-table key is its tenant.
  group: `${key.pk.split('#')[1]}:${prompt ? 'prompt' : 'bulk'}`,
});

/** Takes the lease, if the leased job's time has come. `interrupted` says that the run before never finished. */
export async function claimJob<T extends LeasedJob>(
  main: Table,
  key: Key,
): Promise<{ job: T; interrupted: boolean } | undefined> {
  let interrupted = false;
  const { item, written } = await main.change<T>(key, async (job) => {
    const at = job?.leasedUntil ?? job?.at;
    if (!job || at === undefined || !(await hasCome(at))) return undefined;
    interrupted = job.leasedUntil !== undefined;
    const leasedUntil = Date.now() + LEASE;
    return {
      ...job,
      at: undefined,
      leasedUntil,
      ...itemDue(partitionOfJob(job), job, leasedUntil),
      sweeps: job.sweeps,
    };
  });
  return item && written ? { job: item, interrupted } : undefined;
}

/** Changes a leased job and its due time together. Gives the message that runs it, if that is soon; losing it only costs time. */
export async function writeJob<T extends LeasedJob>(
  main: Table,
  key: Key,
  edit: (job: T | undefined) => T | undefined | Promise<T | undefined>,
  { hops, prompt }: Queueing,
  known?: { item: T | undefined },
): Promise<{ job: T | undefined; written: boolean; messages: QueueMessage[] }> {
  const isQueued = ({ at, leasedUntil }: LeasedJob) =>
    !leasedUntil && at !== undefined && at <= Date.now() + 2 * HORIZON && hops <= MAX_HOPS;
  const withDue = async (before: T | undefined) => {
    const job = await edit(before);
    if (!job || job.leasedUntil) return job;
    if (job.at === undefined) return { ...job, ...NOT_DUE };
    return { ...job, ...itemDue(partitionOfJob(job), key, isQueued(job) ? lookAgainAt(job.at) : job.at) };
  };
  const { item: job, written } = await main.change<T>(key, withDue, known);
  if (!job || !written || !isQueued(job)) return { job: job, written, messages: [] };
  return { job: job, written, messages: [{ ...runMessage(key, job.lane, { hops, prompt }), at: job.at }] };
}

/** Stores a leased job and queues it, unless its key is taken. Gives whether it was new. */
export async function startJob(
  { main, queues }: Needs<'main' | 'queues'>,
  job: LeasedJob,
  queueing: Queueing,
): Promise<boolean> {
  const create = (stored: LeasedJob | undefined) => (stored ? undefined : job);
  const { written, messages } = await writeJob(main, job, create, queueing, { item: undefined });
  await queues.send(messages);
  return written;
}

/** Gives up the lease. `edit` says when to run next; an earlier time that was asked for meanwhile wins. */
export async function finishJob<T extends LeasedJob>(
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
  await queues.send((await writeJob(main, claimed, finish, queueing, { item: claimed })).messages);
}

export function earliest(...times: (number | undefined)[]): number | undefined {
  const given = times.filter((time) => time !== undefined);
  return given.length ? Math.round(Math.min(...given)) : undefined;
}

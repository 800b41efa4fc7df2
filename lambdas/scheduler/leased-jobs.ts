import type { Lane } from '../contract/vocabulary.ts';
import type { QueueMessage } from '../platform/queues.ts';
import type { Needs } from '../platform/services.ts';
import type { Item, Key } from '../platform/table.ts';
import { keyOf, type Table } from '../platform/table.ts';
import type { Due } from './due.ts';
import { HORIZON, itemDue, lookAgainAt, MAX_HOPS, NOT_DUE } from './due.ts';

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

type Scheduling = Needs<'main' | 'queues'>;

/** Moves a job's entry in the `due` index to `at`. */
export const jobDue = (job: LeasedJob, at: number): Due =>
  itemDue(job.lane === 'marketing' ? job.lane : 'bulk', job, at);

/** The message that runs a main-table item. It never takes the queue that orders use, whatever the lane. */
export const runMessage = (key: Key, lane: Lane, { hops, prompt }: Partial<Queueing> = {}): QueueMessage => ({
  queue: lane === 'marketing' ? 'marketing-work' : 'system-work',
  job: { job: 'due', item: keyOf(key), hops },
  // The second part of a main-table key is its tenant.
  group: `${key.pk.split('#')[1]}:${prompt ? 'prompt' : 'bulk'}`,
});

/**
 * Changes a job and its due time together. Gives the message that runs it, if that is soon; losing it only costs time.
 */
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
    return { ...job, ...jobDue(job, isQueued(job) ? lookAgainAt(job.at) : job.at) };
  };
  const { item: job, written } = await main.change<T>(key, withDue, known);
  if (!job || !written || !isQueued(job)) return { job, written, messages: [] };
  return { job, written, messages: [{ ...runMessage(key, job.lane, { hops, prompt }), at: job.at }] };
}

/** Stores a job and queues it, unless its key is taken. Gives whether it was new. */
export async function startJob({ main, queues }: Scheduling, job: LeasedJob, queueing: Queueing): Promise<boolean> {
  const create = (stored: LeasedJob | undefined) => (stored ? undefined : job);
  const { written, messages } = await writeJob(main, job, create, queueing, { item: undefined });
  await queues.send(messages);
  return written;
}

import type { Needs } from '../platform/services.ts';
import type { Key, Table } from '../platform/table.ts';
import { earliest, SECOND } from '../platform/time.ts';
import { hasCome, LEASE } from './due.ts';
import type { LeasedJob, Queueing } from './leased-jobs.ts';
import { jobDue, writeJob } from './leased-jobs.ts';

/** After this long a run starts nothing new, since other jobs wait for its instance. */
export const RUN_MS = 3 * SECOND;

export interface Lease<T> {
  /** The queues that this chain of messages has passed since it last came from the table. */
  hops: number;
  /** The run before this one never finished. */
  interrupted: boolean;
  /** Stores progress that must survive a crash later in the run. */
  checkpoint(progress: Partial<T>): Promise<void>;
}

export interface RunResult<T> {
  /** What to store, with `at` if the job is to run again. A function sees what others have changed meanwhile. */
  progress: Partial<T> | ((current: T) => Partial<T>);
  /** How to queue the next run, if not simply as the next hop. */
  queueing?: Partial<Queueing>;
  /** Runs once the progress is stored. */
  cleanUp?: () => Promise<unknown>;
}

/** One run of a job. It gives nothing if it has deleted the job. */
export type JobWork<S, T> = (services: S, job: T, lease: Lease<T>) => Promise<RunResult<T> | undefined>;

/**
 * Gives the function that runs one kind of leased job: take the lease, work, store the progress and queue the next
 * run. If `work` throws, the lease runs out and the sweeper brings the job up again.
 */
export const jobRunner =
  <S extends Needs<'main' | 'queues'>, T extends LeasedJob>(work: JobWork<S, T>) =>
  async (services: S, key: Key, hops: number): Promise<void> => {
    const { main, queues } = services;
    const claimed = await claim<T>(main, key);
    if (!claimed) return;
    const { job, interrupted } = claimed;
    let latest = job;
    const checkpoint = async (progress: Partial<T>) => {
      const { item } = await main.change<T>(key, (current) => current && { ...current, ...progress }, { item: latest });
      latest = item ?? latest;
    };

    const result = await work(services, job, { hops, interrupted, checkpoint });
    if (!result) return;
    const finish = (current: T | undefined) => {
      if (!current || current.leasedUntil !== job.leasedUntil) return undefined;
      const progress = typeof result.progress === 'function' ? result.progress(current) : result.progress;
      // An earlier time that was asked for during the run wins.
      return { ...current, ...progress, at: earliest(current.at, progress.at), leasedUntil: undefined };
    };
    const { messages } = await writeJob(main, key, finish, { hops: hops + 1, ...result.queueing }, { item: latest });
    await queues.send(messages);
    await result.cleanUp?.();
  };

/** Takes the lease, if the job's time has come. */
async function claim<T extends LeasedJob>(main: Table, key: Key) {
  let interrupted = false;
  const { item, written } = await main.change<T>(key, async (job) => {
    const at = job?.leasedUntil ?? job?.at;
    if (!job || at === undefined || !(await hasCome(at))) return undefined;
    interrupted = job.leasedUntil !== undefined;
    const leasedUntil = Date.now() + LEASE;
    return { ...job, at: undefined, leasedUntil, ...jobDue(job, leasedUntil), sweeps: job.sweeps };
  });
  return item && written ? { job: item, interrupted } : undefined;
}

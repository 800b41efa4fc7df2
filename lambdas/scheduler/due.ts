import { setTimeout as sleep } from 'node:timers/promises';
import { LANES, type Lane } from '../contract/vocabulary.ts';
import { fingerprint, shardOf, shards } from '../platform/ids.ts';
import type { Key } from '../platform/table.ts';
import { MINUTE, SECOND } from '../platform/time.ts';

/**
 * Each lane has its own partition of the schedule. So have timed and bulk notifications, of which a million can fall
 * due at once.
 */
export const PARTITIONS = [...LANES, 'bulk'] as const;
export type SchedulePartition = (typeof PARTITIONS)[number] | `paused#${string}`;

/** Holds the notifications that a pause of marketing has stopped. They rest until its owner resumes. */
export const pausedPartition = (owner: string): SchedulePartition => `paused#${owner}`;

/** The lane whose workers do what falls due in a partition. */
export const laneOf = (partition: SchedulePartition): Lane =>
  partition === 'bulk' ? 'system' : (LANES.find((lane) => lane === partition) ?? 'marketing');

/** A delivery writes its shard twice, and a shard takes 1,000 writes a second. Each costs a query a minute. */
const NOTIFICATION_SHARDS = 32;
/** The main table's items are fewer, and use only these partitions. */
const ITEM_SHARDS = { bulk: 12, marketing: 4 } satisfies Partial<Record<SchedulePartition, number>>;
type ItemPartition = keyof typeof ITEM_SHARDS;

/** How far ahead work goes into a queue: the time between two runs of the sweeper. */
export const HORIZON = MINUTE;
/** How long after its time queued work falls due again, in case its message was lost. */
const GRACE = 2 * MINUTE;

/** Longer than a worker or a sender can run, so a lease that has expired belongs to no one. */
export const LEASE = 70 * SECOND;
/** Stands in for Lambda's loop detection. Past this many queue messages in a chain, the next step is left to the sweeper. */
export const MAX_HOPS = 10;

/** The attributes that put an item in the `due` index. */
export interface Due {
  clock?: string;
  dueAt?: number;
  /** How often the sweeper has queued it since it last made progress. */
  sweeps?: number;
}

export const NOT_DUE = { clock: undefined, dueAt: undefined, sweeps: undefined };

const dueOn = (partition: SchedulePartition, count: number, { pk, sk }: Key, dueAt: number): Due => ({
  clock: `${partition}#${shardOf(fingerprint(pk, sk), count)}`,
  dueAt: Math.round(dueAt),
  sweeps: undefined,
});
export const notificationDue = (partition: SchedulePartition, notification: Key, dueAt: number) =>
  dueOn(partition, NOTIFICATION_SHARDS, notification, dueAt);
export const itemDue = (partition: ItemPartition, item: Key, dueAt: number) =>
  dueOn(partition, ITEM_SHARDS[partition], item, dueAt);

/** The index lags, so each item that it lists is read again and asked this. */
export const isDue = ({ dueAt }: Due, horizon: number) => dueAt !== undefined && dueAt <= horizon;

/** A partition's shards in the `due` index of each table. */
export function shardsOf(partition: SchedulePartition): { inbox: string[]; main: string[] } {
  const named = (count = 0) => shards(count).map((shard) => `${partition}#${shard}`);
  return { inbox: named(NOTIFICATION_SHARDS), main: named(ITEM_SHARDS[partition as ItemPartition]) };
}

/**
 * When to look again at work just queued for `at`. The wait doubles with each sweep, so a backlog is not queued over
 * and over.
 */
export const lookAgainAt = (at: number, sweeps = 0): number =>
  Math.max(at, Date.now()) + GRACE * 2 ** Math.min(sweeps, 5);

/** Whether `at` has come. Clocks differ a little, so a job that is barely early waits. */
export async function hasCome(at: number): Promise<boolean> {
  const early = at - Date.now();
  if (early > 2 * SECOND) return false;
  if (early > 0) await sleep(early + 1);
  return true;
}

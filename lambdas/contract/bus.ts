/** Far above the largest valid event, and small enough to store if it is refused. */
export const MAX_EVENT_BYTES = 256 * 1024;

/** The partitions of a producer's outbox table. Items spread over them at random, and the sweep reads each. */
export const OUTBOX_PARTITIONS = Array.from({ length: 16 }, (_, shard) => `outbox#${shard}`);

/** An event that waits in a producer's outbox. */
export type OutboxItem = {
  pk: string;
  /** Begins with the time of writing, in RFC 3339. */
  sk: string;
  scene: string;
  /** The event's `Detail`, as JSON. */
  detail: string;
};

/** The secondary indexes of both tables, by name: the stack creates them and the handlers query them. */
export const INDEXES = {
  /** Both tables. Whatever must happen later, by schedule partition and shard. */
  due: { partition: 'clock', sort: 'dueAt' },
  /** Both tables. Notifications by business key; in the main table, any list that needs another order. */
  lookup: { partition: 'lookupKey', sort: 'lookupOrder' },
  /** Both tables. Notifications that failed for good or are being retried; in the main table, a second order. */
  second: { partition: 'secondKey', sort: 'secondOrder' },
  /** Inbox table, local. One user's notifications by time. */
  feed: { partition: 'pk', sort: 'feed' },
  /** Inbox table, local. One user's notifications by read state, category and time. */
  slot: { partition: 'pk', sort: 'slot' },
} as const;

export type IndexName = keyof typeof INDEXES;

/** A local index can never be changed, so what a page needs travels in a few open-ended attributes. */
export const FEED_ATTRIBUTES = ['view', 'ref', 'category', 'inbox', 'audit', 'expiresAt', 'ttl'] as const;
export const SLOT_ATTRIBUTES = ['expiresAt', 'ttl'] as const;

/** The relay sees only the writes that set this attribute. */
export const SIGNAL_ATTRIBUTE = 'signal';

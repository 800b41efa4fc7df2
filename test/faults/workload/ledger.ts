/** What one user was told about an item by the answers to their own calls. */
export interface Expectation {
  shelf: 'open' | 'archived' | 'deleted' | 'cancelled';
  /** Left out where either is right. */
  read?: boolean;
}

export interface Badge {
  count: { unread: number; more: boolean; categories: Record<string, number> };
  /** The open inbox, listed just before and just after the count, with no change between the two. */
  items: { id: string; read: boolean; category: string }[];
}

/** What the API answered while the faults went on. */
export interface Ledger {
  /** The ids in each 202, by tenant and key. */
  accepted: { tenant: string; key: string; id: string }[];
  /** The ids that both calls to create a task, an announcement or a notice gave, by label. */
  created: Record<string, string[]>;
  users: Record<string, UserLedger>;
  /** The round in which each story's stop was answered, by label. */
  stoppedIn: Record<string, number>;
  /** The time at which each round's work had come to rest, before the clock jumped. */
  restedAt: number[];
  /** The receipts that were put on the bus. */
  receipts: { to: string; kind: string }[];
}

export interface UserLedger {
  /** By title. */
  expected: Record<string, Expectation>;
  /** The actions that were answered with success, by title. */
  done: Record<string, string[]>;
  /** The last round in which the user marked everything read. */
  clearedIn: number;
  badges: Badge[];
  /** The items that the user's socket announced. */
  announced: string[];
}

export const openLedger = (): Ledger => ({
  accepted: [],
  created: {},
  users: {},
  stoppedIn: {},
  restedAt: [],
  receipts: [],
});

export function ledgerOf({ users }: Ledger, tenant: string, user: string): UserLedger {
  users[`${tenant} ${user}`] ??= { expected: {}, done: {}, clearedIn: -1, badges: [], announced: [] };
  return users[`${tenant} ${user}`];
}

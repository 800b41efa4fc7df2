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
  users: Record<string, UserLedger>;
}

export interface UserLedger {
  /** By title. */
  expected: Record<string, Expectation>;
  /** The last round in which the user marked everything read. */
  clearedIn: number;
  badges: Badge[];
  /** The items that the user's socket announced. */
  announced: string[];
}

export const openLedger = (): Ledger => ({ accepted: [], users: {} });

export function ledgerOf({ users }: Ledger, tenant: string, user: string): UserLedger {
  users[`${tenant} ${user}`] ??= { expected: {}, clearedIn: -1, badges: [], announced: [] };
  return users[`${tenant} ${user}`];
}

import type { Addresses } from '../contract/addresses.ts';
import type { Preferences } from '../contract/preferences.ts';
import type { Attributes } from '../contract/users.ts';
import { fingerprint, shardOf, shards } from '../platform/ids.ts';
import { Problem } from '../platform/problem.ts';
import type { Item, Key, Table } from '../platform/table.ts';

export interface Consent {
  granted: boolean;
  at: number;
}

/** Its sort key is its handle. */
export interface User extends Item, Addresses {
  id: string;
  active: boolean;
  /** When it was created or last deactivated. A token is good for one epoch. */
  epoch: number;

  locale?: string;
  timezone?: string;
  attributes?: Attributes;
  topics?: string[];
  preferences?: Preferences;
  /** The last answer given for each WeChat template. */
  consents?: Record<string, Consent>;
  createdAt: number;
  lastSeenAt?: number;
  /** When its erasure began. From then on it is nobody, and only the erasure changes it. */
  erasing?: number;
}

const SHARDS = 16;
/** The user is read for every notification, and each 4 KB of it is billed. */
const MAX_USER_BYTES = 32_768;

/** Stands for a user in keys and ids: short, safe in a path, and different in each tenant. */
export const handleOf = (tenant: string, userId: string): string => fingerprint(tenant, userId);

export const userPartitions = (tenant: string) => shards(SHARDS).map((shard) => `users#${tenant}#${shard}`);
export const userKey = (tenant: string, handle: string): Key => ({
  pk: `users#${tenant}#${shardOf(handle, SHARDS)}`,
  sk: handle,
});

export async function findUser(main: Table, tenant: string, userId: string): Promise<User | undefined> {
  const user = await main.get<User>(userKey(tenant, handleOf(tenant, userId)));
  return user?.erasing ? undefined : user;
}

export const unknownUser = (field: string, userId: string) =>
  new Problem('refused', 'unknown_user', `${field}: ${JSON.stringify(userId)} is not a user of this tenant`);

export function requireActive(field: string, userId: string, user: User | undefined): User {
  if (!user) throw unknownUser(field, userId);
  if (!user.active) throw new Problem('refused', 'inactive_user', `${field}: ${JSON.stringify(userId)} is deactivated`);
  return user;
}

export function withinLimit(user: User): User {
  if (Buffer.byteLength(JSON.stringify(user)) <= MAX_USER_BYTES) return user;
  throw new Problem(
    'refused',
    'user_too_large',
    `A user's attributes, devices and preferences must fit in ${MAX_USER_BYTES} bytes.`,
  );
}

export async function changeUser(main: Table, user: User, edit: (user: User) => User): Promise<User> {
  const change = (current: User | undefined) => (current && !current.erasing ? withinLimit(edit(current)) : undefined);
  const { item } = await main.change<User>(user, change, { item: user });
  return item ?? user;
}

import { ADDRESS_FIELDS, type Addresses } from '../contract/addresses.ts';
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
  /** The JSON of those attributes whose numbers were written in a way that templates should keep, such as 99.50. */
  written?: Record<string, string>;
  topics?: string[];
  preferences?: Preferences;
  /** What an unsubscribe link overwrote, by category and channel. It still holds for all but marketing. */
  beforeUnsubscribe?: Record<string, boolean | null>;
  /** The last answer given for each WeChat template. */
  consents?: Record<string, Consent>;
  createdAt: number;
  lastSeenAt?: number;
  /** When its erasure began. From then on it is nobody, and only the erasure changes it. */
  erasing?: number;

  /** Its places in the indexes, from user-search.ts. */
  lookupKey?: string;
  lookupOrder?: string;
  secondKey?: string;
  secondOrder?: string;
}

const SHARDS = 16;
/** The user is read for every notification, and each 4 KB of it is billed. */
const MAX_PROFILE_BYTES = 32_768;
/** Far more than real categories come to. It only keeps made-up names from filling the item. */
const MAX_CHOICES_BYTES = 65_536;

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

const NO_DEVICES = Object.fromEntries(
  ADDRESS_FIELDS.filter(({ type }) => type === 'devices').map(({ field }) => [field, undefined]),
);

/** Every switch counts the same either way, so that turning one off always fits. */
const sizeOf = (value: object) =>
  Buffer.byteLength(JSON.stringify(value, (_name, each) => (typeof each === 'boolean' ? true : each)));

/**
 * Limits what the tenant's server saves. What the user does is counted apart, or is limited by number, so that a full
 * profile never stands in its way.
 */
export function withinLimit(user: User): User {
  const { preferences, beforeUnsubscribe, consents, topics, lastSeenAt, rev, written, ...rest } = user;
  const { lookupKey, lookupOrder, secondKey, secondOrder, ...profile } = rest;
  if (sizeOf({ ...profile, ...NO_DEVICES }) <= MAX_PROFILE_BYTES) return user;
  const detail = `A user's attributes and addresses must fit in ${MAX_PROFILE_BYTES} bytes.`;
  throw new Problem('refused', 'user_too_large', detail);
}

export async function changeUser(main: Table, user: User, edit: (user: User) => User): Promise<User> {
  const change = (current: User | undefined) => (current && !current.erasing ? edit(current) : undefined);
  const { item } = await main.change<User>(user, change, { item: user });
  return item ?? user;
}

const sizeOfChoices = ({ preferences, beforeUnsubscribe, consents }: User) =>
  sizeOf([preferences?.categories, preferences?.scenes, beforeUnsubscribe, consents]);

/** For a change whose caller names the categories, scenes or templates, and so could add them without end. */
export const changeChoices = (main: Table, user: User, edit: (user: User) => User): Promise<User> =>
  changeUser(main, user, (before) => {
    const after = edit(before);
    if (sizeOfChoices(after) <= Math.max(MAX_CHOICES_BYTES, sizeOfChoices(before))) return after;
    const detail = `A user's choices by category, scene and template must fit in ${MAX_CHOICES_BYTES} bytes.`;
    throw new Problem('refused', 'user_too_large', detail);
  });

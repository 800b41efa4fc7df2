// A notification is stored under one key, and a cancel may name another. An alias leads from that other key to it.
//
// A sender writes its alias and then looks for a cancel's marker. A cancel writes its marker and then looks for
// aliases. Both reads are consistent, so however the two race, at least one of them sees the other.

import { fingerprint } from '../platform/ids.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import type { Keyed } from './cancel-markers.ts';
import { businessKeysOf, EVERYONE } from './cancel-markers.ts';
import { businessPartitionOf } from './listings.ts';
import type { Notification } from './notification.ts';
import { handleIn, idOf, sortKeyOf, tenantOf } from './notification.ts';

interface Alias extends Item {
  /** Of the notifications that it leads to. */
  sortKey: string;
}

/** Single sends have their aliases under each user's handle, and tasks under `EVERYONE`. */
const aliasPartition = (tenant: string, scene: string, key: string, holder: string) =>
  `alias#${tenant}#${fingerprint(scene, key)}#${holder}`;

/** The release listed a task in an index, under one of its keys. */
const releasedTaskPartition = (tenant: string, scene: string, key: string) =>
  `tasks-keyed#${tenant}#${fingerprint(scene, key)}`;

export const hasTwoKeys = (message: Pick<Keyed, 'bizId' | 'dedupeKey'>) => businessKeysOf(message).length === 2;

/**
 * For a single send with both keys. It is stored under its `dedupeKey` and listed under its `bizId`, so the alias is
 * stored under the `bizId` and listed under the `dedupeKey`.
 */
export async function addAlias(main: Table, notification: Notification): Promise<void> {
  const { sk, scene, bizId = '', dedupeKey = '', ttl } = notification;
  const pk = aliasPartition(tenantOf(notification), scene, bizId, handleIn(notification));
  const listing = { lookupKey: businessPartitionOf(notification, dedupeKey), lookupOrder: idOf(notification) };
  await main.put<Alias>({ pk, sk, sortKey: sk, ...listing, ttl });
}

/** A task's notifications are in no index, so each of its keys leads to the task. Its sort key is the task's id. */
export async function addTaskAliases(
  main: Table,
  { tenant, id, scene, ttl }: { tenant: string; id: string; scene: string; ttl?: number },
  storedUnder: string,
  keys: string[],
): Promise<void> {
  const sortKey = sortKeyOf(scene, storedUnder);
  await Promise.all(
    keys.map((key) => main.put<Alias>({ pk: aliasPartition(tenant, scene, key, EVERYONE), sk: id, sortKey, ttl })),
  );
}

/** The keys of one user's single sends that have `key` as their `bizId`. */
export async function aliasedKeys(main: Table, user: Key, scene: string, key: string): Promise<Key[]> {
  const aliases = await main.queryAll<Alias>({ partition: aliasPartition(tenantOf(user), scene, key, handleIn(user)) });
  return aliases.map(({ sortKey }) => ({ pk: user.pk, sk: sortKey }));
}

/** The tasks that send a scene under a key, each with the sort key of its notifications. */
export async function tasksByKey(main: Table, tenant: string, scene: string, key: string) {
  const [aliases, released] = await Promise.all([
    main.queryAll<Alias>({ partition: aliasPartition(tenant, scene, key, EVERYONE) }),
    main.queryAll<Key>({ index: 'lookup', partition: releasedTaskPartition(tenant, scene, key) }),
  ]);
  const specs = await main.getAll<Item & { brief: string }>(released);
  return [
    ...aliases.map(({ sk: id, sortKey }) => ({ id, sortKey })),
    ...specs.map(({ pk, brief }) => ({ id: pk.split('#')[2] ?? '', sortKey: sortKeyOf(scene, JSON.parse(brief).key) })),
  ];
}

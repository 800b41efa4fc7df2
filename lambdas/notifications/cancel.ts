import pMap from 'p-map';
import { handleOf } from '../directory/users.ts';
import { Problem } from '../platform/problem.ts';
import type { Needs, Tables } from '../platform/services.ts';
import type { Item, Key, Query, Table } from '../platform/table.ts';
import { nameOf } from '../platform/table.ts';
import type { SceneContext } from '../scenes/catalog.ts';
import { catalogOf, type SceneEntry } from '../scenes/catalog.ts';
import { aliasedKeys, tasksByKey } from './aliases.ts';
import { EVERYONE, markerKey } from './cancel-markers.ts';
import { releaseContent } from './content.ts';
import { retainedUntil } from './create.ts';
import { withdrawFromDigest } from './digests.ts';
import { earlyTombstone } from './lifecycle.ts';
import { businessPartitionOf, businessPartitions } from './listings.ts';
import { keyOfId, type Notification, notificationKey } from './notification.ts';
import { TASK_KEPT } from './retention.ts';
import { taskKey } from './task-state.ts';
import { streamWriter } from './writer.ts';

/** Of each shard of the index. */
const PAGE = 25;

/** Stops a notification and takes it out of the inbox. What a provider has already taken cannot come back. */
export async function recall(
  tables: Tables,
  notification: Notification,
  writer = streamWriter(tables),
): Promise<Notification> {
  if (notification.audit) throw new Problem('conflict', 'is_notice', 'A notice cannot be recalled. Close it instead.');
  const written = await writer.change(notification, { type: 'cancel' });
  await withdrawFromDigest(writer, written ?? notification);
  if (notification.ref) await releaseContent(tables.main, notification, notification.ref);
  return written ?? notification;
}

/**
 * Recalls a scene's notifications for a business key, and those that arrive later. Without `users`, the first page of
 * everyone's.
 */
export async function cancelByKey(
  services: Tables & Needs<'retention'>,
  tenant: string,
  { code, lane, category }: Pick<SceneEntry, 'code' | 'lane' | 'category'>,
  key: string,
  users?: string[],
): Promise<Notification[]> {
  const { main, inbox } = services;
  const holders = users?.map((user) => handleOf(tenant, user)) ?? [EVERYONE];
  const mark = (ttl: number) =>
    pMap(holders, (holder) => main.put({ ...markerKey(tenant, code, key, holder), ttl }), { concurrency: 16 });
  const retained = retainedUntil(services.retention);
  await mark(retained);

  if (!users) return (await recallListed(services, tenant, code, key)).notifications;

  const own = users.map((user) => ({ ...notificationKey(tenant, handleOf(tenant, user), code, key), user }));
  const [aliased, tasks, listed] = await Promise.all([
    pMap(own, async (each) => (await aliasedKeys(main, each, code, key)).map((at) => ({ ...each, ...at })), {
      concurrency: 16,
    }),
    tasksWithState(main, tenant, code, key),
    listedByBizId(inbox, key, own),
  ]);
  // A task or a schedule may come to these users only after the retention.
  const ttl = Math.max(retained, ...tasks.map(({ sendsUntil }) => sendsUntil));
  if (ttl > retained) await mark(ttl);
  const inTasks = (list: typeof tasks) => list.flatMap(({ sortKey }) => own.map((each) => ({ ...each, sk: sortKey })));
  // Any of these may be on its way to the table, from a sender that looked for the marker too early.
  const expected = distinct([...own, ...aliased.flat(), ...inTasks(tasks.filter(({ isWriting }) => isWriting))]);
  const tombstones = expected.map(({ user, ...at }) => earlyTombstone(at, { user, scene: code, lane, category, ttl }));
  await pMap(tombstones, streamWriter(services).create, { concurrency: 16 });
  return recallAll(services, code, [...expected, ...inTasks(tasks), ...listed]);
}

const distinct = <K extends Key>(keys: K[]) => [...new Map(keys.map((key) => [nameOf(key), key])).values()];

/** A finished task that is retried after this read finds the marker by itself. */
async function tasksWithState(main: Table, tenant: string, code: string, key: string) {
  const withState = async ({ id, sortKey }: { id: string; sortKey: string }) => {
    const task = await main.get<Item & { finishedAt?: number; schedule?: { nextRunAt?: number } }>(taskKey(tenant, id));
    if (!task || task.finishedAt) return { sortKey, isWriting: false, sendsUntil: 0 };
    const sendsUntil = task.ttl ?? retainedUntil(TASK_KEPT, task.schedule?.nextRunAt);
    return { sortKey, isWriting: !task.schedule, sendsUntil };
  };
  return Promise.all((await tasksByKey(main, tenant, code, key)).map(withState));
}

const listedIn = (table: Table, partition: string, after?: Query['after']) =>
  table.query<Key & { lookupOrder: string }>({ index: 'lookup', partition, limit: PAGE, after });

/** The same users' notifications with the key as their `bizId`. Those stored by the release have no alias. */
async function listedByBizId(inbox: Table, key: string, keys: Key[]): Promise<Key[]> {
  const search = async ({ pk }: Key) =>
    (await inbox.queryAll<Notification>({ partition: pk })).filter(({ bizId }) => bizId === key);
  const inShard = async ([partition, own]: [string, Key[]]) => {
    const { items, next } = await listedIn(inbox, partition);
    if (!next) return items.filter((notification) => own.some(({ pk }) => pk === notification.pk));
    // A key such as `welcome` can list every user, so these users' own inboxes are the shorter read.
    return (await pMap(own, search, { concurrency: 2 })).flat();
  };
  return (
    await pMap(
      Map.groupBy(keys, (notification) => businessPartitionOf(notification, key)),
      inShard,
    )
  ).flat();
}

/** The shards of the index that have more to give, and where each goes on. */
export type IndexCursors = { partition: string; after?: Query['after']; ofAliases?: boolean }[];

/** Recalls a scene's notifications on one page of those that the index lists under a business key. */
export async function recallListed(
  services: Tables,
  tenant: string,
  code: string,
  key: string,
  places: IndexCursors = businessPartitions(tenant, key).flatMap((partition) => [
    { partition },
    { partition, ofAliases: true },
  ]),
): Promise<{ notifications: Notification[]; next?: IndexCursors }> {
  const pages = await pMap(places, async (place) => {
    const { items, next } = await listedIn(
      place.ofAliases ? services.main : services.inbox,
      place.partition,
      place.after,
    );
    const keys = place.ofAliases ? items.map(({ lookupOrder }) => keyOfId(tenant, lookupOrder)) : items;
    return { keys, next: next ? { ...place, after: next } : [] };
  });
  const notifications = await recallAll(
    services,
    code,
    pages.flatMap(({ keys }) => keys),
  );
  const next = pages.flatMap((page) => page.next);
  return { notifications, next: next.length ? next : undefined };
}

async function recallAll(services: Tables, code: string, keys: Key[]): Promise<Notification[]> {
  const notifications = await services.inbox.getAll<Notification>(distinct(keys));
  return pMap(
    notifications.filter(({ scene }) => scene === code),
    (notification) => recall(services, notification),
    { concurrency: 16 },
  );
}

/** A scene cancels others for the same users only: a business key such as `welcome` may be everyone's. */
export async function cancelOthers(
  services: Tables & Needs<'retention'>,
  { settings, scene }: SceneContext,
  { bizId, dedupeKey }: Pick<Notification, 'bizId' | 'dedupeKey'>,
  users: string[],
): Promise<void> {
  const key = bizId ?? dedupeKey;
  if (!scene.cancels || key === undefined || !users.length) return;
  const catalog = await catalogOf(services.main, settings);
  for (const code of scene.cancels.filter((each) => each !== scene.code)) {
    const target = catalog.find((entry) => entry.code === code) ?? { ...scene, code };
    await cancelByKey(services, settings.tenant.id, target, key, users);
  }
}

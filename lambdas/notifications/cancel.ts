import pMap from 'p-map';
import { handleOf } from '../directory/users.ts';
import { fingerprint } from '../platform/ids.ts';
import { Problem } from '../platform/problem.ts';
import type { Needs, Tables } from '../platform/services.ts';
import type { Key, Query, Table } from '../platform/table.ts';
import { lapsed } from '../platform/time.ts';
import type { SceneContext } from '../scenes/catalog.ts';
import { catalogOf, type SceneEntry } from '../scenes/catalog.ts';
import { releaseContent } from './content.ts';
import { retainedUntil } from './create.ts';
import { earlyTombstone } from './lifecycle.ts';
import { businessPartitionOf, businessPartitions } from './listings.ts';
import { handleIn, type Notification, notificationKey, tenantOf } from './notification.ts';
import { streamWriter } from './writer.ts';

type Keyed = Pick<Notification, 'pk' | 'sk' | 'scene' | 'bizId' | 'dedupeKey'>;

const EVERYONE = '*';
/** Of each shard of the index. */
const PAGE = 25;

/** Records a cancel for the notifications that have yet to arrive, or to show up in the business-key index. */
const markerKey = (tenant: string, scene: string, key: string, handle: string) => ({
  pk: `cancelled#${tenant}#${fingerprint(scene, key)}`,
  sk: handle,
});

export async function wasCancelled(main: Table, notification: Keyed): Promise<boolean> {
  const { scene, bizId, dedupeKey } = notification;
  const [tenant, handle] = [tenantOf(notification), handleIn(notification)];
  const keys = [bizId ?? [], dedupeKey ?? []].flat().flatMap((key) => {
    // A cancel for one user leaves a tombstone under the notification's own key, so only its other keys need a look.
    const holders =
      notificationKey(tenant, handle, scene, key).sk === notification.sk ? [EVERYONE] : [EVERYONE, handle];
    return holders.map((holder) => markerKey(tenant, scene, key, holder));
  });
  return (await main.getAll(keys)).some((found) => !lapsed(found));
}

/** Stops a notification and takes it out of the inbox. What a provider has already taken cannot come back. */
export async function recall({ main, inbox }: Tables, notification: Notification): Promise<Notification> {
  if (notification.audit) throw new Problem('conflict', 'is_notice', 'A notice cannot be recalled. Close it instead.');
  const written = await streamWriter(inbox).change(notification, { type: 'cancel' });
  if (notification.ref) await releaseContent(main, notification, notification.ref);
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
  const ttl = retainedUntil(services.retention);
  const handles = users?.map((user) => handleOf(tenant, user));
  await pMap(handles ?? [EVERYONE], (handle) => main.put({ ...markerKey(tenant, code, key, handle), ttl }), {
    concurrency: 16,
  });

  if (!users) return (await recallListed(services, tenant, code, key)).notifications;

  const tombstones = users.map((user) =>
    earlyTombstone(notificationKey(tenant, handleOf(tenant, user), code, key), {
      user,
      scene: code,
      lane,
      category,
      ttl,
    }),
  );
  await pMap(tombstones, streamWriter(inbox).create, { concurrency: 16 });
  return recallAll(services, code, [...tombstones, ...(await alsoKeyed(inbox, key, tombstones))]);
}

const listedIn = (inbox: Table, partition: string, after?: Query['after']) =>
  inbox.query<Key>({ index: 'lookup', partition, limit: PAGE, after });

/** The notifications of the same users that have the key as their `bizId`, beside a `dedupeKey` that names them. */
async function alsoKeyed(inbox: Table, key: string, keys: Key[]): Promise<Key[]> {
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
export type IndexCursors = { partition: string; after?: Query['after'] }[];

/** Recalls a scene's notifications on one page of those that the index lists under a business key. */
export async function recallListed(
  services: Tables,
  tenant: string,
  code: string,
  key: string,
  places: IndexCursors = businessPartitions(tenant, key).map((partition) => ({ partition })),
): Promise<{ notifications: Notification[]; next?: IndexCursors }> {
  const pages = await pMap(places, async ({ partition, after }) => ({
    partition,
    ...(await listedIn(services.inbox, partition, after)),
  }));
  const notifications = await recallAll(
    services,
    code,
    pages.flatMap(({ items }) => items),
  );
  const next = pages.flatMap(({ partition, next: after }) => (after ? { partition, after } : []));
  return { notifications, next: next.length ? next : undefined };
}

async function recallAll(services: Tables, code: string, keys: Key[]): Promise<Notification[]> {
  const notifications = await services.inbox.getAll<Notification>([
    ...new Map(keys.map((notification) => [notification.pk + notification.sk, notification])).values(),
  ]);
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

import { LRUCache } from 'lru-cache';
import { BY_WALL_CLOCK, cache } from '../platform/cache.ts';
import { expr } from '../platform/expression.ts';
import { fingerprint } from '../platform/ids.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import { MINUTE } from '../platform/time.ts';
import { handleIn, type Notification, tenantOf } from './notification.ts';

export type Content = Pick<Notification, 'view' | 'data'>;

/** Content stored once for several notifications. It goes when its last holder is recalled, unless it is `kept`. */
interface SharedContent extends Item, Content {
  holders?: Set<string>;
  kept?: true;
}

const contentKey = (tenant: string, ref: string) => ({ pk: `content#${tenant}#${ref}`, sk: 'content' });
const holderOf = (notification: Key) => handleIn(notification).slice(0, 8);

const extended = cache<unknown>({ max: 200, ttl: MINUTE });
const recent = new LRUCache<string, Content>({ max: 200, ttl: MINUTE, ...BY_WALL_CLOCK });

/**
 * Stores content before the notifications that will point at it, and gives their `ref`. `message` names what the
 * notifications have in common. Without `holders`, as for a send too large to list them, it stays until `ttl`.
 */
export async function shareContent(
  main: Table,
  tenant: string,
  message: string,
  { view, data, ttl }: Content & { ttl?: number },
  holders?: Key[],
): Promise<string> {
  const ref = fingerprint(message, view, data);
  const more = holders && expr`ADD #holders ${new Set(holders.map(holderOf))}`;
  const [key, set] = [contentKey(tenant, ref), { view, data, kept: holders ? undefined : true }];
  const condition = ttl === undefined ? undefined : expr`attribute_not_exists(#ttl) OR #ttl <= ${ttl}`;
  // An earlier holder that is timed for later needs it for longer.
  if (!(await main.update(key, { set: { ...set, ttl }, more, condition }))) await main.update(key, { set, more });
  return ref;
}

export async function releaseContent(main: Table, notification: Key, ref: string): Promise<void> {
  const key = contentKey(tenantOf(notification), ref);
  const left = await main.update<SharedContent>(key, {
    more: expr`DELETE #holders ${new Set([holderOf(notification)])}`,
    condition: expr`attribute_exists(#pk) AND attribute_not_exists(#kept)`,
  });
  if (left && !left.holders) await main.delete(key, expr`attribute_not_exists(#holders)`);
}

/** Makes shared content last as long as a notification whose retention has moved. A notice's has no TTL to move. */
export async function keepContentFor(main: Table, notification: Notification): Promise<void> {
  const { ref, ended, audit, ttl } = notification;
  if (!ref || !ttl || ended || audit) return;
  // A task's notifications all point at one item, so an instance moves it once for each day.
  const until = Math.ceil(ttl / 86_400) * 86_400;
  const key = contentKey(tenantOf(notification), ref);
  await extended(`${key.pk}#${until}`, () =>
    main.update(key, { set: { ttl: until }, condition: expr`#ttl < ${until}` }),
  );
}

/** A notification's own content, or else what it shares. */
export async function contentOf(
  main: Table,
  notification: Pick<Notification, 'pk' | 'view' | 'data' | 'ref'>,
): Promise<Content> {
  if (!notification.ref) return notification;
  const key = contentKey(tenantOf(notification), notification.ref);
  const shared = recent.get(key.pk) ?? (await main.get<SharedContent>(key));
  if (shared && !recent.has(key.pk)) recent.set(key.pk, shared);
  return { view: notification.view ?? shared?.view, data: notification.data ?? shared?.data };
}

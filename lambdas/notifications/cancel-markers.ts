// A cancel leaves a marker before it looks for anything, so it holds even for a notification that it cannot find yet.

import { fingerprint } from '../platform/ids.ts';
import type { Table } from '../platform/table.ts';
import { lapsed } from '../platform/time.ts';
import type { Notification } from './notification.ts';
import { handleIn, notificationKey, tenantOf } from './notification.ts';

export type Keyed = Pick<Notification, 'pk' | 'sk' | 'scene' | 'bizId' | 'dedupeKey'>;

export const EVERYONE = '*';

/** `holder` is a user's handle, or `EVERYONE`. */
export const markerKey = (tenant: string, scene: string, key: string, holder: string) => ({
  pk: `cancelled#${tenant}#${fingerprint(scene, key)}`,
  sk: holder,
});

/** A cancel may name either. */
export const businessKeysOf = ({ bizId, dedupeKey }: Pick<Keyed, 'bizId' | 'dedupeKey'>) => [
  ...new Set([bizId ?? [], dedupeKey ?? []].flat()),
];

export async function wasCancelled(main: Table, notification: Keyed): Promise<boolean> {
  const { scene } = notification;
  const [tenant, handle] = [tenantOf(notification), handleIn(notification)];
  const keys = businessKeysOf(notification).flatMap((key) => {
    // A cancel for one user leaves a tombstone under the notification's own key, so only its other keys need a look.
    const holders =
      notificationKey(tenant, handle, scene, key).sk === notification.sk ? [EVERYONE] : [EVERYONE, handle];
    return holders.map((holder) => markerKey(tenant, scene, key, holder));
  });
  return (await main.getAll(keys)).some((found) => !lapsed(found));
}

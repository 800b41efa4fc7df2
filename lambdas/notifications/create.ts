import type { ChannelRoute } from '../contract/chains.ts';
import { chainsOf } from '../contract/chains.ts';
import type { Message } from '../contract/messages.ts';
import type { Tenant } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import type { Key } from '../platform/table.ts';
import { epochSeconds } from '../platform/time.ts';
import type { Scene } from '../scenes/catalog.ts';
import type { Delivery, Notification } from './notification.ts';
export const retainedUntil = (retention: number, sendAt = 0) => epochSeconds(Math.max(Date.now(), sendAt) + retention);

/** A notification with no content, on which nothing has started. */
export function newNotification(
  key: Key,
  tenant: Tenant,
  user: User,
  scene: Scene,
  message: Message,
  retention: number,
): Notification {
  const priority = message.priority ?? scene.priority;
  return {
    ...key,
    user: user.id,
    scene: scene.code,
    version: scene.version,
    lane: scene.lane,
    category: scene.category,
    priority: priority === 'normal' ? undefined : priority,
    bizId: message.bizId,
    dedupeKey: message.dedupeKey,
    createdAt: Date.now(),
    expiresAt: message.expiresAt,
    deliveries: planDeliveries(chainsOf(scene.channels)),
    reported: tenant.statusEvents || undefined,
    ttl: retainedUntil(retention, message.sendAt),
  };
}

export const planDeliveries = (chains: ChannelRoute[][]): Delivery[] =>
  chains.flatMap((routes, chain) => routes.map((route) => ({ ...route, chain, status: 'standby' })));

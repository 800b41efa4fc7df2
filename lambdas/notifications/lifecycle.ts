import { chainsOf } from '../contract/chains.ts';
import type { Shown } from '../contract/inbox.ts';
import type { Message } from '../contract/messages.ts';
import { whyIneligible } from '../delivery/eligibility.ts';
import type { Tenant } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import { Problem } from '../platform/problem.ts';
import type { Key } from '../platform/table.ts';
import { epochSeconds, hasExpired } from '../platform/time.ts';
import type { Scene } from '../scenes/catalog.ts';
import type { Compose } from '../scenes/compose.ts';
import type { Content } from './content.ts';
import { cancelDeliveries, planDeliveries, start } from './delivery-state/attempts.ts';
import { isOutside, type Notification } from './notification.ts';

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

/**
 * What a notification must store for a user. Outside channels are rendered again when they are sent; rendering them
 * here too refuses bad data while there is still a caller to tell.
 */
export function contentFor(
  notification: Notification,
  user: User,
  compose: Compose,
  data: string,
  message: Message,
): Content {
  const outside = notification.deliveries.filter(isOutside);
  for (const { channel } of outside) compose(channel, user);
  const content = { data: outside.length ? data : undefined };
  if (outside.length === notification.deliveries.length) return content;

  const { title, body, contentType, link, actions } = compose('in_app', user);
  const shown: Shown = {
    title: message.title ?? title,
    body: message.body ?? body,
    contentType: message.contentType ?? contentType ?? 'text',
    link: message.link ?? link,
    actions: actions?.filter((action) => action.link),
    sender: message.sender,
    priority: notification.priority ?? 'normal',
    bizType: message.bizType,
    bizId: message.bizId,
    extra: message.extra,
  };
  if (shown.contentType === 'json') requireJson(shown.body);
  return { ...content, view: JSON.stringify(shown) };
}

export function requireJson(body: string): void {
  try {
    JSON.parse(body);
  } catch {
    throw new Problem(
      'refused',
      'render_failed',
      'body: is not valid JSON; in a template, print values with the json filter',
    );
  }
}

/** Puts a notification in the inbox and sets its channels going, unless it has expired meanwhile. */
export function open(notification: Notification, user: User | undefined, scene: Scene): void {
  Object.assign(notification, { hold: undefined, turn: undefined });
  if (hasExpired(notification)) end(notification, 'expired');
  else start(notification, (delivery) => whyIneligible(user, scene, delivery));
}

/** Leaves a tombstone: the key still keeps duplicates out, and the content is gone. */
export function end(notification: Notification, ended: 'cancelled' | 'recalled' | 'expired'): void {
  Object.assign(notification, {
    ended,
    hold: undefined,
    view: undefined,
    data: undefined,
    addresses: undefined,
    inbox: undefined,
  });
  cancelDeliveries(notification);
}

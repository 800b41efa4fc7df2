import type { Page } from '../contract/fields.ts';
import { notificationId } from '../contract/fields.ts';
import type { NotificationView } from '../contract/notifications.ts';
import { handleOf } from '../directory/users.ts';
import { findReadTime } from '../inbox/marks.ts';
import { contentOf } from '../notifications/content.ts';
import { isActive, isRetrying } from '../notifications/delivery-state/state.ts';
import { businessPartitions, failurePartitions, retryingPartitions } from '../notifications/listings.ts';
import type { Delivery } from '../notifications/notification.ts';
import {
  deliveryStatusOf,
  idOf,
  inboxPartition,
  keyOfId,
  type Notification,
  statusOf,
} from '../notifications/notification.ts';
import { FEED, LAST } from '../notifications/positions.ts';
import { stepsOf } from '../notifications/steps.ts';
import { type Listing, type Paging, pageThrough } from '../platform/paging.ts';
import { notFound } from '../platform/problem.ts';
import type { Tables } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { iso, lapsed, sortable } from '../platform/time.ts';

export async function loadNotification(inbox: Table, tenant: string, id: string): Promise<Notification> {
  const notification = notificationId.safeParse(id).success
    ? await inbox.get<Notification>(keyOfId(tenant, id))
    : undefined;
  if (!notification || lapsed(notification)) throw notFound('notification');
  return notification;
}

function whyHeld(notification: Notification) {
  if (stepsOf(notification).some(({ pausedBy }) => pausedBy)) return 'marketing_paused';
  return notification.hold && notification.turn ? 'marketing_throttle' : undefined;
}

export async function describeNotification(
  { main, inbox }: Tables,
  notification: Notification,
): Promise<NotificationView> {
  const [content, readAt] = await Promise.all([
    notification.ended ? undefined : contentOf(main, notification),
    findReadTime(inbox, notification),
  ]);
  return {
    id: idOf(notification),
    status: statusOf(notification),
    reason: whyHeld(notification) ?? notification.reason,
    user: notification.user,
    scene: notification.scene,
    lane: notification.lane,
    category: notification.category,
    bizId: notification.bizId,
    ...JSON.parse(content?.view ?? '{}'),
    createdAt: iso(notification.createdAt),
    sendAt: iso(notification.sendAt),
    expiresAt: iso(notification.expiresAt),
    readAt: iso(readAt),
    attachments: notification.ended ? undefined : notification.attachments,
    digestId: notification.digestId,
    duplicates: notification.duplicates ?? 0,
    deliveries: notification.deliveries.map(describeDelivery),
  };
}

function describeDelivery(delivery: Delivery): NotificationView['deliveries'][number] {
  const { channel, reason, nextAt, receiptAt, claim, turn, attempts = [] } = delivery;
  const isPaused = turn?.pausedBy && turn.at === nextAt;
  return {
    channel,
    status: deliveryStatusOf(delivery),
    reason,
    nextAttemptAt: isActive(delivery) && !claim && !isPaused ? iso(nextAt) : undefined,
    receiptAt: iso(receiptAt),
    attempts: attempts.map(({ at, to: _, ...attempt }) => ({ at: iso(at), ...attempt })),
  };
}

async function describePage(
  tables: Tables,
  listing: Listing,
  paging: Paging,
  wanted = (_: Notification) => true,
): Promise<Page<NotificationView>> {
  const page = await pageThrough(tables.inbox, { ...listing, descending: true }, paging);
  const notifications = (await tables.inbox.getAll<Notification>(page.items)).filter(
    (notification) => !lapsed(notification) && wanted(notification),
  );
  return {
    ...page,
    items: await Promise.all(notifications.map((notification) => describeNotification(tables, notification))),
  };
}

export const listByBusinessKey = (tables: Tables, tenant: string, key: string, paging: Paging) =>
  describePage(tables, { index: 'lookup', partitions: businessPartitions(tenant, key) }, paging);

/**
 * Everything that was accepted for a user, shown in the inbox or not, by when it arrived there or else was accepted.
 */
export function listByUser(tables: Tables, tenant: string, user: string, paging: Paging) {
  const partitions = [inboxPartition(tenant, handleOf(tenant, user))];
  return describePage(tables, { index: 'feed', partitions, prefixes: Object.values(FEED) }, paging);
}

export const failuresBetween = (tenant: string, { from, to }: { from?: number; to?: number }): Listing => ({
  index: 'second',
  partitions: failurePartitions(tenant),
  from: sortable(Math.max(0, from ?? 0)),
  to: to === undefined ? LAST : sortable(Math.max(0, to)) + LAST,
});

export function listFailures(
  tables: Tables,
  tenant: string,
  { from, to, state, ...paging }: Paging & { from?: number; to?: number; state: 'failed' | 'retrying' },
) {
  const listing = failuresBetween(tenant, { from, to });
  if (state === 'failed')
    return describePage(tables, listing, paging, ({ failedAt, ended }) => Boolean(failedAt && !ended));
  const partitions = retryingPartitions(tenant);
  return describePage(tables, { ...listing, partitions }, paging, ({ deliveries }) => deliveries.some(isRetrying));
}

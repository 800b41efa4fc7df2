import { log } from '../platform/log.ts';
import { measure } from '../platform/metrics.ts';
import { count } from './counters.ts';
import { lastFailureOf } from './failure-counts.ts';
import { type Delivery, idOf, isOutside, type Notification, statusOf, tenantOf } from './notification.ts';

/** Each is counted at the write that makes it true. */
const MILESTONES: Record<'sent' | 'delivered', (delivery?: Delivery) => boolean | undefined> = {
  sent: (delivery) => delivery?.reached,
  delivered: (delivery) => delivery?.status === 'delivered',
};

/** A reason that is not a bare code is a rendering error, which can quote the message. */
const describe = ({ channel, status, reason = '' }: Delivery) =>
  `${channel}:${status === 'sending' ? 'pending' : status}${/^[\w.-]{1,64}$/.test(reason) ? `:${reason}` : ''}`;
const summaryOf = (notification: Notification) => notification.deliveries.map(describe).join(' ');

/** Counts and logs what a stored write did to a notification. */
export function observeWrite(before: Notification | undefined, notification: Notification): void {
  const tenant = tenantOf(notification);
  for (const [index, delivery] of notification.deliveries.entries()) {
    const earlier = before?.deliveries[index];
    if (delivery.status === 'final_failed' && earlier?.status !== 'final_failed') measure('FinalFailures');
    if (!isOutside(delivery)) continue;
    for (const what of ['sent', 'delivered'] as const) {
      if (MILESTONES[what](delivery) && !MILESTONES[what](earlier)) count(tenant, delivery.channel, what);
    }
    if (lastFailureOf(notification, index) !== lastFailureOf(before, index)) count(tenant, delivery.channel, 'failed');
  }
  if (!before) return;
  const [status, deliveries] = [statusOf(notification), summaryOf(notification)];
  if (status !== statusOf(before) || deliveries !== summaryOf(before)) {
    log('changed', { tenant, id: idOf(notification), status, deliveries });
  }
}

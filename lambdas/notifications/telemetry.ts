import type { Counts } from '../contract/operations.ts';
import { log } from '../platform/log.ts';
import { measure } from '../platform/metrics.ts';
import { count } from './counters.ts';
import { isActive } from './delivery-state/state.ts';
import { type Delivery, idOf, isOutside, type Notification, statusOf, tenantOf } from './notification.ts';

const isOpen = (delivery: Delivery) => delivery.status === 'standby' || isActive(delivery);

/** Each is counted at the write that makes it true. */
const MILESTONES: Record<keyof Counts, (delivery: Delivery, notification: Notification) => boolean | undefined> = {
  sent: ({ reached }) => reached,
  delivered: ({ status }) => status === 'delivered',
  // While its chain is open, a failed channel may still be tried again.
  failed: ({ status, chain }, { deliveries }) =>
    status === 'final_failed' ||
    (status === 'failed' && !deliveries.some((each) => each.chain === chain && isOpen(each))),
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
    for (const [what, holds] of Object.entries(MILESTONES)) {
      if (holds(delivery, notification) && !(earlier && holds(earlier, before)))
        count(tenant, delivery.channel, what as keyof Counts);
    }
  }
  if (!before) return;
  const [status, deliveries] = [statusOf(notification), summaryOf(notification)];
  if (status !== statusOf(before) || deliveries !== summaryOf(before)) {
    log('changed', { tenant, id: idOf(notification), status, deliveries });
  }
}

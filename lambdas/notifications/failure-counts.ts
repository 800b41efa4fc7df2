// A channel counts as failed once for each time that it is tried and given up.

import { attemptCount, isActive } from './delivery-state/state.ts';
import type { Delivery, Notification } from './notification.ts';

const isOpen = (delivery: Delivery) => delivery.status === 'standby' || isActive(delivery);

/** While its chain is open, a failed channel may still be tried again. */
const isGivenUp = ({ status, chain }: Delivery, { deliveries }: Notification) =>
  status === 'final_failed' ||
  (status === 'failed' && !deliveries.some((each) => each.chain === chain && isOpen(each)));

/** How many attempts a delivery had made when it was last given up. A new number is a new failure. */
export function lastFailureOf(notification: Notification | undefined, index: number): number | undefined {
  const delivery = notification?.deliveries[index];
  return notification && delivery && isGivenUp(delivery, notification) ? attemptCount(delivery) : delivery?.failedAfter;
}

/** A delivery that is taken up again remembers its last failure. */
export const withFailureCounts = (before: Notification | undefined, after: Notification): Delivery[] =>
  after.deliveries.map((delivery, index) => ({
    ...delivery,
    failedAfter: isGivenUp(delivery, after) ? undefined : lastFailureOf(before, index),
  }));

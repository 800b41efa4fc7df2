import type { Accepting } from '../intake/accept.ts';
import { release, releaseTime } from '../intake/release.ts';
import { dispatch } from '../notifications/dispatch.ts';
import { idOf, type Notification } from '../notifications/notification.ts';
import type { Written } from '../notifications/store.ts';
import { queueDue } from '../notifications/writer.ts';
import { bulkWrites } from '../platform/bulk-writes.ts';
import type { Job } from '../platform/jobs.ts';
import { log, logError } from '../platform/log.ts';
import type { Key } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import { HORIZON } from './due.ts';

/** Notifications released side by side, which share their reads. */
const AT_ONCE = 20;
/** Digests can be slow to render. Those left after this long go through the queue, one to a message. */
const BUDGET_MS = 10 * SECOND;

/**
 * Works through a page of the sweeper's backlog. A notification whose release is overdue is released here, which spares it a
 * write and a message. The rest are queued as the sweeper would, and so is one whose release came to nothing.
 */
export async function catchUp(services: Accepting, page: Extract<Job, { job: 'catch-up' }>): Promise<void> {
  if (Date.now() > page.until) return log('page_expired', { clock: page.clock });
  const deadline = performance.now() + BUDGET_MS;
  // A notification that has since been paused is due too, but on a clock that must not be swept.
  const stillOnClock = async (keys: Key[]) =>
    (await services.inbox.getAll<Notification>(keys)).filter(({ clock }) => clock === page.clock);

  const notifications = await stillOnClock(page.rows);
  const isOverdue = (notification: Notification) => (releaseTime(notification) ?? Infinity) <= Date.now();
  const { overdue = [], other = [] } = Object.groupBy(notifications, (notification) =>
    isOverdue(notification) ? 'overdue' : 'other',
  );
  const unsettled: Notification[] = [];
  while (overdue.length && performance.now() < deadline) {
    unsettled.push(...(await bulkWrites(() => releaseTogether(services, overdue.splice(0, AT_ONCE)))));
  }
  await queueDue(services, [...other, ...overdue, ...(await stillOnClock(unsettled))], Date.now() + HORIZON);
}

/** Gives the notifications that it does not know to have been written. */
async function releaseTogether(services: Accepting, notifications: Notification[]): Promise<Notification[]> {
  const released = new Map<Notification, Written>();
  await Promise.all(
    notifications.map((notification) =>
      release(services, notification, (written) => released.set(notification, written)).catch((error) =>
        logError('release_failed', error, { id: idOf(notification) }),
      ),
    ),
  );
  await dispatch(services, [...released.values()]);
  return notifications.filter((notification) => !released.has(notification));
}

import pMap from 'p-map';
import type { Needs } from '../platform/services.ts';
import { isDue } from '../scheduler/due.ts';
import { type Dispatching, dispatch } from './dispatch.ts';
import type { Notification } from './notification.ts';
import { changeNotification } from './store.ts';

/** Queues the steps of those notifications that are due by `horizon`, and moves their due time on. */
export async function queueDue(
  services: Dispatching & Needs<'inbox'>,
  notifications: Notification[],
  horizon: number,
): Promise<void> {
  const move = (notification: Notification) =>
    changeNotification(services.inbox, notification, (now) => isDue(now, horizon), { by: 'writer', again: true });
  await dispatch(services, await pMap(notifications, move, { concurrency: 4 }));
}

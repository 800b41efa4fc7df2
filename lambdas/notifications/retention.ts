// Retention never ends before a notification's work does.
import { DAY, epochSeconds } from '../platform/time.ts';
import { deliveryStateOf } from './delivery-state/state.ts';
import type { Notification } from './notification.ts';
import { stepsOf } from './steps.ts';

/** A notification is kept at least this long after its next step, so that the outcome can be seen. */
const AFTER_STEP = DAY;
/** And this long after a snooze, so that its user can find it. */
const AFTER_SNOOZE = 7 * DAY;

/** A pause has no end to go by, so this is renewed while it lasts. */
export const PAUSE_COVERED = 90 * DAY;

/** However short the retention, a task outlasts a chain of channels that each wait a week, and their retries. */
export const TASK_KEPT = 35 * DAY;

/** A TTL that lasts well past `at`. It moves only when it must, since each move also writes both local indexes. */
export const outlasting = (ttl: number, at: number, by = AFTER_STEP) =>
  ttl >= epochSeconds(at + AFTER_STEP / 2) ? ttl : epochSeconds(at + by);

export function ttlOf(notification: Notification): number | undefined {
  const { ttl, inbox } = notification;
  const isTaskPaused = notification.deliveries.some((each) => deliveryStateOf(each) === 'task_paused');
  const times = stepsOf(notification).map(
    ({ at, pausedBy }) => Math.max(at, Date.now()) + (pausedBy || isTaskPaused ? PAUSE_COVERED : 0),
  );
  if (ttl === undefined || !times.length) return ttl;
  return outlasting(ttl, Math.max(...times), inbox?.state === 'snoozed' ? AFTER_SNOOZE : AFTER_STEP);
}

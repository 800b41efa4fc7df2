import { TASK_PAUSED } from '../delivery/task-state.ts';
import { takeBack } from '../notifications/cancel.ts';
import { cancelDeliveries, restart } from '../notifications/delivery-state/attempts.ts';
import { waitUntil } from '../notifications/delivery-state/chain.ts';
import { type Notification, statusOf } from '../notifications/notification.ts';
import { stepsOf } from '../notifications/steps.ts';
import { changeNotification } from '../notifications/store.ts';
import { HORIZON } from '../scheduler/due.ts';
import { isFinal, isUnwritten, skipped } from './batch.ts';
import { type BatchEntry, type BatchRun, forEachEntry, keyFor, resultOf } from './batch-run.ts';

/** Reads the notifications that these recipients may already have, and carries out the task's commands on them. */
export async function followNotifications(run: BatchRun, entries: BatchEntry[]): Promise<void> {
  const { services, task, batch } = run;
  const found = await Promise.all(
    entries.map(async (entry) => ({
      entry,
      notification: await services.inbox.get<Notification>(keyFor(run, entry.recipient.user)),
    })),
  );
  await forEachEntry(run, found, async ({ entry, notification }) => {
    if (notification?.task?.id === task.id && notification.task.batch === batch.number)
      await follow(run, entry, notification);
    else if (notification && !isFinal(entry.result))
      entry.result = skipped(notification.ended === 'cancelled' ? notification.ended : 'duplicate');
    else if (entry.result.state === 'sending') entry.result = skipped('removed');
  });
}

async function follow(run: BatchRun, entry: BatchEntry, found: Notification): Promise<void> {
  const { result } = entry;
  entry.notification = found;
  const written = await changeNotification(
    run.services.inbox,
    found,
    (notification) => carryOutCommand(run, entry, notification),
    { by: 'writer' },
  );
  entry.notification = written?.notification ?? found;
  if (!isFinal(result)) entry.next = resultOf(entry.notification);
  if (written) run.writes.push(written);
  // The run that wrote it may have ended before it could queue its deliveries.
  else if (isUnwritten(result))
    run.writes.push({ notification: found, signal: pendingSignal(found, result.state === 'waiting') });
}

/** Gives false if the notification needs no change. */
function carryOutCommand({ task }: BatchRun, { result }: BatchEntry, notification: Notification): boolean {
  if (task.halt === 'recalled') return takeBack(notification);
  if (task.halt === 'cancelled') {
    if (statusOf(notification) !== 'pending') return false;
    cancelDeliveries(notification);
    return true;
  }
  if (result.state === 'again' && restart(notification)) return true;
  const held = notification.deliveries.filter(({ status, reason }) => status === 'pending' && reason === TASK_PAUSED);
  if (task.halt || !held.length) return false;
  for (const delivery of held) waitUntil(delivery, Date.now());
  return true;
}

function pendingSignal(notification: Notification, alert: boolean): string {
  const steps = stepsOf(notification).filter(({ at }) => at <= Date.now() + HORIZON);
  return [...(alert && notification.inbox ? ['changed'] : []), ...steps.map(({ name }) => name)].join(' ');
}

import { keyFor } from '../intake/prepare.ts';
import { deliveryStateOf } from '../notifications/delivery-state/state.ts';
import { withdrawFromDigest } from '../notifications/digests.ts';
import type { Transition } from '../notifications/lifecycle.ts';
import type { Notification } from '../notifications/notification.ts';
import type { DirectWriter } from '../notifications/writer.ts';
import { isFinal, isUnwritten, skipped } from './batch.ts';
import type { BatchEntry, BatchRun } from './batch-run.ts';
import { forEachEntry, resultOf } from './batch-run.ts';
import type { Task } from './task.ts';
/** Reads the notifications that these recipients may already have, and carries out the task's commands on them. */
export async function followNotifications(run: BatchRun, writer: DirectWriter, entries: BatchEntry[]): Promise<void> {
  const { services, task, spec, batch, hooks } = run;
  const read = async (entry: BatchEntry) => {
    const key = keyFor(task.tenant, task.scene, spec.key, {
      user: entry.recipient.user,
      sortKey: hooks.sortKey?.(run),
    });
    return { entry, notification: await services.inbox.get<Notification>(key) };
  };
  await forEachEntry(run, await Promise.all(entries.map(read)), async ({ entry, notification }) => {
    const isOwn = notification?.task?.id === task.id && notification.task.batch === batch.number;
    if (isOwn) await follow(task, writer, entry, notification);
    else if (notification && !isFinal(entry.result)) {
      entry.result = skipped(notification.ended === 'cancelled' ? 'cancelled' : 'duplicate');
    } else if (entry.result.state === 'sending') entry.result = skipped('removed');
  });
}

async function follow(task: Task, writer: DirectWriter, entry: BatchEntry, found: Notification): Promise<void> {
  const { result } = entry;
  entry.notification = found;
  const written = await writer.change(found, (current) => commandFor(task, entry, current));
  entry.notification = written ?? found;
  if (task.halt === 'recalled') await withdrawFromDigest(writer, entry.notification);
  if (!isFinal(result)) entry.next = resultOf(entry.notification);
  if (!written && isUnwritten(result)) writer.redispatch(found, result.state === 'waiting');
}

function commandFor(
  { halt }: Task,
  { result }: BatchEntry,
  { deliveries, failedAt }: Notification,
): Transition | undefined {
  if (halt === 'recalled') return { type: 'cancel' };
  if (halt === 'cancelled') return { type: 'delivery', event: { type: 'cancelled' } };
  if (result.state === 'again' && failedAt) return { type: 'delivery', event: { type: 'retried' } };
  const wasPaused = !halt && deliveries.some((delivery) => deliveryStateOf(delivery) === 'task_paused');
  return wasPaused ? { type: 'delivery', event: { type: 'started' } } : undefined;
}

// Retention never ends before a task's work does, and nor does a cancel that the task has yet to meet.
import pMap from 'p-map';
import { keepTaskAliases, specKey } from '../intake/start-task.ts';
import { holdFiles } from '../notifications/attachments.ts';
import { businessKeysOf, EVERYONE, markerKey } from '../notifications/cancel-markers.ts';
import { retainedUntil } from '../notifications/create.ts';
import { notificationKey } from '../notifications/notification.ts';
import { TASK_KEPT } from '../notifications/retention.ts';
import { expr } from '../platform/expression.ts';
import { shards } from '../platform/ids.ts';
import { DAY, lapsed, SECOND } from '../platform/time.ts';
import { extendTtl } from '../platform/ttl.ts';
import { type Lease, RUN_MS } from '../scheduler/runner.ts';
import { batchKey, recipientPageKey } from './batch.ts';
import { type Running, specOf, type Task } from './task.ts';

/** Leaves time for an outage. */
const RENEW_EARLY = 14 * DAY;
const BATCHES_AT_ONCE = 8;

export const renewalTime = ({ ttl }: Task) => ttl && ttl * SECOND - RENEW_EARLY;

/** Moves on the TTL of all that an unfinished task has stored, in as many runs as that takes. Its own moves last. */
export async function renewTask(services: Running, task: Task, lease: Lease<Task>): Promise<Partial<Task>> {
  const { main } = services;
  const { batches = 0, renewal = { ttl: retainedUntil(TASK_KEPT), batch: 0 } } = task;
  await lease.checkpoint({ renewal });
  const deadline = performance.now() + RUN_MS;
  let { ttl, batch } = renewal;
  for (; batch < batches; batch += BATCHES_AT_ONCE) {
    if (performance.now() > deadline) return { renewal: { ttl, batch }, at: Date.now() };
    const numbers = shards(Math.min(BATCHES_AT_ONCE, batches - batch)).map((index) => batch + index);
    const keys = numbers.flatMap((number) => [batchKey(task, number), recipientPageKey(task, number)]);
    await pMap(keys, (key) => extendTtl(main, key, ttl));
  }
  await extendTtl(main, specKey(task.tenant, task.id), ttl);
  const spec = await specOf(main, task);
  await keepTaskAliases(main, task, spec, ttl);
  if (spec.attachments) await holdFiles(main, task.tenant, spec.attachments, { task: task.id }, ttl);
  await keepCancels(services, task, ttl);
  return { renewal: undefined, ttl, at: Date.now() };
}

/** Makes the cancels of a task's keys last until `ttl`. If it breaks off, a repeat skips those that it has done. */
export async function keepCancels({ main, inbox }: Running, task: Task, ttl: number): Promise<void> {
  const { tenant, scene } = task;
  const { key, message } = await specOf(main, task);
  for (const name of businessKeysOf(message)) {
    for await (const markers of main.pages({ partition: markerKey(tenant, scene, name, EVERYONE).pk })) {
      const ending = markers.filter((marker) => !lapsed(marker) && (marker.ttl ?? ttl) < ttl);
      await pMap(
        ending,
        async (marker) => {
          const tombstone = notificationKey(tenant, marker.sk, scene, key);
          if (!task.schedule) await extendTtl(inbox, tombstone, ttl, expr`#ended = ${'cancelled'}`);
          await extendTtl(main, marker, ttl);
        },
        { concurrency: 16 },
      );
    }
  }
}

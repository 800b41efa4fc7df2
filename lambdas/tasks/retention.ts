// Retention never ends before a task's work does, and nor does a cancel that the task has yet to meet.
import pMap from 'p-map';
import { businessKeysOf, EVERYONE, markerKey } from '../notifications/cancel-markers.ts';
import { notificationKey } from '../notifications/notification.ts';
import { expr } from '../platform/expression.ts';
import { lapsed } from '../platform/time.ts';
import { extendTtl } from '../platform/ttl.ts';
import { type Running, specOf, type Task } from './task.ts';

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

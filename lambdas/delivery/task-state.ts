import { type Notification, tenantOf } from '../notifications/notification.ts';
import type { Item, Key, Table } from '../platform/table.ts';

/** Why a task is not sending. */
export type TaskState = 'paused' | 'cancelled' | 'recalled';

export const taskKey = (tenant: string, id: string): Key => ({ pk: `task#${tenant}#${id}`, sk: 'task' });

export async function taskStateOf(main: Table, notification: Notification): Promise<TaskState | undefined> {
  if (!notification.task) return undefined;
  return (await main.get<Item & { halt?: TaskState }>(taskKey(tenantOf(notification), notification.task.id)))?.halt;
}

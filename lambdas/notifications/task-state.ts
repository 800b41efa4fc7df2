import type { TaskTypeName } from '../contract/tasks.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import type { Notification } from './notification.ts';
import { tenantOf } from './notification.ts';
/** Why a task is not sending. */
export type TaskState = 'paused' | 'cancelled' | 'recalled';

/** The part of a task that says whether it may send. */
interface TaskControl extends Item {
  tenant: string;
  type: TaskTypeName;
  subject?: string;
  halt?: TaskState;
}

export const taskKey = (tenant: string, id: string): Key => ({ pk: `task#${tenant}#${id}`, sk: 'task' });

/** A task's own state, unless it is the run of a schedule that has been cancelled. */
export async function effectiveStateOf(main: Table, { tenant, type, subject, halt }: TaskControl) {
  if (type !== 'send' || !subject || halt === 'recalled' || halt === 'cancelled') return halt;
  return (await main.get<TaskControl>(taskKey(tenant, subject)))?.halt === 'cancelled' ? 'cancelled' : halt;
}

export async function taskStateOf(main: Table, notification: Notification): Promise<TaskState | undefined> {
  const task =
    notification.task && (await main.get<TaskControl>(taskKey(tenantOf(notification), notification.task.id)));
  return task && effectiveStateOf(main, task);
}

import { type Row, tenantOf } from '../notifications/notification.ts';
import type { Item, Key, Table } from '../platform/table.ts';

/** Why a task is not sending. */
export type Halt = 'paused' | 'cancelled' | 'recalled';

/** The reason on a delivery that waits for its task to be resumed. */
export const TASK_PAUSED = 'task_paused';

export const taskKey = (tenant: string, id: string): Key => ({ pk: `task#${tenant}#${id}`, sk: 'task' });

export async function haltOf(main: Table, row: Row): Promise<Halt | undefined> {
  if (!row.task) return undefined;
  return (await main.get<Item & { halt?: Halt }>(taskKey(tenantOf(row), row.task.id)))?.halt;
}

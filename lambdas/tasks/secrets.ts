import type { Send } from '../intake/prepare.ts';
import { type StoredSpec, specKey, type TaskSpec } from '../intake/start-task.ts';
import { expr } from '../platform/expression.ts';
import { parseAsWritten } from '../platform/json.ts';
import type { Table } from '../platform/table.ts';
import type { Task } from './task.ts';

export const isPastSecret = ({ secret }: Task) => secret !== undefined && secret.until <= Date.now();

export const forgetTaskSecret = (main: Table, { tenant, id }: Task) =>
  main.update(specKey(tenant, id), { more: expr`REMOVE #secretData`, condition: expr`attribute_exists(#secretData)` });

/** A task's message as its batches send it. Gives undefined once its secret has gone, so that no mask is sent. */
export async function messageToSend(
  main: Table,
  task: Task,
  { message }: TaskSpec,
): Promise<Pick<Send, 'message' | 'secrets'> | undefined> {
  if (!task.secret) return { message };
  const json = isPastSecret(task) ? undefined : (await main.get<StoredSpec>(specKey(task.tenant, task.id)))?.secretData;
  return json ? { message: { ...message, data: parseAsWritten(json) }, secrets: task.secret.paths } : undefined;
}

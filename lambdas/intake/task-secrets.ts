import { invalid } from '../platform/problem.ts';
import { columnReader } from '../scenes/columns.ts';
import type { Send } from './prepare.ts';
import { maskSecrets, secretDeadline } from './secrets.ts';

type SecretTask = Pick<Send, 'scene' | 'message' | 'secrets'> & { schedule?: object };

/**
 * The paths of a task's secrets and when they go, if it has any. A schedule and an uploaded list are kept to be used
 * again, so neither can hold one.
 */
export function secretOfTask(task: SecretTask, columns: string[] = []) {
  const { scene, message, secrets: paths = scene.secrets } = task;
  if (!paths?.length) return undefined;
  const row = columnReader(scene, columns)(columns.map((column) => column));
  const [column] = maskSecrets(row, paths).values;
  if (column) throw invalid(`audience.list: its column ${JSON.stringify(column)} is a secret, which a list would keep`);
  if (!maskSecrets(message.data, paths).values.length) return undefined;
  if (task.schedule) throw invalid('cron: cannot be used with a secret in the data, which a schedule would keep');
  return { paths, until: secretDeadline(scene, message) };
}

import { retryDelay } from '../notifications/retry-delay.ts';
import { shards } from '../platform/ids.ts';
import { logError } from '../platform/log.ts';
import { Problem } from '../platform/problem.ts';
import { settleAll } from '../platform/settle-all.ts';
import { RUN_MS } from '../scheduler/runner.ts';
import { BATCH_SIZE, saveRecipientPage } from './batch.ts';
import { readAudience } from './recipients.ts';
import type { TaskRecipient } from './task.ts';
import { faultOf, type Running, specOf, type Task } from './task.ts';

/**
 * Cuts the next part of the audience into recipient pages, and gives the checkpoint. No batch is released before its
 * recipient page is in a stored checkpoint, so a run that breaks off leaves only recipient pages that the next one
 * overwrites.
 */
export async function expand(services: Running, task: Task): Promise<Partial<Task>> {
  try {
    return { ...(await cutRecipientPages(services, task)), round: undefined, retryAt: undefined };
  } catch (error) {
    if (error instanceof Problem) return abandon(error.message);
    logError('expansion_failed', error, { tenant: task.tenant, id: task.id });
    const { round = 0, retries = 0 } = task;
    const delay = retryDelay('transactional', round);
    if (delay === undefined) return abandon(faultOf(error));
    return { round: round + 1, retries: retries + 1, retryAt: Date.now() + delay, lastError: faultOf(error) };
  }
}

const abandon = (lastError: string): Partial<Task> => ({
  expanded: true,
  abandoned: true,
  round: undefined,
  retryAt: undefined,
  lastError,
});

async function cutRecipientPages(services: Running, task: Task): Promise<Partial<Task>> {
  const deadline = performance.now() + RUN_MS;
  let { cursor, total = 0, batches = 0 } = task;
  const { audience } = await specOf(services.main, task);
  let left: TaskRecipient[] = [];
  for (let last = false; !last; ) {
    const page = await readAudience(services, task.tenant, audience, cursor);
    cursor = page.cursor;
    total += page.recipients.length;
    last = !cursor || performance.now() > deadline;

    const found = left.concat(page.recipients);
    const count = Math[last ? 'ceil' : 'floor'](found.length / BATCH_SIZE);
    const save = (index: number) => {
      const recipients = found.slice(index * BATCH_SIZE, (index + 1) * BATCH_SIZE);
      return saveRecipientPage(services.main, task, batches + index, recipients, page.dense);
    };
    // Every write must have ended before the lease does, or a late one could overwrite the next run's.
    await settleAll(shards(count), save, 16);
    batches += count;
    left = found.slice(count * BATCH_SIZE);
  }
  return { cursor, total, batches, expanded: cursor ? undefined : true };
}

import pMap from 'p-map';
import {
  attachmentPath,
  type FileHolder,
  holderPartition,
  type StoredFile,
  uploadPathOf,
} from '../notifications/attachments.ts';
import { taskKey } from '../notifications/task-state.ts';
import { expr } from '../platform/expression.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { DAY, SECOND } from '../platform/time.ts';
import { jobRunner } from '../scheduler/runner.ts';

const PAGE = 200;

/** A schedule that has not ended has no end to go by, so it is asked again each day. */
async function endOf(main: Table, tenant: string, { ttl, task = '' }: FileHolder): Promise<number> {
  if (ttl) return ttl * SECOND;
  const schedule = await main.get(taskKey(tenant, task));
  if (!schedule) return 0;
  return schedule.ttl ? schedule.ttl * SECOND : Date.now() + DAY;
}

/** Deletes a file that nothing holds any more, or else waits for the end of one of its holders. */
export const expireFile = jobRunner(async ({ main, files }: Needs<'main' | 'queues' | 'files'>, file: StoredFile) => {
  const { tenant, id, keptUntil } = file;
  const now = Date.now();
  if (!file.deleting) {
    if (keptUntil > now) return { progress: { at: keptUntil } };
    const { items, next } = await main.query<FileHolder>({ partition: holderPartition(tenant, id), limit: PAGE });
    const last = Math.max(0, ...(await Promise.all(items.map((holder) => endOf(main, tenant, holder)))));
    if (last > now) return { progress: { at: last } };

    const stillOver = expr`attribute_not_exists(#ttl) OR #ttl <= ${now / SECOND}`;
    await pMap(items, (holder) => main.delete(holder, stillOver), { concurrency: 16 });
    // A send takes hold only while `keptUntil` is ahead, so if that has not moved, the file has no new holder.
    const close = (current?: StoredFile): StoredFile | undefined =>
      current && current.keptUntil <= now ? { ...current, deleting: true } : undefined;
    if (next || !(await main.change(file, close)).written) return { progress: { at: now } };
  }
  await Promise.all([files.delete(attachmentPath(tenant, id)), files.delete(uploadPathOf(tenant, id))]);
  await main.delete(file);
  return undefined;
});

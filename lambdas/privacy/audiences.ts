// Takes a user out of the lists that name recipients. No index leads from a user to these, so all the tenant's are
// read.
import pMap from 'p-map';
import { type Announcement, announcementPartition, relist } from '../announcements/announcement.ts';
import { specKey, type TaskSpec, taskPartitions } from '../intake/start-task.ts';
import { releaseFiles } from '../notifications/attachments.ts';
import { shards } from '../platform/ids.ts';
import { parseAsWritten } from '../platform/json.ts';
import type { Table } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import { countTrue, type JobStep, nextPage, PAGE_COST } from '../scheduler/stepped-jobs.ts';
import { type Batch, batchKey, packResults, type RecipientPage, recipientPageKey, resultsOf } from '../tasks/batch.ts';
import { forgetTaskSecret } from '../tasks/secrets.ts';
import type { Tally } from '../tasks/tally.ts';
import type { Task, TaskRecipient } from '../tasks/task.ts';
import type { Erasure } from './erasure-job.ts';

const [FILES_A_PAGE, TASKS_A_PAGE, RECIPIENT_PAGES_A_STEP] = [8, 25, 100];

/** The place stays, with no id, so that counts and row numbers stand. Gives undefined if the user has none. */
function vacate(json: string, id: string): string | undefined {
  if (!json.includes(JSON.stringify(id))) return undefined;
  const recipients: TaskRecipient[] = JSON.parse(json);
  if (!recipients.some(({ user }) => user === id)) return undefined;
  return JSON.stringify(recipients.map((each) => (each.user === id ? { user: '', row: each.row } : each)));
}

export const eraseFromLists: JobStep<Erasure> = async ({ files }, { tenant, id }, cursor) => {
  const { paths, next } = await files.list(`lists/${tenant}/`, FILES_A_PAGE, cursor);
  const parts = paths.filter((path) => path.endsWith('-accepted.json'));
  const changed = await pMap(parts, (path) => files.rewrite(path, (json) => vacate(json, id)), { concurrency: 2 });
  return { cursor: next, cleared: countTrue(changed) };
};

export const eraseFromAnnouncements: JobStep<Erasure> = async ({ main }, { tenant, id }, cursor) => {
  const { items, ...page } = await nextPage<Announcement>(main, [announcementPartition(tenant)], cursor);
  const without = (now: Announcement | undefined) => {
    if (!now || !('users' in now.audience) || !now.audience.users.includes(id)) return undefined;
    return { ...now, audience: { users: now.audience.users.filter((user) => user !== id) } };
  };
  let cleared = 0;
  for (const found of items) {
    const { item, written } = await main.change<Announcement>(found, without, { item: found });
    if (!item || !written) continue;
    await relist(main, item);
    cleared++;
  }
  return { ...page, cleared };
};

/** `[shard, order]` is the last task that is done with. */
async function nextTasks(main: Table, tenant: string, [shard, order]: [number, string?], limit: number) {
  const partitions = taskPartitions(tenant);
  // Orders are all of one length, so this is the first one after it.
  const query = { index: 'lookup', partition: partitions[shard] ?? '', from: order && `${order} `, limit } as const;
  const { items, next } = await main.query(query);
  const place = next ? [shard, next.lookupOrder] : shard + 1 < partitions.length ? [shard + 1] : undefined;
  return { tasks: await main.getAll<Task>(items), place };
}

export const eraseFromSpecs: JobStep<Erasure> = async ({ main }, { tenant, id }, cursor = '[0]') => {
  const { tasks, place } = await nextTasks(main, tenant, JSON.parse(cursor), TASKS_A_PAGE);
  const changed = await Promise.all(tasks.map((task) => eraseFromSpec(main, task, id)));
  return { cursor: place && JSON.stringify(place), cleared: countTrue(changed), cost: tasks.length };
};

const eraseFromSpec = (main: Table, task: Task, id: string) =>
  main.rewrite(specKey(task.tenant, task.id), 'brief', async (json) => {
    const spec: TaskSpec = parseAsWritten(json);
    if (!spec.audience || !('users' in spec.audience) || !spec.audience.users.includes(id)) return undefined;
    const users = spec.audience.users.filter((user) => user !== id);
    if (users.length || task.type === 'notice') return JSON.stringify({ ...spec, audience: { users } });
    // It was for this user alone, and so is its message.
    await main.change<Task>(task, (now) => now && { ...now, bizId: undefined, name: undefined });
    if (task.secret) await forgetTaskSecret(main, task);
    await releaseFiles(main, task.tenant, spec.attachments ?? [], { task: task.id }, true);
    return JSON.stringify({ audience: { users }, message: {}, key: task.id } satisfies TaskSpec);
  });

export const eraseFromRecipientPages: JobStep<Erasure> = async ({ main }, { tenant, id }, cursor = '[[0],0]') => {
  const [before, first]: [[number, string?], number] = JSON.parse(cursor);
  const { tasks, place } = await nextTasks(main, tenant, before, 1);
  const [task] = tasks;
  const onward = place && JSON.stringify([place, 0]);
  if (!task) return { cursor: onward };

  // An expansion that broke off can have left recipient pages past the task's count, so this reads until one is
  // missing.
  const numbers = shards(Math.max(1, Math.min(RECIPIENT_PAGES_A_STEP, (task.batches ?? 0) - first + 1))).map(
    (at) => first + at,
  );
  const pages = await Promise.all(numbers.map((number) => main.get<RecipientPage>(recipientPageKey(task, number))));
  let cleared = 0;
  for (const [index, page] of pages.entries()) {
    if (!page || !vacate(page.recipients, id)) continue;
    if (!(await eraseReasons(main, task, first + index, page, id))) return { cursor, at: Date.now() + 5 * SECOND };
    await main.rewrite(page, 'recipients', (json) => vacate(json, id));
    cleared++;
  }
  const more = pages.at(-1) ? JSON.stringify([before, first + numbers.length]) : undefined;
  return { cursor: more ?? onward, cleared, cost: (PAGE_COST * numbers.length) / RECIPIENT_PAGES_A_STEP };
};

/**
 * The reason for a failure can quote the recipient's data; its code stays. Gives false while a run could write it back.
 */
async function eraseReasons(
  main: Table,
  task: Task,
  number: number,
  page: RecipientPage,
  id: string,
): Promise<boolean> {
  const batch = await main.get<Batch>(batchKey(task, number));
  const recipients: TaskRecipient[] = JSON.parse(page.recipients);
  const results = batch ? resultsOf(batch) : [];
  const own = results.filter(({ reason }, position) => reason && recipients[position]?.user === id);
  if (!batch || !own.length) return true;
  if (batch.leasedUntil || task.leasedUntil) return false;

  const texts = own.map(({ reason }) => reason);
  const without = <T extends Pick<Tally, 'error'>>(holder: T): T =>
    texts.includes(holder.error?.text) ? { ...holder, error: undefined } : holder;
  await main.change<Task>(task, (now) => {
    const [tally, closed] = [now?.tally, now?.closed];
    return (
      now && { ...now, tally: tally && without(tally), closed: closed && { ...closed, tally: without(closed.tally) } }
    );
  });
  for (const result of own) result.reason = undefined;
  return Boolean(await main.replace(batch, { ...without(batch), ...packResults(results) }));
}

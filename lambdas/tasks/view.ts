import type { Page } from '../contract/fields.ts';
import type { TaskFailure, TaskQuery, TaskView } from '../contract/tasks.ts';
import { schedulePartition, subjectPartition, taskPartitions } from '../intake/start-task.ts';
import { type Listing, type Paging, pageThrough, readCursor, searchThrough, writeCursor } from '../platform/paging.ts';
import type { Table } from '../platform/table.ts';
import { earliest, iso, lapsed } from '../platform/time.ts';
import { type Batch, batchKey, countOf, loadRecipientPage, resultsOf } from './batch.ts';
import { countTask, isFinished, openGroups, taskStatusOf } from './count.ts';
import { isStopped, specOf, type Task } from './task.ts';

/** With more groups of batches than this still open, the sum from the task's last run is used. */
const LIVE_GROUPS = 6;
/** A page of failures ends after this many batches, even if it is not full. */
const BATCHES_SEARCHED = 3000;

export async function standingOf(main: Table, task: Task) {
  const live = !task.finishedAt && !task.schedule && openGroups(task).length <= LIVE_GROUPS;
  const { tally } = live ? await countTask(main, task) : task;
  const settled = live && tally ? isFinished(task, tally) : Boolean(task.schedule && isStopped(task));
  const finishedAt =
    task.finishedAt ?? (settled ? tally?.ranAt || task.startedAt || task.history.at(-1)?.at : undefined);
  return { tally, finishedAt, status: taskStatusOf(task, tally, finishedAt !== undefined) };
}

async function describeTask(main: Table, task: Task): Promise<TaskView> {
  const { tally, finishedAt, status } = await standingOf(main, task);
  const { id, type, name, scene, lane, bizId, subject, schedule, total = 0 } = task;
  const { succeeded = 0, failed = 0, failedBatches = 0 } = tally ?? {};
  // The batches that a stopped task never released are skipped whole.
  const skipped = finishedAt && isStopped(task) ? total - succeeded - failed : (tally?.skipped ?? 0);
  const retryAt = task.halt || finishedAt ? undefined : earliest(task.retryAt, tally?.retryAt);
  return {
    ...{ id, type, name, scene, lane, bizId, subject, status, total, succeeded, failed, skipped },
    accepted: Math.max(succeeded, tally?.written ?? 0),
    pending: total - succeeded - failed - skipped,
    expanded: Boolean(task.expanded),
    batches: task.batches ?? 0,
    currentBatch: task.released ?? 0,
    failedBatches,
    retries: (task.retries ?? 0) + (tally?.retries ?? 0),
    nextRetryAt: iso(retryAt && Math.max(retryAt, Date.now())),
    lastError: task.abandoned || task.retryAt ? task.lastError : (tally?.error?.text ?? task.lastError),
    createdAt: iso(task.createdAt),
    sendAt: iso(task.sendAt),
    expiresAt: iso(task.expiresAt),
    startedAt: iso(task.startedAt),
    finishedAt: iso(finishedAt),
    cron: schedule?.cron,
    timezone: schedule?.timezone,
    nextRunAt: task.halt ? undefined : iso(schedule?.nextRunAt),
    history: task.history.map(({ at, ...entry }) => ({ ...entry, at: iso(at) })),
  };
}

async function countRetryable(main: Table, task: Task, { failed }: TaskView): Promise<number> {
  if (!failed || task.secret || isStopped(task)) return 0;
  // A sum that release 0.1.0 stored has no count of the unanswered.
  const { tally } =
    task.tally?.unanswered === undefined
      ? await countTask(main, { ...task, closed: undefined })
      : await standingOf(main, task);
  return Math.max(0, failed - (tally?.unanswered ?? 0));
}

export async function describeInFull(main: Table, task: Task): Promise<TaskView> {
  const [view, { audience, message, attachments }] = await Promise.all([describeTask(main, task), specOf(main, task)]);
  const retryable = await countRetryable(main, task, view);
  return { ...view, retryable, audience, message: { ...message, attachments, expiresAt: undefined } };
}

export async function listTasks(
  main: Table,
  tenant: string,
  { type, subject, status, search, ...paging }: TaskQuery,
): Promise<Page<TaskView>> {
  const partition = subject ? subjectPartition(tenant, subject) : type === 'schedule' && schedulePartition(tenant);
  const listing: Listing = partition
    ? { index: 'second', partitions: [partition], descending: true }
    : { index: 'lookup', partitions: taskPartitions(tenant), descending: true };
  const mentions = (text?: string) => text?.toLowerCase().includes(search?.toLowerCase() ?? '');
  const isWanted = async (task: Task) =>
    (!type || task.type === type) &&
    [task.name, task.scene, task.bizId, task.id].some(mentions) &&
    (!status || (await standingOf(main, task)).status === status);
  const isSearch = Boolean(type || status || search);
  const page = await (isSearch
    ? searchThrough(main, listing, paging, isWanted)
    : pageThrough<Task>(main, listing, paging));
  const tasks = (isSearch ? page.items : await main.getAll<Task>(page.items)).filter((task) => !lapsed(task));
  return { ...page, items: await Promise.all(tasks.map((task) => describeTask(main, task))) };
}

/** The recipients that failed, or that were skipped, in the order of their batches. */
export async function listRecipients(
  main: Table,
  task: Task,
  { state, limit, cursor }: Paging & { state: 'failed' | 'skipped' },
): Promise<Page<TaskFailure>> {
  const scope = `${task.pk}:${state}`;
  const [first = 0, skip = 0] = readCursor(scope, cursor)?.split(':').map(Number) ?? [];
  const { pk, sk } = batchKey(task, first);
  const found: { batch: Batch; position: number; code: string; reason: string }[] = [];
  let next: string | undefined;

  search: for await (const batches of main.pages<Batch>({ partition: pk, from: sk, limit: 200 })) {
    for (const batch of batches) {
      next = `${batch.number}:0`;
      if (batch.number - first >= BATCHES_SEARCHED) break search;
      for (const [position, result] of (countOf(batch, state) ? resultsOf(batch) : []).entries()) {
        if (result.state !== state || (batch.number === first && position < skip)) continue;
        next = `${batch.number}:${position}`;
        if (found.length === limit) break search;
        const { code = state, reason = code } = result;
        found.push({ batch, position, code, reason });
      }
      next = undefined;
    }
  }
  const items = [...Map.groupBy(found, ({ batch }) => batch.number)].map(async ([batch, inBatch]) => {
    const { recipients } = await loadRecipientPage(main, task, batch);
    return inBatch.map(({ position, code, reason }) => {
      const { user = '', row } = recipients[position] ?? {};
      return { user, row, batch, code, reason };
    });
  });
  return { items: (await Promise.all(items)).flat(), cursor: next && writeCursor(scope, next) };
}

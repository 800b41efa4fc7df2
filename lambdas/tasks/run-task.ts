import pMap from 'p-map';
import { effectiveStateOf } from '../notifications/task-state.ts';
import { shards } from '../platform/ids.ts';
import { log } from '../platform/log.ts';
import { earliest, MINUTE, SECOND } from '../platform/time.ts';
import { MAX_HOPS } from '../scheduler/due.ts';
import { writeJob } from '../scheduler/leased-jobs.ts';
import type { RunResult } from '../scheduler/runner.ts';
import { jobRunner, RUN_MS } from '../scheduler/runner.ts';
import { BATCH_SIZE, type Batch, batchKey, countOf, isOpen } from './batch.ts';
import { countTask, isBehind, isFinished, taskStatusOf } from './count.ts';
import { expand } from './expand.ts';
import { holdList } from './lists/renewal.ts';
import { DEFAULT_PER_MINUTE, paceOf } from './pace.ts';
import { renewalTime, renewTask } from './retention.ts';
import { runSchedule } from './schedules.ts';
import { forgetTaskSecret, isPastSecret } from './secrets.ts';
import type { Tally } from './tally.ts';
import { isStopped, type Running, specOf, type Task } from './task.ts';

/** Batches are released for a little longer than the time to the next run. */
const AHEAD = 75 * SECOND;
/** A task that has been idle may send this much of its pace at once. */
const BURST = 2 * SECOND;
/** No more is released while this much is waiting to be written. */
const MAX_BACKLOG = 2 * MINUTE;
const VISIT_PAGE = 100;

/** One short run of a task: expand some more, release the next minute's batches, and sum those released. */
export const runTask = jobRunner(async (services: Running, stored: Task, lease): Promise<RunResult<Task>> => {
  const { main } = services;
  const { hops } = lease;
  // A task's own chain ends early, which leaves its batches some hops.
  const queueing = { hops: hops < MAX_HOPS - 3 ? hops + 1 : Infinity, prompt: true };
  if (stored.schedule) return { progress: await runSchedule(services, stored), queueing };
  if ((renewalTime(stored) ?? Infinity) <= Date.now())
    return { progress: await renewTask(services, stored, lease), queueing };
  const claimed = { ...stored, halt: await effectiveStateOf(main, stored) };
  if (claimed.halt !== stored.halt) await lease.checkpoint({ halt: claimed.halt });
  const { halt, sendAt = 0, retryAt = 0 } = claimed;
  if (halt === 'paused' && !claimed.expanded) {
    const { audience } = await specOf(main, claimed);
    if ('list' in audience) await holdList(services, claimed.tenant, audience.list, claimed.id);
  }
  if (!isStopped(claimed) && sendAt > Date.now()) return { progress: { at: sendAt }, queueing };

  const checkpoint: Partial<Task> = halt ? {} : { startedAt: claimed.startedAt ?? Date.now() };
  if (isStopped(claimed)) Object.assign(checkpoint, { expanded: true, retryAt: undefined });
  else if (!halt && !claimed.expanded && retryAt <= Date.now())
    Object.assign(checkpoint, await expand(services, claimed));
  const counted = await countTask(main, claimed);
  const pace = await paceOf(main, claimed, counted.tally);
  checkpoint.released = (claimed.released ?? 0) + roomFor({ ...claimed, ...checkpoint }, counted.tally, pace);
  // Stored before any batch is made, so that a cancel or a recall after a crash still finds them all.
  await lease.checkpoint(checkpoint);

  const task = { ...claimed, ...checkpoint };
  const { paceAt, visited = 0 } = halt === 'paused' ? task : await visitBatches(services, task, pace, hops + 1);
  // Judged from before the visits, as the sum was.
  const finished = isFinished(task, counted.tally);
  if (finished)
    log('task_finished', { tenant: task.tenant, id: task.id, status: taskStatusOf(task, counted.tally, true) });
  const isSpent = finished || isPastSecret(task);
  if (task.secret && isSpent) await forgetTaskSecret(main, task);
  const progress = {
    ...counted,
    visited,
    finishedAt: finished ? counted.tally.ranAt || Date.now() : undefined,
    at: finished
      ? undefined
      : earliest(nextRun({ ...task, paceAt, visited }, counted.tally), isSpent ? undefined : task.secret?.until),
  };
  // A command that came meanwhile has started the visits and the sums again.
  return { progress: ({ orders }) => ({ paceAt, ...(orders === task.orders && progress) }), queueing };
});

const paceStart = ({ paceAt = 0 }: Task) => Math.max(paceAt, Date.now() - BURST);

/** How many new batches may be released now. */
function roomFor(task: Task, { backlog }: Tally, pace: number): number {
  const { halt, batches = 0, released = 0, visited = 0 } = task;
  if (halt || visited < released) return 0;
  const recipients = Math.min((Date.now() + AHEAD - paceStart(task)) / pace, MAX_BACKLOG / pace - backlog);
  return Math.max(0, Math.min(batches - released, Math.ceil(recipients / BATCH_SIZE)));
}

/** Makes the batches that were released, and wakes those that a command concerns, each for its time under the pace. */
async function visitBatches({ main, queues }: Running, task: Task, pace: number, hops: number) {
  const deadline = performance.now() + RUN_MS;
  const { tenant, id, lane, ttl, released = 0, retryOrders } = task;
  let { visited = 0 } = task;
  // What stops a task need not wait for the providers.
  let paceAt = isStopped(task) ? Math.min(paceStart(task), Date.now() + AHEAD) : paceStart(task);
  const timeFor = (batch: Batch | undefined) => {
    const toWrite = batch ? countOf(batch, 'waiting', 'again') : BATCH_SIZE;
    const toRetry = batch && isBehind(task, batch) ? countOf(batch, 'failed') : 0;
    const least = (BATCH_SIZE * MINUTE) / (task.perMinute ?? DEFAULT_PER_MINUTE);
    return isStopped(task)
      ? (BATCH_SIZE * MINUTE) / DEFAULT_PER_MINUTE
      : Math.max(Math.min(least, SECOND), (toWrite + toRetry) * pace);
  };

  while (visited < released && paceAt <= Date.now() + AHEAD && performance.now() < deadline) {
    const numbers = shards(Math.min(VISIT_PAGE, released - visited)).map((index) => visited + index);
    const found = await Promise.all(numbers.map((number) => main.get<Batch>(batchKey(task, number))));
    const visits: { number: number; at: number; item: Batch | undefined }[] = [];
    for (const item of found) {
      if (paceAt > Date.now() + AHEAD) break;
      const number = visited++;
      if (item && !isOpen(item) && !isBehind(task, item)) continue;
      visits.push({ number, item, at: Math.round(Math.max(paceAt, Date.now())) });
      paceAt += timeFor(item);
    }
    const visit = ({ number, at, item }: (typeof visits)[number]) => {
      const fresh: Batch = { ...batchKey(task, number), tenant, task: id, number, lane, ttl, retryOrders };
      const wake = (batch = fresh) => ({ ...batch, at: earliest(batch.at, at) });
      return writeJob<Batch>(main, fresh, wake, { hops, prompt: number === 0 }, { item });
    };
    await queues.send((await pMap(visits, visit, { concurrency: 16 })).flatMap(({ messages }) => messages));
  }
  return { visited, paceAt: Math.round(paceAt) };
}

function nextRun(task: Task, tally: Tally): number | undefined {
  const { halt, expanded, retryAt, released = 0, visited = 0 } = task;
  const now = Date.now();
  // Once the batches of a paused task have come to rest, only a command can change anything.
  if (halt === 'paused')
    return tally.ranAt === task.tally?.ranAt && !tally.activeBatches ? renewalTime(task) : now + MINUTE;
  if (!expanded && !retryAt) return now;
  if (visited < released && paceStart(task) < now + MINUTE) return now;
  // New batches had to wait for the visits.
  if (!halt && released < (task.batches ?? 0) && paceStart(task) < now && !tally.backlog) return now + SECOND;
  return earliest(retryAt, now + MINUTE);
}

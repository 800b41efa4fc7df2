import { loadSettings } from '../directory/tenants.ts';
import { deliveryStateOf, isActive } from '../notifications/delivery-state/state.ts';
import { isOutside } from '../notifications/notification.ts';
import { retryDelay } from '../notifications/retry-delay.ts';
import { effectiveStateOf, taskKey } from '../notifications/task-state.ts';
import type { DirectWriter } from '../notifications/writer.ts';
import { withWriter } from '../notifications/writer.ts';
import { logError } from '../platform/log.ts';
import { earliest, HOUR, hasExpired, MINUTE, SECOND } from '../platform/time.ts';
import { loadScene } from '../scenes/catalog.ts';
import { jobRunner } from '../scheduler/runner.ts';
import { acceptRecipients } from './accept-recipients.ts';
import {
  type Batch,
  failed,
  isFinal,
  isUnwritten,
  loadRecipientPage,
  packResults,
  resultsOf,
  skipped,
} from './batch.ts';
import type { BatchEntry, BatchRun } from './batch-run.ts';
import { followNotifications } from './follow-notifications.ts';
import type { TaskHooks, TaskHooksByType } from './hooks.ts';
import { faultOf, isStopped, type Running, specOf, type Task } from './task.ts';

/** Takes each recipient of a batch as far as it can go now, and records where they all stand. */
export const batchRunner = (hooks: TaskHooksByType) =>
  jobRunner(async (services: Running, batch: Batch, { hops, interrupted }) => {
    // Read under the lease: a command given after this wakes the batch again.
    const stored = await services.main.get<Task>(taskKey(batch.tenant, batch.task));
    if (!stored) return { progress: {} };
    const task = { ...stored, halt: await effectiveStateOf(services.main, stored) };

    const run = await loadRun(services, task, batch, hooks[task.type] ?? {});
    try {
      await advance(run, interrupted || Boolean(batch.unsure), hops);
    } catch (error) {
      run.faults.push(error);
    }
    if (run.faults.length) logError('batch_failed', run.faults[0], { id: task.id, batch: batch.number });
    return { progress: progressOf(run), queueing: { prompt: batch.number === 0 } };
  });

async function loadRun(services: Running, task: Task, batch: Batch, hooks: TaskHooks): Promise<BatchRun> {
  const { main } = services;
  const [{ recipients, dense }, spec, settings, scene] = await Promise.all([
    loadRecipientPage(main, task, batch.number),
    specOf(main, task),
    loadSettings(main, task.tenant),
    loadScene(main, task.tenant, task.version),
  ]);
  const results = resultsOf(batch);
  const retrying = (batch.retryOrders ?? 0) < (task.retryOrders ?? 0) && !isStopped(task);
  const entries = recipients.map((recipient, position): BatchEntry => {
    const repeated = recipients.findIndex(({ user }) => user === recipient.user) < position;
    const result = results[position] ?? (repeated ? skipped('duplicate') : { state: 'waiting' });
    return { recipient, result: retrying && result.state === 'failed' ? { state: 'again' } : result };
  });
  return { services, hooks, task, spec, settings, scene, batch, dense, entries, created: [], faults: [] };
}

/** `unsure` says that a notification may have been written without the batch knowing. */
async function advance(run: BatchRun, unsure: boolean, hops: number): Promise<void> {
  const { services, task, entries } = run;
  const recalling = task.halt === 'recalled';
  const mayBeStored = ({ result }: BatchEntry) => (result.state === 'waiting' ? unsure : recalling || !isFinal(result));
  if (unsure) await run.hooks.afterFault?.(run);
  const write = async (writer: DirectWriter) => {
    await followNotifications(run, writer, entries.filter(mayBeStored));
    const unwritten = entries.filter(({ result, notification }) => !notification && isUnwritten(result));
    const ended = isStopped(task) ? task.halt : hasExpired(task) && 'expired';
    if (ended) for (const entry of unwritten) entry.result = skipped(ended);
    else if (!task.halt && unwritten.length) await acceptRecipients(run, writer, unwritten);
  };
  await withWriter(services, write, hops + 1);

  const fresh = entries.flatMap(({ result, notification }) =>
    notification && isUnwritten(result) ? notification : [],
  );
  if (fresh.length) await run.hooks.afterAccept?.(run, fresh);
  // Only now is nothing more owed to these notifications. After a fault above, the next run finds them and does it
  // again.
  for (const entry of entries) entry.result = entry.next ?? entry.result;
}

function progressOf(run: BatchRun): Partial<Batch> {
  const { task, batch, entries, faults, slot } = run;
  const now = Date.now();
  const fault = faults.length ? faultOf(faults[0]) : undefined;
  const round = batch.round ?? 0;
  // Whatever the lane, the first retries come within seconds: most faults of the store are that short.
  const delay = fault && retryDelay('transactional', round, run.scene.retries);
  if (fault && !delay) {
    for (const entry of entries) if (isUnwritten(entry.result)) entry.result = failed('retries_used_up', fault);
  }

  const packed = packResults(entries.map(({ result }) => result));
  const deliveries = entries.flatMap(({ notification }) => notification?.deliveries.filter(isOutside) ?? []);
  const retrying = deliveries.filter((each) => isActive(each) && !each.claim && each.round);
  const looks = packed.states === batch.states ? (batch.looks ?? 0) + 1 : 0;
  const failure = entries.findLast(({ next }) => next?.state === 'failed')?.next?.reason;
  const error =
    fault ??
    failure ??
    (retrying[0] && `${retrying[0].channel}: ${retrying[0].reason ?? retrying[0].attempts?.at(-1)?.outcome}`);
  const recalled = task.halt === 'recalled' && !fault;
  const owing = fault && (task.halt === 'recalled' || !entries.every(({ result }) => isFinal(result)));

  const sends = { ...batch.sends };
  for (const { channel, status } of run.created.flatMap((notification) => notification.deliveries.filter(isOutside))) {
    if (status === 'pending') sends[channel] = (sends[channel] ?? 0) + 1;
  }
  return {
    ...packed,
    ...{ sends, written: (batch.written ?? 0) + run.created.length, looks, turn: slot, ranAt: now },
    round: delay ? round + 1 : undefined,
    faults: (batch.faults ?? 0) + (delay ? 1 : 0),
    unsure: fault ? true : undefined,
    deliveryRetries: Math.max(batch.deliveryRetries ?? 0, ...deliveries.map((each) => each.round ?? 0)),
    retryAt: earliest(delay ? now + delay : undefined, ...retrying.map(({ nextAt }) => nextAt)),
    error: error ? { at: now, text: error } : batch.error,
    retryOrders: task.retryOrders,
    recalled: recalled || batch.recalled,
    at:
      task.halt === 'paused'
        ? lookAgain(entries.filter(isUnderWay), looks)
        : owing
          ? now + (delay || HOUR)
          : earliest(run.cutShort ? now : undefined, slot?.at, lookAgain(entries, looks)),
  };
}

/** A send that began before a pause, or has yet to learn of it, can still end, and must then be counted. */
const isUnderWay = ({ notification }: BatchEntry) =>
  notification?.deliveries.some((each) => isActive(each) && deliveryStateOf(each) !== 'task_paused') ?? true;

/**
 * When half of the notifications still being sent will have had their next attempt, and later each time that nothing
 * has changed.
 */
function lookAgain(entries: BatchEntry[], looks: number): number | undefined {
  const now = Date.now();
  const times = entries
    .filter(({ result }) => result.state === 'sending')
    .map(({ notification }) => earliest(...(notification?.deliveries ?? []).map(({ nextAt }) => nextAt)) ?? now)
    .sort((a, b) => a - b);
  const median = times[Math.floor((times.length - 1) / 2)];
  return median && Math.max(now, median) + Math.min(2 ** looks * SECOND, 2 * MINUTE);
}

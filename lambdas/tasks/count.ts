import pMap from 'p-map';
import type { TaskStatus } from '../contract/tasks.ts';
import { shards } from '../platform/ids.ts';
import type { Table } from '../platform/table.ts';
import { earliest } from '../platform/time.ts';
import { type Batch, batchKey, countOf, isOpen, UNANSWERED } from './batch.ts';
import type { Tally } from './tally.ts';
import { COUNTS } from './tally.ts';
import { isStopped, type Task } from './task.ts';

/** One query reads a group. A group that is final is never read again. */
const GROUP = 100;

function sum(parts: Partial<Tally>[]): Tally {
  const counts = COUNTS.map((name) => [name, parts.reduce((total, part) => total + (part[name] ?? 0), 0)]);
  return {
    ...Object.fromEntries(counts),
    retryAt: earliest(...parts.map(({ retryAt }) => retryAt)),
    error: parts.flatMap(({ error }) => error ?? []).sort((a, b) => b.at - a.at)[0],
    ranAt: Math.max(0, ...parts.map(({ ranAt = 0 }) => ranAt)),
  };
}

const hasWork = (task: Task, batch: Batch) => isOpen(batch) || isBehind(task, batch);

/** Whether a batch has yet to carry out a retry or a recall. */
export const isBehind = ({ halt, retryOrders = 0 }: Task, batch: Batch) =>
  halt === 'recalled' ? !batch.recalled : (batch.retryOrders ?? 0) < retryOrders && countOf(batch, 'failed') > 0;

const tallyOf = (task: Task, batch: Batch): Partial<Tally> => ({
  ...batch.sends,
  ...{ written: batch.written, retryAt: batch.retryAt, error: batch.error, ranAt: batch.ranAt },
  succeeded: countOf(batch, 'succeeded'),
  failed: countOf(batch, 'failed'),
  unanswered: batch.reasons?.flatMap(({ code, positions }) => (code === UNANSWERED ? positions : [])).length,
  skipped: countOf(batch, 'skipped'),
  retries: (batch.faults ?? 0) + (batch.deliveryRetries ?? 0),
  failedBatches: Math.sign(countOf(batch, 'failed')),
  openBatches: Number(hasWork(task, batch)),
  activeBatches: Number((batch.at ?? batch.leasedUntil) !== undefined),
  // A batch that waits to retry must not hold back those that could succeed.
  backlog: batch.round ? 0 : countOf(batch, 'waiting', 'again'),
});

export function openGroups({ released = 0, closed }: Task): number[] {
  const final = new Set(closed?.groups);
  return shards(Math.ceil(released / GROUP)).filter((group) => !final.has(group));
}

export async function countTask(main: Table, task: Task): Promise<Required<Pick<Task, 'tally' | 'closed'>>> {
  const groups = await pMap(
    openGroups(task),
    async (group) => {
      const [first, last] = [batchKey(task, group * GROUP), batchKey(task, (group + 1) * GROUP - 1)];
      const batches = await main.queryAll<Batch>({ partition: first.pk, from: first.sk, to: last.sk });
      const tally = sum(batches.map((batch) => tallyOf(task, batch)));
      return { group, tally, final: batches.length === GROUP && !tally.openBatches };
    },
    { concurrency: 4 },
  );
  const plusClosed = (more: typeof groups) => sum([task.closed?.tally ?? {}, ...more.map(({ tally }) => tally)]);
  const final = groups.filter((each) => each.final);
  return {
    tally: plusClosed(groups),
    closed: { groups: [...(task.closed?.groups ?? []), ...final.map(({ group }) => group)], tally: plusClosed(final) },
  };
}

export function isFinished(task: Task, tally: Tally): boolean {
  const { expanded, batches = 0, released = 0, visited = 0 } = task;
  return Boolean(expanded) && visited === released && (released === batches || isStopped(task)) && !tally.openBatches;
}

export function taskStatusOf(task: Task, tally: Tally | undefined, finished: boolean): TaskStatus {
  if (task.halt === 'cancelled') return finished ? 'cancelled' : 'cancelling';
  if (task.halt === 'recalled') return finished ? 'recalled' : 'recalling';
  if (!finished) return task.halt ?? (task.schedule ? 'scheduled' : task.startedAt ? 'processing' : 'init');
  if (!tally?.failed && !task.abandoned) return 'success';
  return tally?.succeeded ? 'partial_success' : 'failed';
}

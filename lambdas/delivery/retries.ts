import pMap from 'p-map';
import type { RetryRun } from '../contract/operations.ts';
import { restart } from '../notifications/delivery-state/attempts.ts';
import { handOn } from '../notifications/dispatch.ts';
import type { Row } from '../notifications/notification.ts';
import { changeRow } from '../notifications/store.ts';
import { pageThrough } from '../platform/paging.ts';
import { notFound, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Key, Table } from '../platform/table.ts';
import { DAY, epochSeconds, lapsed } from '../platform/time.ts';
import { type Chore, claimChore, finishChore, RUN_MS, startChore } from '../scheduler/leased-jobs.ts';
import { failuresBetween } from './status.ts';

type Retrying = Needs<'main' | 'inbox' | 'queues'>;

/** A retry of all failures in a time range. It stays due until it is done. Its sort key is its id. */
interface Run extends Chore {
  tenant: string;
  from: number;
  to: number;
  cursor?: string;
  retried: number;
  done?: true;
}

const PAGE = 100;

const runKey = (tenant: string, id: string) => ({ pk: `retry#${tenant}#${id}`, sk: id });
const describe = ({ sk, retried, done }: Run): RetryRun => ({ id: sk, retried, done: Boolean(done) });

/** Stores the run, and does its first page at once. */
export async function startRetry(
  services: Retrying,
  tenant: string,
  id: string,
  { from = 0, to = Infinity }: { from?: number; to?: number },
): Promise<RetryRun> {
  const at = Date.now();
  // What fails again gets a later time, which this end keeps out of the run.
  const run: Run = { ...runKey(tenant, id), tenant, from, to: Math.min(to, at), retried: 0, lane: 'system', at };
  if (await startChore(services, run, { hops: Infinity })) await runRetry(services, run, 0, 0);
  return findRetry(services.main, tenant, id);
}

export async function findRetry(main: Table, tenant: string, id: string): Promise<RetryRun> {
  const run = /^[\w-]{20}$/.test(id) ? await main.get<Run>(runKey(tenant, id)) : undefined;
  if (!run || lapsed(run)) throw notFound('retry');
  return describe(run);
}

export async function runRetry(services: Retrying, key: Key, hops: number, milliseconds = 3 * RUN_MS): Promise<void> {
  const { chore: run } = (await claimChore<Run>(services.main, key)) ?? {};
  if (!run) return;
  const deadline = performance.now() + milliseconds;
  let { cursor, retried } = run;
  do {
    const page = await retryPage(services, run, cursor, hops);
    [cursor, retried] = [page.cursor, retried + page.retried];
  } while (cursor && performance.now() < deadline);
  const next = cursor ? { at: Date.now() } : { done: true as const, ttl: epochSeconds(Date.now() + 30 * DAY) };
  await finishChore(services, run, () => ({ cursor, retried, ...next }), { hops: hops + 1 });
}

/** A row can be restarted only once for each failure, so a page that is repeated does no harm. */
async function retryPage(services: Retrying, run: Run, cursor: string | undefined, hops: number) {
  const { inbox } = services;
  const page = await pageThrough(inbox, failuresBetween(run.tenant, run), { limit: PAGE, cursor });
  const edit = (row: Row) => (row.failedAt ?? Infinity) <= run.to && !lapsed(row) && restart(row);
  const rows = await inbox.getAll<Row>(page.items);
  const writes = await pMap(rows, (row) => changeRow(inbox, row, edit, { by: 'writer' }), { concurrency: 16 });
  await handOn(services, writes, hops + 1);
  return { cursor: page.cursor, retried: writes.filter(Boolean).length };
}

export async function retryRow(services: Retrying, row: Row): Promise<Row> {
  const written = await changeRow(services.inbox, row, restart, { by: 'writer' });
  if (!written)
    throw new Problem('conflict', 'not_failed', 'Only a notification with a final_failed channel can be retried.');
  await handOn(services, [written]);
  return written.row;
}

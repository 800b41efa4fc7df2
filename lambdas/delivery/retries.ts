import pMap from 'p-map';
import type { RetryRun } from '../contract/operations.ts';
import { handOn } from '../inbox/hand-on.ts';
import type { Row } from '../inbox/row.ts';
import { changeRow } from '../inbox/writes.ts';
import { type Due, due, NOT_DUE } from '../platform/due.ts';
import { pageThrough } from '../platform/paging.ts';
import { notFound } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import { DAY, epochSeconds, lapsed, SECOND } from '../platform/time.ts';
import { restart } from './policy.ts';
import { failuresBetween } from './status.ts';

type Retrying = Needs<'main' | 'inbox' | 'queues'>;

/** A retry of all failures in a time range. It stays due until it is done. Its sort key is its id. */
interface Run extends Item, Due {
  tenant: string;
  from: number;
  to: number;
  cursor?: string;
  retried: number;
  done?: true;
}

const PAGE = 100;
/** The sweeper hands a run to the worker each minute, so a large one leaves the senders half their time. */
const TURN_MS = 30 * SECOND;

const runKey = (tenant: string, id: string) => ({ pk: `retry#${tenant}#${id}`, sk: id });
const describe = ({ sk, retried, done }: Run): RetryRun => ({ id: sk, retried, done: Boolean(done) });

/** Stores the run, and does its first page at once. */
export async function startRetry(
  services: Retrying,
  tenant: string,
  id: string,
  { from = 0, to = Infinity }: { from?: number; to?: number },
): Promise<RetryRun> {
  const key = runKey(tenant, id);
  const now = Date.now();
  // What fails again gets a later time, which this end keeps out of the run.
  const run: Run = { ...key, tenant, from, to: Math.min(to, now), retried: 0, ...due('bulk', key, now) };
  const stored = await services.main.replace(undefined, run);
  return stored ? describe(await retryPage(services, stored)) : findRetry(services.main, tenant, id);
}

export async function findRetry(main: Table, tenant: string, id: string): Promise<RetryRun> {
  const run = /^[\w-]{20}$/.test(id) ? await main.get<Run>(runKey(tenant, id)) : undefined;
  if (!run || lapsed(run)) throw notFound('retry');
  return describe(run);
}

export async function continueRetry(services: Retrying, key: Key): Promise<void> {
  const deadline = performance.now() + TURN_MS;
  let run = await services.main.get<Run>(key);
  while (run && !run.done && performance.now() < deadline) run = await retryPage(services, run);
}

/** A row can be restarted only once for each failure, so a page that is repeated does no harm. */
async function retryPage(services: Retrying, run: Run): Promise<Run> {
  const { main, inbox } = services;
  const page = await pageThrough(inbox, failuresBetween(run.tenant, run), { limit: PAGE, cursor: run.cursor });
  const edit = (row: Row) => (row.failedAt ?? Infinity) <= run.to && !lapsed(row) && restart(row);
  const rows = await inbox.getAll<Row>(page.items);
  const writes = await pMap(rows, (row) => changeRow(inbox, row, edit, { by: 'writer' }), { concurrency: 16 });
  await handOn(services, writes);

  const progress = page.cursor
    ? { cursor: page.cursor, ...due('bulk', run, Date.now() + TURN_MS) }
    : { done: true as const, ...NOT_DUE, ttl: epochSeconds(Date.now() + 30 * DAY) };
  const { item = run } = await main.change<Run>(
    run,
    (now) =>
      now && {
        ...now,
        ...(now.cursor === run.cursor && !now.done && progress),
        retried: now.retried + writes.filter(Boolean).length,
      },
    { item: run },
  );
  return item;
}

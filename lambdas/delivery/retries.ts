import pMap from 'p-map';
import type { RetryRun } from '../contract/operations.ts';
import type { Transition } from '../notifications/lifecycle.ts';
import { hasLostSecret, type Notification } from '../notifications/notification.ts';
import type { Writer } from '../notifications/writer.ts';
import { withWriter } from '../notifications/writer.ts';
import { pageThrough } from '../platform/paging.ts';
import { notFound, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { DAY, epochSeconds, lapsed } from '../platform/time.ts';
import { type LeasedJob, startJob } from '../scheduler/leased-jobs.ts';
import { jobRunner, RUN_MS } from '../scheduler/runner.ts';
import { failuresBetween } from './status.ts';

type Retrying = Needs<'main' | 'inbox' | 'queues'>;

/** A retry of all failures in a time range. It stays due until it is done. Its sort key is its id. */
interface RetryJob extends LeasedJob {
  tenant: string;
  from: number;
  to: number;
  cursor?: string;
  retried: number;
  done?: true;
}

const PAGE = 100;
const RETRY: Transition = { type: 'delivery', event: { type: 'retried' } };

const runKey = (tenant: string, id: string) => ({ pk: `retry#${tenant}#${id}`, sk: id });
const describe = ({ sk, retried, done }: RetryJob): RetryRun => ({ id: sk, retried, done: Boolean(done) });

/** Stores the run, and does its first page at once. */
export async function startRetry(
  services: Retrying,
  tenant: string,
  id: string,
  { from = 0, to = Infinity }: { from?: number; to?: number },
): Promise<RetryRun> {
  const at = Date.now();
  // What fails again gets a later time, which this end keeps out of the run.
  const run: RetryJob = { ...runKey(tenant, id), tenant, from, to: Math.min(to, at), retried: 0, lane: 'system', at };
  if (await startJob(services, run, { hops: Infinity })) await runFirstPage(services, run, 0);
  return findRetry(services.main, tenant, id);
}

export async function findRetry(main: Table, tenant: string, id: string): Promise<RetryRun> {
  const run = /^[\w-]{20}$/.test(id) ? await main.get<RetryJob>(runKey(tenant, id)) : undefined;
  if (!run || lapsed(run)) throw notFound('retry');
  return describe(run);
}

const retryingFor = (milliseconds: number) =>
  jobRunner(async (services: Retrying, run: RetryJob, { hops }) => {
    const deadline = performance.now() + milliseconds;
    let { cursor, retried } = run;
    do {
      const page = await retryPage(services, run, cursor, hops);
      [cursor, retried] = [page.cursor, retried + page.retried];
    } while (cursor && performance.now() < deadline);
    const next = cursor ? { at: Date.now() } : { done: true as const, ttl: epochSeconds(Date.now() + 30 * DAY) };
    return { progress: { cursor, retried, ...next } };
  });

export const runRetry = retryingFor(3 * RUN_MS);
const runFirstPage = retryingFor(0);

/** A notification can be restarted only once for each failure, so a page that is repeated does no harm. */
async function retryPage(services: Retrying, run: RetryJob, cursor: string | undefined, hops: number) {
  const { inbox } = services;
  const page = await pageThrough(inbox, failuresBetween(run.tenant, run), { limit: PAGE, cursor });
  const retry = (notification: Notification) =>
    (notification.failedAt ?? Infinity) <= run.to && !lapsed(notification) && RETRY;
  const notifications = await inbox.getAll<Notification>(page.items);
  const retryAll = (writer: Writer) => pMap(notifications, (each) => writer.change(each, retry), { concurrency: 16 });
  const writes = await withWriter(services, retryAll, hops + 1);
  return { cursor: page.cursor, retried: writes.filter(Boolean).length };
}

export async function retryNotification(services: Retrying, notification: Notification): Promise<Notification> {
  const written = await withWriter(services, (writer) => writer.change(notification, RETRY));
  if (!written && notification.failedAt && hasLostSecret(notification))
    throw new Problem('conflict', 'secret_gone', 'Its secret is no longer stored. Send a new message, with a new key.');
  if (!written)
    throw new Problem('conflict', 'not_failed', 'Only a notification with a final_failed channel can be retried.');
  return written;
}

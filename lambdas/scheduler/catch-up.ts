import type { Accepting } from '../intake/accept.ts';
import { release, releaseTime } from '../intake/release.ts';
import { handOn } from '../notifications/dispatch.ts';
import { idOf, type Row } from '../notifications/notification.ts';
import type { Written } from '../notifications/store.ts';
import { queueDueRows } from '../notifications/writer.ts';
import { inLine } from '../platform/bulk-writes.ts';
import type { Job } from '../platform/jobs.ts';
import { log, logError } from '../platform/log.ts';
import type { Key } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import { HORIZON } from './due.ts';

/** Rows released side by side, which share their reads. */
const AT_ONCE = 20;
/** Digests can be slow to render. Those left after this long go through the queue, one to a message. */
const BUDGET_MS = 10 * SECOND;

/**
 * Works through a page of the sweeper's backlog. A row whose release is overdue is released here, which spares it a
 * write and a message. The rest are queued as the sweeper would, and so is one whose release came to nothing.
 */
export async function catchUp(services: Accepting, page: Extract<Job, { job: 'catch-up' }>): Promise<void> {
  if (Date.now() > page.until) return log('page_expired', { clock: page.clock });
  const deadline = performance.now() + BUDGET_MS;
  // A row that has since been paused is due too, but on a clock that must not be swept.
  const stillOnClock = async (keys: Key[]) =>
    (await services.inbox.getAll<Row>(keys)).filter(({ clock }) => clock === page.clock);

  const rows = await stillOnClock(page.rows);
  const isOverdue = (row: Row) => (releaseTime(row) ?? Infinity) <= Date.now();
  const { overdue = [], other = [] } = Object.groupBy(rows, (row) => (isOverdue(row) ? 'overdue' : 'other'));
  const unsettled: Row[] = [];
  while (overdue.length && performance.now() < deadline) {
    unsettled.push(...(await inLine(() => releaseTogether(services, overdue.splice(0, AT_ONCE)))));
  }
  await queueDueRows(services, [...other, ...overdue, ...(await stillOnClock(unsettled))], Date.now() + HORIZON);
}

/** Gives the rows that it does not know to have been written. */
async function releaseTogether(services: Accepting, rows: Row[]): Promise<Row[]> {
  const released = new Map<Row, Written>();
  await Promise.all(
    rows.map((row) =>
      release(services, row, (written) => released.set(row, written)).catch((error) =>
        logError('release_failed', error, { id: idOf(row) }),
      ),
    ),
  );
  await handOn(services, [...released.values()]);
  return rows.filter((row) => !released.has(row));
}

import { bulkWrites } from '../platform/bulk-writes.ts';
import type { Job } from '../platform/jobs.ts';
import { log } from '../platform/log.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import type { Due } from './due.ts';
import { HORIZON } from './due.ts';
/** What to do with the items of a backlog. */
export interface BacklogWork<T> {
  /** Its time has passed, and `release` can move it on. */
  isOverdue(item: T): boolean;
  /** Gives those that it did not move on. */
  release(items: T[]): Promise<T[]>;
  queueDue(items: T[], horizon: number): Promise<void>;
}

/** Items released side by side, which share their reads. */
const AT_ONCE = 20;
/** Digests can be slow to render. Those left after this long go through the queue, one to a message. */
const BUDGET_MS = 10 * SECOND;

/**
 * Works through a page of the sweeper's backlog. An overdue item is released here, which spares it a write and a
 * message. The rest are queued as the sweeper would, and so is one whose release came to nothing.
 */
export async function catchUp<T extends Item & Due>(
  inbox: Table,
  page: Extract<Job, { job: 'catch-up' }>,
  work: BacklogWork<T>,
): Promise<void> {
  if (Date.now() > page.until) return log('page_expired', { clock: page.clock });
  const deadline = performance.now() + BUDGET_MS;
  // An item that has since been paused is due too, but in a partition that must not be swept.
  const stillInShard = async (keys: Key[]) => (await inbox.getAll<T>(keys)).filter(({ clock }) => clock === page.clock);

  const items = await stillInShard(page.rows);
  const { overdue = [], other = [] } = Object.groupBy(items, (item) => (work.isOverdue(item) ? 'overdue' : 'other'));
  const unreleased: T[] = [];
  while (overdue.length && performance.now() < deadline) {
    unreleased.push(...(await bulkWrites(() => work.release(overdue.splice(0, AT_ONCE)))));
  }
  await work.queueDue([...other, ...overdue, ...(await stillInShard(unreleased))], Date.now() + HORIZON);
}

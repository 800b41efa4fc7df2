import { queueDueRows } from '../inbox/due-rows.ts';
import { handOn } from '../inbox/hand-on.ts';
import { idOf, type Row } from '../inbox/row.ts';
import type { Written } from '../inbox/writes.ts';
import { HORIZON } from '../platform/due.ts';
import { logError } from '../platform/log.ts';
import type { Key } from '../platform/table.ts';
import type { Accepting } from './accept.ts';
import { release, releaseTime } from './release.ts';

/** Rows released side by side, which share their reads. */
const AT_ONCE = 20;

/**
 * Works through a page of the sweeper's backlog. A row whose release is overdue is released here, which spares it a
 * write and a message. The rest are queued as the sweeper would, and so is one whose release came to nothing.
 */
export async function catchUp(services: Accepting, { rows: keys, until }: { rows: Key[]; until: number }) {
  // By then the next sweep has listed whatever is left of them.
  if (Date.now() > until) return;
  const rows = await services.inbox.getAll<Row>(keys);
  const overdue = rows.filter((row) => (releaseTime(row) ?? Infinity) <= Date.now());

  const released = new Map<Row, Written>();
  const releaseOne = (row: Row) =>
    release(services, row, (written) => released.set(row, written)).catch((error) =>
      logError('release_failed', error, { id: idOf(row) }),
    );
  for (let start = 0; start < overdue.length; start += AT_ONCE) {
    await Promise.all(overdue.slice(start, start + AT_ONCE).map(releaseOne));
  }
  await handOn(services, [...released.values()]);

  const unsettled = await services.inbox.getAll<Row>(overdue.filter((row) => !released.has(row)));
  await queueDueRows(services, [...rows.filter((row) => !overdue.includes(row)), ...unsettled], Date.now() + HORIZON);
}

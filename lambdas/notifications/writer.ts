import pMap from 'p-map';
import type { Needs } from '../platform/services.ts';
import { isDue } from '../scheduler/due.ts';
import { type HandingOn, handOn } from './dispatch.ts';
import type { Row } from './notification.ts';
import { changeRow } from './store.ts';

/** Queues the steps of those rows that are due by `horizon`, and moves their due time on. */
export async function queueDueRows(services: HandingOn & Needs<'inbox'>, rows: Row[], horizon: number): Promise<void> {
  const move = (row: Row) =>
    changeRow(services.inbox, row, (now) => isDue(now, horizon), { by: 'writer', again: true });
  await handOn(services, await pMap(rows, move, { concurrency: 4 }));
}

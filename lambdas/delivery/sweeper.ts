import pMap from 'p-map';
import { handOn } from '../inbox/hand-on.ts';
import type { Row } from '../inbox/row.ts';
import { changeRow } from '../inbox/writes.ts';
import { dueJob } from '../platform/chores.ts';
import { CLOCKS, type Clock, type Due, HORIZON, lookAgainAt, pausedClock, shardsOf } from '../platform/due.ts';
import { expr } from '../platform/expression.ts';
import { log, logError } from '../platform/log.ts';
import type { Dispatch } from '../platform/queues.ts';
import type { Needs } from '../platform/services.ts';
import type { Item, Key } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import { forgetPause, liftedPauses } from './pauses.ts';

type Sweeping = Needs<'main' | 'inbox' | 'queues'>;

const PAGE = 100;
/** Orders go first and alone. What is left when the time is up is still due for the next run. */
const BUDGET_MS = { transactional: 25 * SECOND, all: 50 * SECOND };

/** Queues everything that falls due before the next run, and moves its due time on. */
export async function sweep(services: Sweeping): Promise<void> {
  const started = performance.now();
  const first = await sweepClock(services, 'transactional', started + BUDGET_MS.transactional);
  const others = CLOCKS.filter((clock) => clock !== 'transactional');
  const deadline = started + BUDGET_MS.all;
  const rest = await Promise.all([
    ...others.map((clock) => sweepClock(services, clock, deadline)),
    sweepResumed(services, deadline),
  ]);
  const counts = [first, rest].flat(2);
  log('swept', { queued: counts.reduce((sum: number, count) => sum + (count ?? 0), 0) });
  if (counts.includes(undefined)) throw new Error('Some shards could not be swept');
}

async function sweepResumed(services: Sweeping, deadline: number): Promise<(number | undefined)[]> {
  const counts: (number | undefined)[] = [];
  for (const pause of await liftedPauses(services.main)) {
    if (performance.now() > deadline) break;
    const found = await sweepClock(services, pausedClock(pause.sk), deadline);
    if (found.every((count) => count === 0)) await forgetPause(services.main, pause);
    counts.push(...found);
  }
  return counts;
}

/** How many items each shard gave, or undefined for one that failed. */
function sweepClock(services: Sweeping, clock: Clock, deadline: number): Promise<(number | undefined)[]> {
  const horizon = Date.now() + HORIZON;
  const sources = [
    { table: services.inbox, queue: queueRows },
    { table: services.main, queue: queueItems },
  ];
  const shards = sources.flatMap((source) => shardsOf(clock).map((partition) => ({ ...source, partition })));
  return Promise.all(
    shards.map(async ({ table, queue, partition }) => {
      let count = 0;
      try {
        for await (const keys of table.pages<Key>({ index: 'due', partition, to: horizon, limit: PAGE })) {
          count += await queue(services, keys, horizon, clock);
          if (performance.now() > deadline) break;
        }
        return count;
      } catch (error) {
        logError('sweep_failed', error, { partition });
        return undefined;
      }
    }),
  );
}

/** The index lags, so each item is read again. */
const isDue = ({ dueAt }: Due, horizon: number) => dueAt !== undefined && dueAt <= horizon;

async function queueRows(services: Sweeping, keys: Key[], horizon: number): Promise<number> {
  const rows = await services.inbox.getAll<Row>(keys);
  const move = (row: Row) =>
    changeRow(services.inbox, row, (now) => isDue(now, horizon), { by: 'writer', again: true });
  const writes = await pMap(rows, move, { concurrency: 4 });
  await handOn(services, writes);
  return writes.filter(Boolean).length;
}

async function queueItems({ main, queues }: Sweeping, keys: Key[], horizon: number, clock: Clock): Promise<number> {
  const items = (await main.getAll<Item & Due>(keys)).filter((item) => isDue(item, horizon));
  const move = async ({ dueAt = 0, sweeps = 0, ...item }: Item & Due): Promise<Dispatch[]> => {
    const set = { dueAt: lookAgainAt(dueAt, sweeps), sweeps: sweeps + 1 };
    if (!(await main.update(item, { set, condition: expr`#dueAt = ${dueAt}` }))) return [];
    return [{ ...dueJob(item, clock === 'marketing' ? clock : 'system'), at: dueAt }];
  };
  const dispatches = (await pMap(items, move, { concurrency: 4 })).flat();
  await queues.send(dispatches);
  return dispatches.length;
}

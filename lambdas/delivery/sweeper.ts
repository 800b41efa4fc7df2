import pMap from 'p-map';
import { queueDueRows } from '../inbox/due-rows.ts';
import type { Row } from '../inbox/row.ts';
import { dueJob } from '../platform/chores.ts';
import {
  CLOCKS,
  type Clock,
  type Due,
  HORIZON,
  isDue,
  laneOf,
  lookAgainAt,
  pausedClock,
  shardsOf,
} from '../platform/due.ts';
import { expr } from '../platform/expression.ts';
import type { Job } from '../platform/jobs.ts';
import { log, logError } from '../platform/log.ts';
import type { Dispatch } from '../platform/queues.ts';
import type { Needs } from '../platform/services.ts';
import { type Item, type Key, keyOf, type Query } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import { forgetPause, liftedPauses } from './pauses.ts';

type Sweeping = Needs<'main' | 'inbox' | 'queues' | 'catchUpPerMinute'>;
type DueQuery = Query & { to: number };

/** What the clocks that are swept together share. */
interface Pass {
  deadline: number;
  /** When a worker should take these many more rows of a backlog, or undefined once this minute is full. */
  book(rows: number): number | undefined;
}

const PAGE = 100;
/** Orders go first and alone. What is left when the time is up is still due for the next run. */
const BUDGET_MS = { transactional: 25 * SECOND, all: 50 * SECOND };
/** A minute's share of a backlog is spread over a little less, so that the next run finds it done. */
const SPREAD = 50 * SECOND;

/** Queues everything that falls due before the next run, and moves its due time on. */
export async function sweep(services: Sweeping): Promise<void> {
  const started = performance.now();
  const first = await sweepClock(services, 'transactional', passUntil(services, started + BUDGET_MS.transactional));
  const others = CLOCKS.filter((clock) => clock !== 'transactional');
  const pass = passUntil(services, started + BUDGET_MS.all);
  const rest = await Promise.all([
    ...others.map((clock) => sweepClock(services, clock, pass)),
    sweepResumed(services, pass),
  ]);
  const counts = [first, rest].flat(2);
  log('swept', { queued: counts.reduce((sum: number, count) => sum + (count ?? 0), 0) });
  if (counts.includes(undefined)) throw new Error('Some shards could not be swept');
}

function passUntil({ catchUpPerMinute }: Sweeping, deadline: number): Pass {
  let start: number | undefined;
  let booked = 0;
  return {
    deadline,
    book(rows) {
      start ??= Date.now();
      const share = booked / catchUpPerMinute;
      booked += rows;
      return share < 1 ? start + share * SPREAD : undefined;
    },
  };
}

async function sweepResumed(services: Sweeping, pass: Pass): Promise<(number | undefined)[]> {
  const counts: (number | undefined)[] = [];
  for (const pause of await liftedPauses(services.main)) {
    if (performance.now() > pass.deadline) break;
    const found = await sweepClock(services, pausedClock(pause.sk), pass);
    if (found.every((count) => count === 0)) await forgetPause(services.main, pause);
    counts.push(...found);
  }
  return counts;
}

/** How many items each shard gave, or undefined for one that failed. */
function sweepClock(services: Sweeping, clock: Clock, pass: Pass): Promise<(number | undefined)[]> {
  const horizon = Date.now() + HORIZON;
  const shards = [sweepRows, sweepItems].flatMap((sweepShard) =>
    shardsOf(clock).map((partition) => {
      const due = { index: 'due', partition, to: horizon, limit: PAGE } as const;
      return sweepShard(services, due, clock, pass).catch((error) => {
        logError('sweep_failed', error, { partition });
        return undefined;
      });
    }),
  );
  return Promise.all(shards);
}

/**
 * One function could not write to a million rows, so it queues one page of a shard and passes any more to the workers.
 * Its own page is the latest, so that a backlog does not hold up what falls due after it.
 */
async function sweepRows(services: Sweeping, due: DueQuery, clock: Clock, pass: Pass): Promise<number> {
  const { inbox, queues } = services;
  const { items: latest, next: more } = await inbox.query<Key>({ ...due, descending: true });
  let count = await queueDueRows(services, await inbox.getAll<Row>(latest.toReversed()), due.to);
  for await (const keys of more ? inbox.pages<Key>(due) : []) {
    const at = pass.book(keys.length);
    if (at === undefined || performance.now() > pass.deadline) break;
    const job: Job = { job: 'catch-up', rows: keys.map(keyOf), until: Math.round(at + HORIZON) };
    await queues.send([{ queue: `${laneOf(clock)}-work`, job, group: '*:catch-up', at }]);
    count += keys.length;
  }
  return count;
}

async function sweepItems(services: Sweeping, due: DueQuery, clock: Clock, { deadline }: Pass): Promise<number> {
  let count = 0;
  for await (const keys of services.main.pages<Key>(due)) {
    count += await queueItems(services, keys, due.to, clock);
    if (performance.now() > deadline) break;
  }
  return count;
}

async function queueItems({ main, queues }: Sweeping, keys: Key[], horizon: number, clock: Clock): Promise<number> {
  const items = (await main.getAll<Item & Due>(keys)).filter((item) => isDue(item, horizon));
  const move = async ({ dueAt = 0, sweeps = 0, ...item }: Item & Due): Promise<Dispatch[]> => {
    const set = { dueAt: lookAgainAt(dueAt, sweeps), sweeps: sweeps + 1 };
    if (!(await main.update(item, { set, condition: expr`#dueAt = ${dueAt}` }))) return [];
    return [{ ...dueJob(item, laneOf(clock)), at: dueAt }];
  };
  const dispatches = (await pMap(items, move, { concurrency: 4 })).flat();
  await queues.send(dispatches);
  return dispatches.length;
}

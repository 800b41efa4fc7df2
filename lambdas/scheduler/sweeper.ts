import pMap from 'p-map';
import { LANES, type Lane } from '../contract/vocabulary.ts';
import { expr } from '../platform/expression.ts';
import type { Job } from '../platform/jobs.ts';
import { log, logError } from '../platform/log.ts';
import type { QueueMessage } from '../platform/queues.ts';
import type { Needs } from '../platform/services.ts';
import { type Item, type Key, keyOf, nameOf, type Query } from '../platform/table.ts';
import { MINUTE, SECOND } from '../platform/time.ts';
import {
  type Due,
  HORIZON,
  isDue,
  laneOf,
  lookAgainAt,
  PARTITIONS,
  pausedPartition,
  type SchedulePartition,
  shardsOf,
} from './due.ts';
import { runMessage } from './leased-jobs.ts';
import { forgetPause, liftedPauses } from './pauses.ts';

type Sweeping = Needs<'main' | 'inbox' | 'queues' | 'catchUpPerMinute'>;
type Shard = Query & { to: number };

/** Queues the steps of those items of the inbox table that are due by `horizon`, and moves their due time on. */
type QueueDue = (keys: Key[], horizon: number) => Promise<void>;

/** One run of the sweeper. */
interface Sweep extends Sweeping {
  queueDue: QueueDue;
  deadline: number;
  /** How many notifications of a backlog each lane's workers have been given, and from when. */
  booked: Record<Lane, { count: number; from?: number }>;
}

const PAGE = 100;
/** The notifications of each shard that the sweeper queues itself. */
const OWN_SHARE = 25;
/** Orders go first and alone. What is left when the time is up is still due for the next run. */
const BUDGET_MS = { transactional: 25 * SECOND, all: 50 * SECOND };
/** A minute's share of a backlog is spread over a little less, so that the next run finds it done. */
const SPREAD = 50 * SECOND;
/** Each run lists again what is left, so workers that are behind drop old pages and do not fall further behind. */
const PAGE_LIFETIME = 5 * MINUTE;

/** Sees to everything that falls due before the next run: it queues the latest itself, and passes a backlog on. */
export async function sweep(services: Sweeping, queueDue: QueueDue): Promise<void> {
  const started = performance.now();
  const booked = Object.fromEntries(LANES.map((lane) => [lane, { count: 0 }])) as Sweep['booked'];
  const until = (budget: number): Sweep => ({ ...services, queueDue, booked, deadline: started + budget });
  const first = await sweepPartition(until(BUDGET_MS.transactional), 'transactional');
  const rest = await Promise.all([
    ...PARTITIONS.filter((each) => each !== 'transactional').map((each) => sweepPartition(until(BUDGET_MS.all), each)),
    sweepResumed(until(BUDGET_MS.all)),
  ]);
  const counts = [first, rest].flat(2);
  log('swept', { due: counts.reduce((sum: number, count) => sum + (count ?? 0), 0) });
  if (counts.includes(undefined)) throw new Error('Some shards could not be swept');
}

async function sweepResumed(run: Sweep): Promise<(number | undefined)[]> {
  const counts: (number | undefined)[] = [];
  for (const pause of await liftedPauses(run.main)) {
    if (performance.now() > run.deadline) break;
    const found = await sweepPartition(run, pausedPartition(pause.sk));
    if (found.every((count) => count === 0)) await forgetPause(run.main, pause);
    counts.push(...found);
  }
  return counts;
}

/** How many entries of the index each shard gave, or undefined for one that failed. */
function sweepPartition(run: Sweep, schedule: SchedulePartition): Promise<(number | undefined)[]> {
  const to = Date.now() + HORIZON;
  const each = (partitions: string[], sweepShard: typeof sweepNotifications) =>
    partitions.map((partition) =>
      sweepShard(run, { index: 'due', partition, to, limit: PAGE }, laneOf(schedule)).catch((error) => {
        logError('sweep_failed', error, { partition });
        return undefined;
      }),
    );
  const { inbox, main } = shardsOf(schedule);
  return Promise.all([...each(inbox, sweepNotifications), ...each(main, sweepItems)]);
}

/**
 * One function could not write to a million notifications, so it queues the latest few and passes any more to the
 * workers. It takes those from both ends in turn: a backlog neither starves nor holds up what falls due after it.
 */
async function sweepNotifications(run: Sweep, shard: Shard, lane: Lane): Promise<number> {
  const { inbox, queues } = run;
  const { items: latest, next } = await inbox.query<Key>({ ...shard, descending: true, limit: OWN_SHARE });
  await run.queueDue(latest.toReversed(), shard.to);
  if (!next) return latest.length;

  const listed = new Set(latest.map(nameOf));
  const [newest, oldest] = [inbox.pages<Key>({ ...shard, descending: true, after: next }), inbox.pages<Key>(shard)];
  for (let turn = 0; performance.now() < run.deadline; turn++) {
    const page = await (turn % 2 ? oldest : newest).next();
    const notifications = page.done ? [] : page.value.map(keyOf).filter((key) => !listed.has(nameOf(key)));
    const at = notifications.length ? book(run, lane, notifications.length) : undefined;
    if (at === undefined) break;
    const job: Job = { job: 'catch-up', clock: shard.partition, rows: notifications, until: at + PAGE_LIFETIME };
    await queues.send([{ queue: `${lane}-work`, job, group: '*:catch-up', at }]);
    for (const key of notifications) listed.add(nameOf(key));
  }
  return listed.size;
}

/**
 * When a worker should take so many more notifications of its lane's backlog, or undefined once this minute is full.
 */
function book({ booked, catchUpPerMinute }: Sweep, lane: Lane, count: number): number | undefined {
  const { count: before, from = Date.now() } = booked[lane];
  if (before >= catchUpPerMinute) return undefined;
  booked[lane] = { count: before + count, from };
  return Math.round(from + (before / catchUpPerMinute) * SPREAD);
}

async function sweepItems({ main, queues, deadline }: Sweep, shard: Shard, lane: Lane): Promise<number> {
  const move = async ({ dueAt = 0, sweeps = 0, ...item }: Item & Due): Promise<QueueMessage[]> => {
    const set = { dueAt: lookAgainAt(dueAt, sweeps), sweeps: sweeps + 1 };
    if (!(await main.update(item, { set, condition: expr`#dueAt = ${dueAt}` }))) return [];
    return [{ ...runMessage(item, lane), at: dueAt }];
  };
  let count = 0;
  for await (const keys of main.pages<Key>(shard)) {
    const items = (await main.getAll<Item & Due>(keys)).filter((item) => isDue(item, shard.to));
    await queues.send((await pMap(items, move, { concurrency: 8 })).flat());
    count += keys.length;
    if (performance.now() > deadline) break;
  }
  return count;
}

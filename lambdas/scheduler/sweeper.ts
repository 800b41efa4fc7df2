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
import { forgetPause, LONGEST_REST, noteRenewed, pausesToSweep } from './pauses.ts';

type Sweeping = Needs<'main' | 'inbox' | 'queues' | 'catchUpPerMinute'>;
type Shard = Query & { to: number };

/** Queues the steps of those items of the inbox table that are due by `horizon`, and moves their due time on. */
type QueueDue = (keys: Key[], horizon: number) => Promise<void>;

/** One run of the sweeper. */
interface Sweep extends Sweeping {
  queueDue: QueueDue;
  deadline: number;
  /** `due` counts the entries of the index that it has seen to. */
  totals: { due: number; failedShards: number };
}

type DueEntry = Key & Due;

/** What a shard holds beyond the sweeper's own share, to be read from both ends until they meet. */
interface ShardBacklog {
  clock: string;
  oldest: AsyncGenerator<DueEntry[]>;
  newest: AsyncGenerator<DueEntry[]>;
  listed: Set<string>;
}

interface BacklogPage {
  backlog: ShardBacklog;
  entries: DueEntry[];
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
  const totals = { due: 0, failedShards: 0 };
  const until = (budget: number): Sweep => ({ ...services, queueDue, totals, deadline: started + budget });
  await sweepLane(until(BUDGET_MS.transactional), 'transactional');
  await Promise.all(
    LANES.filter((lane) => lane !== 'transactional').map((lane) => sweepLane(until(BUDGET_MS.all), lane)),
  );
  log('swept', { due: totals.due });
  if (totals.failedShards) throw new Error('Some shards could not be swept');
}

/** A lane's partitions share its pace, so their backlogs are passed on together. */
async function sweepLane(run: Sweep, lane: Lane): Promise<void> {
  const partitions = PARTITIONS.filter((each) => laneOf(each) === lane);
  const notifications = async () => {
    const found = await Promise.all(partitions.map((each) => queueLatest(run, each)));
    const paused = lane === 'marketing' ? await queuePaused(run) : [];
    await passOn(run, lane, [...found.flatMap(({ backlogs }) => backlogs), ...paused]);
  };
  const items = partitions
    .flatMap((each) => shardsOf(each).main)
    .map((clock) => sweepItems(run, dueIn(clock), lane).catch(noteFailure(run, clock)));
  await Promise.all([notifications().catch(noteFailure(run, lane)), ...items]);
}

const dueIn = (partition: string, to = Date.now() + HORIZON): Shard => ({ index: 'due', partition, to, limit: PAGE });

/** One shard's failure leaves the others to be swept, and fails the run at its end. */
const noteFailure = (run: Sweep, partition: string) => (error: unknown) => {
  logError('sweep_failed', error, { partition });
  run.totals.failedShards++;
  return undefined;
};

/** Queues all of a pause that has been lifted. Of one that has not, it queues what must renew its retention. */
async function queuePaused(run: Sweep): Promise<ShardBacklog[]> {
  const all: ShardBacklog[] = [];
  for (const pause of (await pausesToSweep(run.main).catch(noteFailure(run, 'pauses'))) ?? []) {
    if (performance.now() > run.deadline) break;
    const to = pause.isLifted ? undefined : Date.now() - LONGEST_REST;
    const { backlogs, isEmpty } = await queueLatest(run, pausedPartition(pause.sk), to);
    if (isEmpty) await (pause.isLifted ? forgetPause : noteRenewed)(run.main, pause).catch(noteFailure(run, 'pauses'));
    all.push(...backlogs);
  }
  return all;
}

/** One function could not write to a million notifications, so it queues only the latest few of each shard. */
async function queueLatest(run: Sweep, partition: SchedulePartition, to?: number) {
  const { inbox } = run;
  const backlogs: ShardBacklog[] = [];
  async function queueShard(clock: string): Promise<number> {
    const shard = dueIn(clock, to);
    const { items: latest, next } = await inbox.query<Key>({ ...shard, descending: true, limit: OWN_SHARE });
    await run.queueDue(latest.toReversed(), shard.to);
    run.totals.due += latest.length;
    if (next) {
      const newest = inbox.pages<DueEntry>({ ...shard, descending: true, after: next });
      backlogs.push({ clock, oldest: inbox.pages<DueEntry>(shard), newest, listed: new Set(latest.map(nameOf)) });
    }
    return latest.length;
  }
  const counts = await Promise.all(
    shardsOf(partition).inbox.map((clock) => queueShard(clock).catch(noteFailure(run, clock))),
  );
  return { backlogs, isEmpty: counts.every((count) => count === 0) };
}

/** Gives a lane's workers one minute's share of its backlog. */
async function passOn(run: Sweep, lane: Lane, backlogs: ShardBacklog[]): Promise<void> {
  const from = Date.now();
  const open = new Set(backlogs);
  let count = 0;
  do {
    const messages: QueueMessage[] = [];
    for (const { backlog, entries } of await nextPages(run, [...open])) {
      if (count >= run.catchUpPerMinute) break;
      const rows = entries.map(keyOf).filter((key) => !backlog.listed.has(nameOf(key)));
      if (!rows.length) {
        open.delete(backlog);
        continue;
      }
      const at = Math.round(from + (count / run.catchUpPerMinute) * SPREAD);
      const job: Job = { job: 'catch-up', clock: backlog.clock, rows, until: at + PAGE_LIFETIME };
      messages.push({ queue: `${lane}-work`, job, group: '*:catch-up', at });
      for (const key of rows) backlog.listed.add(nameOf(key));
      count += rows.length;
      run.totals.due += rows.length;
    }
    await run.queues.send(messages).catch(noteFailure(run, lane));
  } while (open.size && count < run.catchUpPerMinute && performance.now() < run.deadline);
}

/**
 * A page from each end of each shard: the oldest of them all, the newest of them all, and so on inwards. However few
 * of them the pace admits, a backlog neither starves nor holds up what falls due after it.
 */
async function nextPages(run: Sweep, backlogs: ShardBacklog[]): Promise<BacklogPage[]> {
  const headOf = ({ entries }: BacklogPage) => entries[0]?.dueAt ?? 0;
  async function read(end: 'oldest' | 'newest'): Promise<BacklogPage[]> {
    const pages = backlogs.map(async (backlog) => {
      const page = await backlog[end].next().catch(noteFailure(run, backlog.clock));
      return { backlog, entries: page?.value ?? [] };
    });
    return (await Promise.all(pages)).sort((a, b) => headOf(a) - headOf(b));
  }
  const [oldest, newest] = await Promise.all([read('oldest'), read('newest')]);
  return oldest.flatMap((page) => [page, ...newest.splice(-1)]);
}

async function sweepItems({ main, queues, deadline, totals }: Sweep, shard: Shard, lane: Lane): Promise<void> {
  const move = async ({ dueAt = 0, sweeps = 0, ...item }: Item & Due): Promise<QueueMessage[]> => {
    const set = { dueAt: lookAgainAt(dueAt, sweeps), sweeps: sweeps + 1 };
    if (!(await main.update(item, { set, condition: expr`#dueAt = ${dueAt}` }))) return [];
    return [{ ...runMessage(item, lane), at: dueAt }];
  };
  for await (const keys of main.pages<Key>(shard)) {
    const items = (await main.getAll<Item & Due>(keys)).filter((item) => isDue(item, shard.to));
    await queues.send((await pMap(items, move, { concurrency: 8 })).flat());
    totals.due += keys.length;
    if (performance.now() > deadline) break;
  }
}

import { type Counts, MAX_BUCKETS, type Stats, type StatsQuery } from '../contract/operations.ts';
import { OUTSIDE_CHANNELS } from '../contract/vocabulary.ts';
import type { Tenant } from '../directory/tenants.ts';
import { type Counter, counterPartitions, type HourlyCounters } from '../notifications/counters.ts';
import { nextLocalTime } from '../platform/local-time.ts';
import { invalid } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { DAY, HOUR, iso, sortable } from '../platform/time.ts';

const LENGTHS = { hour: HOUR, day: DAY };
const DEFAULT_BUCKETS = { hour: 24, day: 30 };

export async function readStats(main: Table, tenant: Tenant, query: StatsQuery): Promise<Stats> {
  const { by, to = Date.now(), timezone = tenant.timezone ?? 'UTC' } = query;
  const { from = to - (DEFAULT_BUCKETS[by] - 1) * LENGTHS[by] } = query;
  if (from > to) throw invalid('to: must not be earlier than from');
  if (from < Date.UTC(2000, 0) || to > Date.UTC(2200, 0))
    throw invalid('from and to: must lie in the years 2000 to 2199');
  if (to - from > MAX_BUCKETS[by] * LENGTHS[by])
    throw invalid(`from: must be at most ${MAX_BUCKETS[by]} ${by}s before to`);

  const next = (after: number) =>
    by === 'hour' ? (Math.floor(after / HOUR) + 1) * HOUR : nextLocalTime('00:00', timezone, after);
  // A day can be 25 hours long, so the search for the first bucket starts well before it.
  let [start, end] = [0, await next(from - 2 * LENGTHS[by])];
  const starts: number[] = [];
  while (end <= to) {
    [start, end] = [end, await next(end)];
    if (end > from) starts.push(start);
  }

  const range = { from: sortable(starts[0] ?? from), to: sortable(end - 1) };
  const shards = counterPartitions(tenant.id).map((partition) =>
    main.queryAll<HourlyCounters>({ partition, ...range }),
  );
  const tallies = (await Promise.all(shards)).flat();
  const grouped = Map.groupBy(tallies, ({ hour }) => starts.findLast((at) => at <= hour));
  return {
    by,
    totals: sumOf(tallies),
    buckets: starts.map((at) => ({ at: iso(at), channels: sumOf(grouped.get(at) ?? []) })),
  };
}

function sumOf(tallies: HourlyCounters[]): Stats['totals'] {
  const sum = (counter: Counter) => tallies.reduce((total, each) => total + (each[counter] ?? 0), 0);
  const entries = OUTSIDE_CHANNELS.map((channel): [string, Counts] => [
    channel,
    { sent: sum(`${channel}_sent`), delivered: sum(`${channel}_delivered`), failed: sum(`${channel}_failed`) },
  ]);
  return Object.fromEntries(entries) as Stats['totals'];
}

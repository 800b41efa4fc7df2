import { randomInt } from 'node:crypto';
import pMap from 'p-map';
import type { Counts } from '../contract/operations.ts';
import { ALL_TENANTS, type OutsideChannel } from '../contract/vocabulary.ts';
import { attribute, type Expression, expr } from '../platform/expression.ts';
import { randomId, shards } from '../platform/ids.ts';
import { logError } from '../platform/log.ts';
import { measure } from '../platform/metrics.ts';
import type { Item, Table } from '../platform/table.ts';
import { DAY, epochSeconds, HOUR, sortable } from '../platform/time.ts';

export type Counter = `${OutsideChannel}_${keyof Counts}`;
/** One shard of an owner's counters for one hour. */
export type HourlyCounters = Item & Partial<Record<Counter, number>> & { hour: number };

const SHARDS = 8;
const KEPT = 400 * DAY;
const METRIC_OF = { sent: 'Sent', delivered: 'Delivered', failed: 'Failed' } as const;

export const counterPartitions = (owner: string) => shards(SHARDS).map((shard) => `stats#${owner}#${shard}`);

/** An instance keeps to one shard: load spreads as instances multiply, and a quiet hour stays one item. */
const ownShard = randomInt(SHARDS);
const pending = new Map<string, Map<Counter, number>>();

/** Counts in memory, until `flushCounters`. */
export function count(tenant: string, channel: OutsideChannel, what: keyof Counts): void {
  measure(METRIC_OF[what], 1, channel);
  for (const owner of [tenant, ALL_TENANTS]) {
    const counters = pending.get(owner) ?? new Map<Counter, number>();
    pending.set(owner, counters.set(`${channel}_${what}`, (counters.get(`${channel}_${what}`) ?? 0) + 1));
  }
}

/** One write for each tenant seen and one for all. A lost count is not worth repeating a send, so this never fails. */
export async function flushCounters(main: () => Promise<Table>): Promise<void> {
  const owners = [...pending];
  pending.clear();
  const hour = Math.floor(Date.now() / HOUR) * HOUR;
  const write = async ([owner, counters]: (typeof owners)[number]) => {
    const additions = [...counters].map(([name, count]) => expr`${attribute(name)} ${count}`);
    const rev = randomId(6);
    return (await main()).update(
      { pk: `stats#${owner}#${ownShard}`, sk: sortable(hour) },
      {
        set: { hour, rev, ttl: epochSeconds(hour + KEPT) },
        more: expr`ADD ${additions.reduce((list: Expression, next) => expr`${list}, ${next}`)}`,
        // The SDK repeats a write whose answer was lost.
        condition: expr`attribute_not_exists(#rev) OR #rev <> ${rev}`,
      },
    );
  };
  await pMap(owners, (each) => write(each).catch((error) => logError('tally_lost', error, { tenant: each[0] })), {
    concurrency: 16,
  });
}

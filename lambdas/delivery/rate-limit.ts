import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import type { RateLimitSlot } from '../notifications/notification.ts';
import { expr } from '../platform/expression.ts';
import type { Item, Table } from '../platform/table.ts';
import { epochSeconds, HOUR, MINUTE, SECOND } from '../platform/time.ts';

export interface Rate {
  name: string;
  perMinute: number;
  /** The part of each window that this caller may fill. */
  share?: number;
  /** Those who wait are lined up by this, so that one tenant's backlog is not in front of another's message. */
  line?: string;
  /** How far ahead a slot may be booked. */
  ahead?: number;
}

/** The permits that this instance has taken from one window and not yet used. */
interface Pool {
  left: number;
  block: number;
  full: boolean;
  oneAtATime: LimitFunction;
}

interface Frontier extends Item {
  window: number;
}

const AHEAD = 15 * MINUTE;
const pools = new LRUCache<string, Pool>({ max: 5000 });

/**
 * Takes a permit under a limit that all instances share, or else says when to ask again. Time is cut into
 * windows, each with a counter of its own, from which instances take permits in growing blocks, so no key is hot.
 *
 * Those who must wait are spread over the coming windows, so that a backlog waits once instead of asking again
 * and again. That booking is no permit: a caller that comes back late still finds the limit kept and the rate used.
 */
export async function acquire(main: Table, rate: Rate): Promise<RateLimitSlot | undefined> {
  const { name, perMinute, share = 1, line = '', ahead = AHEAD } = rate;
  const now = Date.now();
  const length = perMinute < 600 ? MINUTE : 5 * SECOND;
  const capacity = Math.max(1, Math.floor(((perMinute * length) / MINUTE) * share));
  const current = now - (now % length);
  if (await takePermit(main, name, current, capacity)) return undefined;

  const bookings = `${name}#${line}#${length}#${capacity}`;
  const key = { pk: `rate#${bookings}`, sk: 'frontier' };
  const frontier = ahead ? ((await main.get<Frontier>(key))?.window ?? 0) : 0;
  const first = Math.max(current + length, frontier);
  for (let window = first; window <= now + ahead; window += length) {
    if (!(await takePermit(main, bookings, window, capacity))) continue;
    if (window > first) await main.put<Frontier>({ ...key, window, ttl: epochSeconds(window + HOUR) });
    return { limit: name, at: window };
  }
  return { limit: name, at: Math.round(current + length + ahead * Math.random()) };
}

function takePermit(main: Table, name: string, window: number, capacity: number): Promise<boolean> {
  const id = `${name}#${window}#${capacity}`;
  const pool = pools.get(id) ?? { left: 0, block: 1, full: false, oneAtATime: pLimit(1) };
  pools.set(id, pool);
  return pool.oneAtATime(async () => {
    while (!pool.left && !pool.full) {
      const taken = await main.update(
        { pk: `rate#${name}#${window}`, sk: 'used' },
        {
          set: { ttl: epochSeconds(window + HOUR) },
          more: expr`ADD #used ${pool.block}`,
          condition: expr`attribute_not_exists(#used) OR #used <= ${capacity - pool.block}`,
        },
      );
      if (taken) Object.assign(pool, { left: pool.block, block: Math.min(2 * pool.block, Math.ceil(capacity / 10)) });
      else Object.assign(pool, { full: pool.block === 1, block: 1 });
    }
    if (!pool.left) return false;
    pool.left--;
    return true;
  });
}

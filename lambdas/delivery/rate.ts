import { LRUCache } from 'lru-cache';
import type { Turn } from '../inbox/row.ts';
import { expr } from '../platform/expression.ts';
import type { Item, Table } from '../platform/table.ts';
import { epochSeconds, HOUR, MINUTE, SECOND } from '../platform/time.ts';

export interface Rate {
  name: string;
  perMinute: number;
  /** The part of each window that this caller may fill. */
  share?: number;
  /** How far ahead a turn may be booked. */
  ahead?: number;
}

/** The permits that this instance has taken from one window and not yet used. */
interface Pool {
  left: number;
  block: number;
  full: boolean;
  queue: Promise<unknown>;
}

interface Frontier extends Item {
  window: number;
}

const AHEAD = 15 * MINUTE;
const pools = new LRUCache<string, Pool>({ max: 5000 });

/**
 * A place under a limit that all instances share. Time is cut into windows, each with a counter of its own,
 * from which instances take permits in growing blocks, so no key is hot. When this window is full the turn
 * is booked in the first one with room: a backlog then waits once instead of asking again and again.
 */
export async function takeTurn(main: Table, rate: Rate, held?: Turn): Promise<Turn> {
  const { name, perMinute, share = 1, ahead = AHEAD } = rate;
  const now = Date.now();
  if (held?.limit === name && held.until > now) return held;

  const length = perMinute < 600 ? MINUTE : 5 * SECOND;
  const capacity = Math.max(1, Math.floor(((perMinute * length) / MINUTE) * share));
  const current = now - (now % length);
  const turn = (window: number) => ({ limit: name, at: window, until: window + length });
  if (await takePermit(main, name, current, capacity)) return turn(current);

  const key = { pk: `rate#${name}`, sk: `frontier#${length}#${capacity}` };
  const frontier = ahead ? ((await main.get<Frontier>(key))?.window ?? 0) : 0;
  const first = Math.max(current + length, frontier);
  for (let window = first; window <= now + ahead; window += length) {
    if (!(await takePermit(main, name, window, capacity))) continue;
    if (window > first) await main.put<Frontier>({ ...key, window, ttl: epochSeconds(window + HOUR) });
    return turn(window);
  }
  return { limit: name, at: current + length + ahead * Math.random(), until: 0 };
}

function takePermit(main: Table, name: string, window: number, capacity: number): Promise<boolean> {
  const id = `${name}#${window}#${capacity}`;
  const pool = pools.get(id) ?? { left: 0, block: 1, full: false, queue: Promise.resolve() };
  pools.set(id, pool);
  const take = async () => {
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
  };
  const result = pool.queue.then(take);
  pool.queue = result.catch(() => undefined);
  return result;
}

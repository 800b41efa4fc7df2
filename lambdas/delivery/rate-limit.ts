import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import type { RateLimitSlot } from '../notifications/notification.ts';
import { expr } from '../platform/expression.ts';
import type { Item, Table } from '../platform/table.ts';
import { epochSeconds, HOUR, MINUTE, SECOND } from '../platform/time.ts';

export interface Rate {
  name: string;
  perMinute: number;
  /** Hands the permits out second by second, as providers count them. */
  spread?: boolean;
  /** The part of the rate that this caller may use. */
  share?: number;
  /** Those who wait are lined up by this, so that one tenant's backlog is not in front of another's message. */
  line?: string;
  /** How far ahead a slot may be booked. */
  ahead?: number;
  /** Called if the permit is one of a later window, which is waited for in place. */
  onWait?(): void;
}

/** The permits that this instance has taken from one window and not yet used. */
interface Pool {
  left: number;
  used: number;
  block: number;
  full: boolean;
  oneAtATime: LimitFunction;
}

interface Frontier extends Item {
  window: number;
}

/** The permits that are counted together. */
export interface PermitWindow {
  start: number;
  capacity: number;
}

const AHEAD = 15 * MINUTE;
/** A queue's delays are whole seconds and inexact, so a permit that is this close is waited for in place. */
const WAIT_IN_PLACE = SECOND;
const pools = new LRUCache<string, Pool>({ max: 5000 });

/** Cuts each minute into equal windows, which are numbered from the epoch, and deals the minute's permits out to them. */
function windowsOf({ perMinute, spread, share = 1 }: Rate) {
  const count = spread ? Math.min(60, perMinute) : perMinute < 600 ? 1 : 12;
  const allowed = Math.max(1, Math.floor(perMinute * share));
  const dealt = (windows: number) => Math.ceil((Math.floor((windows * perMinute) / count) * allowed) / perMinute);
  return {
    numberAt: (time: number) => Math.floor((time * count) / MINUTE),
    windowNumbered: (number: number): PermitWindow => ({
      start: Math.ceil((number * MINUTE) / count),
      capacity: dealt((number % count) + 1) - dealt(number % count),
    }),
  };
}

/**
 * Takes a permit under a limit that all instances share, or else says when to ask again. Time is cut into
 * windows, each with a counter of its own, from which instances take permits in growing blocks, so no key is hot.
 *
 * Those who must wait are spread over the coming windows, so that a backlog waits once instead of asking again
 * and again. That booking is no permit: a caller that comes back late still finds the limit kept and the rate used.
 */
export async function acquire(main: Table, rate: Rate): Promise<RateLimitSlot | undefined> {
  const { name, perMinute, spread, share = 1, line = '', ahead = AHEAD } = rate;
  const now = Date.now();
  const { numberAt, windowNumbered } = windowsOf(rate);
  const next = numberAt(spread ? now + WAIT_IN_PLACE : now) + 1;
  for (let number = numberAt(now); number < next; number++) {
    const window = windowNumbered(number);
    if (!(await takePermit(main, name, window, windowNumbered(number - 1)))) continue;
    if (window.start > now) rate.onWait?.();
    if (window.start > Date.now()) await sleep(window.start - Date.now());
    return undefined;
  }

  const bookings = `${name}#${line}#${perMinute}#${share}`;
  const key = { pk: `rate#${bookings}`, sk: 'frontier' };
  const frontier = ahead ? ((await main.get<Frontier>(key))?.window ?? 0) : 0;
  const first = Math.max(next, numberAt(frontier));
  for (let number = first; number <= numberAt(now + ahead); number++) {
    const window = windowNumbered(number);
    if (!(await takePermit(main, bookings, window))) continue;
    const { start } = window;
    if (number > first) await main.put<Frontier>({ ...key, window: start, ttl: epochSeconds(start + HOUR) });
    return { limit: name, at: start };
  }
  return { limit: name, at: Math.round(windowNumbered(next).start + ahead * Math.random()) };
}

/**
 * Takes more permits for a call that has its first, from the coming windows if need be, so that later callers wait for
 * them. Asking for all at once could never succeed where a window holds fewer.
 */
export async function charge(main: Table, rate: Rate, permits: number): Promise<void> {
  const { numberAt, windowNumbered } = windowsOf(rate);
  const last = numberAt(Date.now() + AHEAD);
  for (let number = numberAt(Date.now()), left = permits; left && number <= last; ) {
    if (await takePermit(main, rate.name, windowNumbered(number))) left--;
    else number++;
  }
}

const poolId = (name: string, { start, capacity }: PermitWindow) => `${name}#${start}#${capacity}`;

/** An instance that was busy in the window `before` starts with a larger block, so short windows cost no more writes. */
export function takePermit(main: Table, name: string, window: PermitWindow, before?: PermitWindow): Promise<boolean> {
  const { start, capacity } = window;
  const largest = Math.ceil(capacity / 10);
  const expected = (before && pools.get(poolId(name, before))?.used) ?? 0;
  const block = Math.max(1, Math.min(largest, Math.floor(expected / 2)));
  const id = poolId(name, window);
  const pool = pools.get(id) ?? { left: 0, used: 0, block, full: capacity < 1, oneAtATime: pLimit(1) };
  pools.set(id, pool);
  return pool.oneAtATime(async () => {
    while (!pool.left && !pool.full) {
      const taken = await main.update(
        { pk: `rate#${name}#${start}`, sk: 'used' },
        {
          set: { ttl: epochSeconds(start + HOUR) },
          more: expr`ADD #used ${pool.block}`,
          condition: expr`attribute_not_exists(#used) OR #used <= ${capacity - pool.block}`,
        },
      );
      if (taken) Object.assign(pool, { left: pool.block, block: Math.min(2 * pool.block, largest) });
      else Object.assign(pool, { full: pool.block === 1, block: 1 });
    }
    if (!pool.left) return false;
    pool.left--;
    pool.used++;
    return true;
  });
}

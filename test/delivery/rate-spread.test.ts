import * as fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { acquire } from '../../lambdas/delivery/rate-limit.ts';
import { counters } from './counters.ts';

vi.mock('node:timers/promises', () => ({ setTimeout: (ms) => new Promise((wake) => setTimeout(wake, ms)) }));
afterEach(() => void vi.useRealTimers());

const START = Date.UTC(2027, 0, 1);
let names = 0;
const rateOf = (perMinute, more = {}) => ({ name: `rate${++names}`, perMinute, spread: true, ...more });

/** Each caller comes back as a queue would bring it: after whole seconds, and then `lateness`. Gives the send times. */
async function drain(table, rate, count, lateness = (_caller) => 0) {
  const times = [];
  async function ask(caller) {
    const slot = await acquire(table, rate);
    if (!slot) return void times.push(Date.now());
    setTimeout(ask, Math.ceil((slot.at - Date.now()) / 1000) * 1000 + lateness(caller), caller);
  }
  for (let caller = 0; caller < count; caller++) setTimeout(ask, 0, caller);
  await vi.runAllTimersAsync();
  return times;
}

const mostWithin = (times, span) =>
  Math.max(...times.map((from) => times.filter((at) => at >= from && at < from + span).length));

test('60 at once at 60 a minute go out one a second', async () => {
  vi.useFakeTimers({ now: START });
  const times = await drain(counters(), rateOf(60), 60);
  expect(times).toEqual(Array.from({ length: 60 }, (_, second) => START + second * 1000));
});

test("a flood never gets more than two seconds' worth in a second, and still gets most of the rate", async () => {
  const cases = fc.record({ perMinute: fc.integer({ min: 1, max: 900 }), offset: fc.nat(60_000), lag: fc.nat(1000) });
  const property = fc.asyncProperty(cases, async ({ perMinute, offset, lag }) => {
    vi.useFakeTimers({ now: START + offset });
    const times = await drain(counters(), rateOf(perMinute), perMinute, (caller) => (caller * 7919) % (lag + 1));
    expect(mostWithin(times, 1000)).toBeLessThanOrEqual(2 * Math.ceil(perMinute / 60));
    expect(times).toHaveLength(perMinute);
    expect(times.at(-1) - times[0]).toBeLessThan(75_000);
  });
  await fc.assert(property, { seed: 3, numRuns: 25 });
});

test('a flood with a share of 80% gets that much of a minute, and leaves the rest', async () => {
  const property = fc.asyncProperty(fc.integer({ min: 5, max: 300 }), async (perMinute) => {
    vi.useFakeTimers({ now: START });
    const [table, rate] = [counters(), rateOf(perMinute)];
    const inMinute = (times) => times.filter((at) => at < START + 60_000).length;
    const flood = inMinute(await drain(table, { ...rate, share: 0.8 }, perMinute));
    vi.setSystemTime(START);
    const orders = inMinute(await drain(table, rate, perMinute));
    expect([flood, orders]).toEqual([Math.floor(perMinute * 0.8), perMinute - flood]);
  });
  await fc.assert(property, { seed: 3, numRuns: 15 });
});

test('an instance that sends 100 a second under a high rate writes about twice a second', async () => {
  vi.useFakeTimers({ now: START });
  const [table, rate] = [counters(), rateOf(600_000)];
  for (let second = 0; second < 10; second++) {
    vi.setSystemTime(START + second * 1000);
    await drain(table, rate, 100);
  }
  expect([...table.writes.values()].slice(1)).toEqual(Array(9).fill(2));
});

import * as fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { counters } from './counters.ts';

afterEach(() => void vi.useRealTimers());

// Each import has its own permits in hand, as a Lambda instance has.
const instances = [];
for (let count = 0; count < 4; count++) {
  vi.resetModules();
  instances.push((await import('../../lambdas/delivery/rate-limit.ts')).acquire);
}

const START = Date.UTC(2027, 0, 1);
let names = 0;
const rateOf = (perMinute, more = {}) => ({ name: `rate${++names}`, perMinute, ...more });
const ask = (table, rate, count, first = 0) =>
  Promise.all(Array.from({ length: count }, (_, index) => instances[(first + index) % 4](table, rate)));
const granted = (turns) => turns.filter((turn) => !turn).length;
const perMinute = fc.oneof(fc.integer({ min: 1, max: 100 }), fc.integer({ min: 600, max: 1500 }));
const RUNS = { seed: 3, numRuns: 60 };

test('however callers and instances interleave, a minute never gets more than its limit, and the others are told a later time', async () => {
  const bursts = fc.array(fc.record({ after: fc.nat(9000), count: fc.nat(150), share: fc.constantFrom(1, 0.8) }), {
    maxLength: 15,
    size: 'max',
  });
  const property = fc.asyncProperty(perMinute, bursts, async (limit, list) => {
    vi.useFakeTimers({ toFake: ['Date'], now: START });
    const [table, rate, used] = [counters(), rateOf(limit), [0, 0, 0]];
    for (const { after, count, share } of list) {
      vi.setSystemTime(Date.now() + after);
      const turns = await ask(table, { ...rate, share }, count, after);
      used[Math.floor((Date.now() - START) / 60_000)] += granted(turns);
      expect(turns.filter((turn) => turn?.at <= Date.now())).toEqual([]);
    }
    expect(Math.max(...used)).toBeLessThanOrEqual(limit);
  });
  await fc.assert(property, RUNS);
});

test('a flood leaves the reserved part to those with a full share', async () => {
  const property = fc.asyncProperty(fc.integer({ min: 5, max: 200 }), async (limit) => {
    vi.useFakeTimers({ toFake: ['Date'], now: START });
    const [table, rate] = [counters(), rateOf(limit)];
    await ask(table, { ...rate, share: 0.8 }, 2 * limit);
    const orders = await Promise.all(Array.from({ length: limit }, () => instances[0](table, rate)));
    expect(granted(orders)).toBeGreaterThanOrEqual(limit * 0.2);
  });
  await fc.assert(property, RUNS);
});

test('a backlog that always comes back late still drains at the limit', async () => {
  const property = fc.asyncProperty(fc.nat(30_000), async (lag) => {
    vi.useFakeTimers({ toFake: ['Date'], now: START });
    const [table, rate] = [counters(), rateOf(600)];
    let waiting = Array(500).fill(START);
    while (waiting.length && Date.now() <= START + lag + 60_000) {
      const { true: due = [], false: later = [] } = Object.groupBy(waiting, (at) => `${at <= Date.now()}`);
      const turns = await ask(table, rate, due.length);
      waiting = [...later, ...turns.filter(Boolean).map(({ at }) => at + lag)];
      vi.setSystemTime(Date.now() + 1000);
    }
    expect(waiting.length).toBeLessThan(50);
  });
  await fc.assert(property, { ...RUNS, numRuns: 15 });
});

test("one tenant's backlog is not in front of another's message", async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: START });
  const [table, rate] = [counters(), rateOf(10)];
  await ask(table, { ...rate, line: 'big' }, 100);
  expect(await ask(table, { ...rate, line: 'small' }, 1)).toMatchObject([{ at: START + 60_000 }]);
});

test('10,000 permits cost their counter fewer than 100 writes', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: START });
  const table = counters();
  expect(granted(await ask(table, rateOf(600_000), 10_000))).toBe(10_000);
  expect(Math.max(...table.writes.values())).toBeLessThan(100);
});

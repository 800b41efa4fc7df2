import { expect, onTestFinished, test, vi } from 'vitest';
import { cache } from '../../lambdas/platform/cache.ts';

test('an entry ages by the wall clock, even if the monotonic one stood still', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const cached = cache({ max: 1, ttl: 3_600_000 });
  let loads = 0;
  const after = (milliseconds) => {
    vi.setSystemTime(Date.now() + milliseconds);
    return cached('key', async () => ++loads);
  };
  expect([await after(0), await after(3_599_000), await after(2000)]).toEqual([1, 1, 2]);
});

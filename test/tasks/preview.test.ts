import { expect, onTestFinished, test, vi } from 'vitest';
import { handleOf, userKey } from '../../lambdas/directory/users.ts';
import { previewAudience } from '../../lambdas/tasks/recipients.ts';

test('a dry run that runs out of time says so, and estimates the size from the users that it read', async () => {
  const users = Array.from({ length: 60_000 }, (_, n) => ({
    ...userKey('t', handleOf('t', `u${n}`)),
    ...{ id: `u${n}`, active: true, attributes: { vip: n % 4 === 0 } },
  })).sort((a, b) => (a.sk < b.sk ? -1 : 1));
  const shards = Map.groupBy(users, ({ pk }) => pk);
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  // A table so slow that the first page of each shard is all there is time for.
  async function query({ partition, limit }) {
    vi.setSystemTime(Date.now() + 1000);
    const items = shards.get(partition).slice(0, limit);
    return { items, next: items.at(-1) };
  }

  const { size, estimated, sample } = await previewAudience({ main: { query } }, 't', { where: { vip: true } });

  expect([estimated, sample.length]).toEqual([true, 20]);
  expect(Math.abs(size / 15_000 - 1)).toBeLessThan(0.05);
});

import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { NEWS, people, taskTenant } from '../support/tasks.ts';

const belfry = useBelfry();

test('an in-app task reaches every active user, rings the bell, and costs at most 1.2 requests each', async () => {
  const shop = await taskTenant(belfry, [...people(1000), { id: 'gone', active: false }]);
  const socket = await (await shop.asUser('u7')).socket();
  const [requests, queued] = [belfry.record({ service: 'dynamodb' }), belfry.record({ service: 'sqs' })];

  const id = await shop.start(NEWS);
  await expect.poll(async () => (await shop.read(id)).status, { interval: 1000, timeout: 50_000 }).toBe('success');

  expect(requests.length).toBeGreaterThan(1000);
  expect(requests.length).toBeLessThanOrEqual(1200);
  expect(JSON.stringify(queued.map(({ input }) => input.QueueUrl))).not.toMatch(/transactional/i);
  expect(requests.filter(({ input }) => input.Item?.signal)).toEqual([]);
  expect(requests.filter(({ input }) => input.Item?.view)).toEqual([]);
  expect(await shop.ended(id)).toMatchObject({ type: 'send', total: 1000, succeeded: 1000, batches: 10, retries: 0 });
  expect(await shop.titles('u7')).toEqual(['News: Open late']);
  expect(socket.frames).toMatchObject([{ type: 'inbox.changed', alert: 'toast' }]);
});

test('a task to ids lists the unknown as failed, and the inactive and opted-out as skipped', async () => {
  const shop = await taskTenant(belfry, [...people(2), { id: 'gone', active: false }]);
  await shop.api.ok('PATCH', '/v1/users/preferences', { user: 'u1', channels: { email: false } });

  const id = await shop.start({ scene: 'letter', audience: { users: ['u0', 'u0', 'u1', 'gone', 'nobody'] } });

  expect(await shop.ended(id)).toMatchObject({
    status: 'partial_success',
    total: 4,
    succeeded: 1,
    failed: 1,
    skipped: 2,
  });
  expect(await shop.all(`/v1/tasks/${id}/failures`)).toMatchObject([{ user: 'nobody', code: 'unknown_user' }]);
  expect(await shop.all(`/v1/tasks/${id}/failures?state=skipped`)).toMatchObject([
    { user: 'u1', code: 'opted_out' },
    { user: 'gone', code: 'user_inactive' },
  ]);
  expect(shop.sent('email')).toMatchObject([{ to: 'u0@example.com' }]);
  expect((await shop.api.ok('GET', '/v1/users?id=nobody')).items).toEqual([]);
});

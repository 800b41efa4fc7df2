import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { NEWS, people, taskTenant } from '../../support/tasks.ts';

const belfry = useBelfry({ shared: true });

test('an in-app task reaches every active user, rings the bell, and costs at most 1.2 requests each', async () => {
  const shop = await taskTenant(belfry, [...people(1000), { id: 'gone', active: false }]);
  const socket = await (await shop.asUser('u7')).socket();
  const [requests, queued] = [belfry.record({ service: 'dynamodb' }), belfry.record({ service: 'sqs' })];

  const id = await shop.start(NEWS);
  await belfry.idle();
  expect(await shop.read(id)).toMatchObject({ status: 'success' });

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

test('a rule reaches those it matches, and the dry run gives the same size and sends nothing', async () => {
  const users = people(12, (n) => ({ attributes: { level: n, tags: n % 2 ? ['odd', 'x'] : ['x'] } }));
  const shop = await taskTenant(belfry, users);
  const audience = { where: { tags: 'odd', level: { gte: 3, lte: 9, not: 5 } } };

  const preview = await shop.api.ok('POST', '/v1/audiences/preview', { audience });
  expect({ ...preview, sample: preview.sample.sort() }).toEqual({
    size: 3,
    estimated: false,
    sample: ['u3', 'u7', 'u9'],
  });
  expect(await shop.all('/v1/tasks')).toEqual([]);

  expect(await shop.ended(await shop.start({ ...NEWS, audience }))).toMatchObject({ total: 3, succeeded: 3 });
  expect([await shop.titles('u7'), await shop.titles('u5')]).toEqual([['News: Open late'], []]);
});

test('an audience that is empty ends as a success of nothing', async () => {
  const shop = await taskTenant(belfry, []);
  expect(await shop.ended(await shop.start(NEWS))).toMatchObject({ status: 'success', total: 0 });
});

test("an event reaches a topic's subscribers without reading the other users, once however often it comes", async () => {
  const alert = {
    lane: 'transactional',
    trigger: { event: 'paid', to: 'staff' },
    templates: { in_app: { title: 'New order' } },
  };
  const shop = await taskTenant(belfry, people(4), { alert });
  const subscribed = await shop.api.ok('POST', '/v1/topics/staff:m1/subscribe', {
    users: ['u0', 'u1', 'u2', 'nobody'],
  });
  expect(subscribed).toMatchObject({ saved: 3, rejected: [{ id: 'nobody' }] });
  await shop.api.ok('POST', '/v1/topics/staff:m1/unsubscribe', { users: ['u2'] });
  const userQueries = belfry.record({ action: 'Query', input: 'users#' });

  for (const _ of [1, 2]) await shop.putEvent('paid', { bizId: 'o1', data: { staff: { topic: 'staff:m1' } } });
  await belfry.idle();

  expect(await shop.all('/v1/tasks')).toMatchObject([
    { status: 'success', lane: 'transactional', succeeded: 2, history: [{ by: `event:${shop.id}` }] },
  ]);
  expect(userQueries).toEqual([]);
  expect([await shop.titles('u1'), await shop.titles('u2')]).toEqual([['New order'], []]);
  expect(await shop.all('/v1/topics/staff:m1/subscribers')).toHaveLength(2);
});

test('a notification to an audience gives a task, and shares its business key with single sends', async () => {
  const shop = await taskTenant(belfry, people(3));
  const send = (to) => shop.api.ok('POST', '/v1/notifications', { scene: 'coupon', bizId: 'c1', to });
  await send('u0');

  const first = await send({ all: true });
  expect(await shop.ended(first.taskId)).toMatchObject({ succeeded: 2, skipped: 1 });
  expect(await send({ all: true })).toMatchObject({ taskId: first.taskId, tasks: [{ duplicate: true }] });
  expect((await send('u1')).notifications).toMatchObject([{ duplicate: true }]);
  expect(await shop.titles('u0')).toHaveLength(1);
});

test('a repeated Idempotency-Key gives the same task, which no other tenant can see or control', async () => {
  const [shop, other] = [await taskTenant(belfry, people(1)), await belfry.tenant()];
  const start = () => shop.api.ok('POST', '/v1/tasks', NEWS, { 'idempotency-key': 'k' });
  const { id } = await start();
  expect(await start()).toEqual({ id });
  expect((await other.api('GET', `/v1/tasks/${id}`)).status).toBe(404);
  expect((await other.api('POST', `/v1/tasks/${id}/recall`)).status).toBe(404);
  expect(await shop.ended(id)).toMatchObject({ succeeded: 1 });
});

test('a template that names the user fails only for those who lack the attribute', async () => {
  const hello = { lane: 'system', templates: { in_app: { title: 'Hello {{ user.attributes.name }}' } } };
  const shop = await taskTenant(belfry, [{ id: 'a', attributes: { name: 'Ann' } }, { id: 'b' }], { hello });
  const id = await shop.start({ scene: 'hello', audience: { all: true } });

  expect(await shop.ended(id)).toMatchObject({ succeeded: 1, failed: 1, lastError: expect.stringContaining('name') });
  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'b', attributes: { name: 'Bo' } }] });
  await shop.order(id, 'retry');
  expect(await shop.ended(id)).toMatchObject({ status: 'success', succeeded: 2 });
  expect([await shop.titles('a'), await shop.titles('b')]).toEqual([['Hello Ann'], ['Hello Bo']]);
});

test('the rows of tasks join a digest', async () => {
  const daily = {
    lane: 'system',
    digest: { windowSeconds: 600 },
    templates: { in_app: { title: '{{ count }} updates' } },
  };
  const shop = await taskTenant(belfry, people(2), { daily });
  for (const _ of [1, 2]) {
    expect(await shop.ended(await shop.start({ scene: 'daily', audience: { all: true } }))).toMatchObject({
      succeeded: 2,
    });
  }
  await belfry.advance(600);
  expect(await shop.titles('u1')).toEqual(['2 updates']);
});

test('a timed task waits for its time, and one that starts after its expiry sends nothing', async () => {
  const shop = await taskTenant(belfry, people(2));
  const timed = await shop.start({ ...NEWS, sendAt: belfry.time(3600) });
  const late = await shop.start({ ...NEWS, sendAt: belfry.time(3000), expiresAt: belfry.time(3100) });
  await shop.order(timed, 'pause');
  await shop.order(timed, 'resume');
  await belfry.advance(2000);
  expect(await shop.read(timed)).toMatchObject({ status: 'init', total: 0 });

  await belfry.advance(1600);
  expect(await shop.ended(timed)).toMatchObject({ succeeded: 2 });
  expect(await shop.ended(late)).toMatchObject({ succeeded: 0, skipped: 2 });
});

test('a schedule starts a task at its local time each day, except while it is paused or after it is cancelled', async () => {
  const shop = await taskTenant(belfry, people(1));
  const id = await shop.start({ ...NEWS, bizId: 'daily', cron: '30 9 * * *', timezone: 'Asia/Shanghai' });
  const { nextRunAt } = await shop.read(id);
  expect(nextRunAt).toMatch(/T01:30:00/);
  const runs = async () => (await shop.all(`/v1/tasks?subject=${id}`)).map(({ status }) => status);

  await belfry.advance((Date.parse(nextRunAt) - Date.parse(belfry.time())) / 1000 + 5);
  await belfry.advance(86_400);
  expect(await runs()).toEqual(['success', 'success']);
  expect(await shop.titles('u0')).toHaveLength(2);

  await shop.order(id, 'pause');
  await belfry.advance(86_400);
  expect(await shop.order(id, 'resume')).toMatchObject({ status: 'scheduled' });
  await belfry.advance(60);
  expect(await runs()).toHaveLength(2);
  await belfry.advance(86_400);
  expect(await runs()).toHaveLength(3);

  expect(await shop.order(id, 'cancel')).toMatchObject({ status: 'cancelled' });
  await belfry.advance(86_400);
  expect(await runs()).toHaveLength(3);
  expect(await shop.all('/v1/tasks?type=schedule')).toMatchObject([{ id, status: 'cancelled' }]);
});

test('a task that could reach no one is refused with the field and the cause', async () => {
  const shop = await taskTenant(belfry, []);
  for (const [change, detail] of [
    [{ data: {} }, 'data.headline: is required'],
    [{ scene: 'none' }, 'scene: there is no scene'],
    [{ audience: {} }, 'audience: must have exactly one of'],
    [{ audience: { all: true, topic: 't' } }, 'audience: must have exactly one of'],
    [{ audience: { where: {} } }, 'audience.where: needs a condition'],
    [{ audience: { where: { level: { gt: 3 } } } }, 'audience.where.level.gt: unknown field'],
    [{ audience: { where: { lastSeenAt: { gte: 30 } } } }, 'audience.where.lastSeenAt: must be compared with RFC 3339'],
    [{ audience: { users: [] } }, 'audience.users:'],
    [{ audience: { list: 'none' } }, 'audience.list: there is no such list'],
    [{ cron: '* * * * * *' }, 'cron: must have five fields'],
    [{ cron: '61 * * * *' }, 'cron: '],
    [{ cron: '0 0 30 2 *' }, 'cron: never comes round'],
    [{ timezone: 'UTC' }, 'timezone: goes with cron'],
  ]) {
    const { status, body } = await shop.api('POST', '/v1/tasks', { ...NEWS, ...change });
    expect([status < 500, body.detail]).toEqual([true, expect.stringContaining(detail)]);
  }
  const { body } = await shop.api('POST', '/v1/notifications', { scene: 'coupon', to: { where: { a: null } } });
  expect(body.detail).toContain('to.where.a: must be a value');
  expect(await shop.all('/v1/tasks')).toEqual([]);
});

import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { letter, note, people, send, statusOf, titles } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });

async function setUp(scenes = {}) {
  const shop = await belfry.tenant({ users: people('u1', 'u2'), scenes: { note: letter(), ...scenes } });
  return { shop, inbox: async (user = 'u1') => (await shop.asUser(user)).inbox() };
}

test('a message keeps all that it was given', async () => {
  const { shop, inbox } = await setUp();
  const fields = {
    bizType: 'refund',
    bizId: 'R-1',
    sender: { type: 'admin', id: '7', name: 'Support' },
    title: '{{ not a template }}',
    body: '{"amount": 5}',
    contentType: 'json',
    link: 'https://shop.example.com/r/1?a=1&b=2',
    priority: 'high',
    extra: { tags: ['a'], none: null, 名: '值' },
  };
  const id = await send(shop, 1, fields);
  expect(await inbox()).toMatchObject([{ id, ...fields }]);
  expect(await statusOf(shop, id)).toMatchObject(fields);
});

test('priority sets how strongly a message alerts', async () => {
  const { shop } = await setUp();
  const socket = await (await shop.asUser('u1')).socket();
  for (const priority of ['low', 'normal', 'high', 'urgent']) {
    await send(shop, priority, { priority });
    await belfry.idle();
  }
  await expect
    .poll(() => socket.frames.map(({ alert }) => alert))
    .toEqual(['silent', 'toast', 'persistent', 'persistent']);
});

test('content for several recipients is stored once, and goes when the last of them is recalled', async () => {
  const { shop, inbox } = await setUp();
  const writes = belfry.record(
    (call) => /^(Put|Update)Item$/.test(call.action) && JSON.stringify(call.input).includes('only once'),
  );
  const body = { scene: 'note', to: ['u1', 'u2', 'u1'], bizId: 'b', data: { n: 'only once' } };
  const { notifications } = await shop.api.ok('POST', '/v1/notifications', body);
  await belfry.idle();
  expect(notifications.map(({ user }) => user)).toEqual(['u1', 'u2']);
  expect(writes).toHaveLength(1);
  expect(shop.sent().map(({ subject }) => subject)).toEqual(['only once', 'only once']);

  const deletes = belfry.record({ action: 'DeleteItem', input: 'content#' });
  await shop.api.ok('POST', `/v1/notifications/${notifications[0].id}/recall`);
  expect([await inbox(), titles(await inbox('u2')), deletes]).toEqual([[], ['only once'], []]);
  await shop.api.ok('POST', `/v1/notifications/${notifications[1].id}/recall`);
  expect(deletes).toHaveLength(1);
});

test('recipients with different locales or attributes each get their own text', async () => {
  const scene = note({
    templates: { in_app: { title: 'Hi {{ user.attributes.name }}' } },
    locales: { zh: { in_app: { title: '你好' } } },
  });
  const users = [
    { id: 'a', attributes: { name: 'A' } },
    { id: 'b', attributes: { name: 'B' } },
    { id: 'c', locale: 'zh_CN' },
  ];
  const { shop, inbox } = await setUp({ note: scene });
  await shop.api.ok('POST', '/v1/users', { users });
  await send(shop, 1, { to: ['a', 'b', 'c'] });
  expect(titles([...(await inbox('a')), ...(await inbox('b')), ...(await inbox('c'))])).toEqual([
    'Hi A',
    'Hi B',
    '你好',
  ]);
});

test('a draft goes nowhere until it is published, and then once', async () => {
  const { shop, inbox } = await setUp();
  const id = await send(shop, 'draft', { draft: true });
  await belfry.advance(3600);
  expect([await inbox(), shop.sent()]).toEqual([[], []]);
  expect(await statusOf(shop, id)).toMatchObject({ status: 'draft', title: 'draft' });

  await Promise.all([1, 2].map(() => shop.api.ok('POST', `/v1/notifications/${id}/publish`)));
  await belfry.idle();
  expect(titles(await inbox())).toEqual(['draft']);
  expect(shop.sent()).toHaveLength(1);
});

test.each([20, 600, 40 * 86_400])('a message timed %i s ahead goes then and not before', async (seconds) => {
  const { shop, inbox } = await setUp();
  const id = await send(shop, 'timed', { sendAt: belfry.time(seconds + 20) });
  await belfry.advance(seconds - 19);
  expect([await inbox(), shop.sent()]).toEqual([[], []]);
  expect(await statusOf(shop, id)).toMatchObject({ status: 'scheduled' });
  await belfry.advance(41);
  expect(await inbox()).toMatchObject([{ title: 'timed', read: false }]);
  expect(shop.sent()).toHaveLength(1);
});

test('a timed message is sent as its scene was when it was accepted, and not to a user deactivated since', async () => {
  const { shop } = await setUp();
  const { notifications } = await shop.api.ok('POST', '/v1/notifications', {
    scene: 'note',
    to: ['u1', 'u2'],
    data: { n: 'old' },
    sendAt: belfry.time(600),
  });
  await shop.api.ok('DELETE', '/v1/scenes/note');
  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'u2', active: false }] });
  await belfry.advance(601);
  expect(shop.sent()).toMatchObject([{ to: 'u1@example.com', subject: 'old' }]);
  expect(await statusOf(shop, notifications[1].id)).toMatchObject({
    status: 'skipped',
    deliveries: [{ reason: 'user_inactive' }, { reason: 'user_inactive' }],
  });
});

test('at its expiry a message leaves the list and the count, and its email is no longer tried', async () => {
  const { shop, inbox } = await setUp();
  belfry.runtime.standIns.setMode('email', { mode: 'down' });
  const id = await send(shop, 'brief', { expiresAt: belfry.time(300) });
  expect(await inbox()).toHaveLength(1);
  await belfry.idle();
  await belfry.advance(301);
  belfry.runtime.standIns.reset();
  await belfry.advance(3600);
  const user = await shop.asUser('u1');
  expect([await user.inbox(), await user.inbox('?state=unread'), shop.sent()]).toEqual([[], [], []]);
  expect(await user.api.ok('GET', '/v1/inbox/count')).toMatchObject({ unread: 0 });
  expect((await statusOf(shop, id)).deliveries[1]).toMatchObject({ status: 'skipped', reason: 'expired' });
  expect(await statusOf(shop, await send(shop, 'stale', { expiresAt: belfry.time(-1) }))).toMatchObject({
    status: 'expired',
  });
});

test('past the retention time an item is gone, even while DynamoDB has yet to delete it', async () => {
  const { shop, inbox } = await setUp({ note: note() });
  const id = await send(shop, 'old');
  await belfry.advance(181 * 86_400, { keepExpired: true });
  expect(await inbox()).toEqual([]);
  expect(await (await shop.asUser('u1')).api.ok('GET', '/v1/inbox/count')).toMatchObject({ unread: 0 });
  expect((await shop.api('GET', `/v1/notifications/${id}`)).status).toBe(404);
});

test('a recall empties the inbox, stops the retries, keeps no content and still keeps duplicates out', async () => {
  const { shop, inbox } = await setUp();
  belfry.runtime.standIns.setMode('email', { mode: 'down' });
  const id = await send(shop, 'secret text', { bizId: 'b' });
  await belfry.idle();
  const writes = belfry.record({ function: 'Admin', action: 'PutItem' });
  const status = await shop.api.ok('POST', `/v1/notifications/${id}/recall`);
  expect(status).toMatchObject({ status: 'recalled' });
  expect(writes).not.toEqual([]);
  expect(JSON.stringify([status, writes.map(({ input }) => input)])).not.toContain('secret text');

  belfry.runtime.standIns.reset();
  await send(shop, 'secret text', { bizId: 'b' });
  await belfry.advance(3600);
  expect([await inbox(), shop.sent()]).toEqual([[], []]);
});

const orders = [
  ['after', (remind, cancel) => remind().then(cancel)],
  ['before', (remind, cancel) => cancel().then(remind)],
  ['together with', (remind, cancel) => Promise.all([remind(), cancel()])],
];
const cancels = [
  ['another scene', (shop) => shop.putEvent('paid', { to: 'u1', bizId: 'A-1', data: { n: 'paid' } }).then(belfry.idle)],
  [
    'HTTP for one user',
    (shop) => shop.api.ok('POST', '/v1/notifications/cancel', { scene: 'note', bizId: 'A-1', to: 'u1' }),
  ],
  ['HTTP for everyone', (shop) => shop.api.ok('POST', '/v1/notifications/cancel', { scene: 'note', bizId: 'A-1' })],
];

test.each(cancels.flatMap((cancel) => orders.map((order) => [cancel[0], order[0], cancel[1], order[1]])))(
  'a cancel by %s that comes %s the reminders stops them, and no other',
  async (_, __, cancel, inOrder) => {
    const { shop, inbox } = await setUp({ paid: note({ cancels: ['note'] }) });
    const remind = (n, keys) => send(shop, n, { ...keys, sendAt: belfry.time(900) });
    await remind('other order', { bizId: 'A-2' });
    const both = () =>
      Promise.all([remind('first', { bizId: 'A-1' }), remind('second', { bizId: 'A-1', dedupeKey: 'A-1 again' })]);
    await inOrder(both, () => cancel(shop));
    await belfry.advance(901);
    expect(titles(await inbox()).filter((title) => title !== 'paid')).toEqual(['other order']);
    expect(shop.sent().map(({ subject }) => subject)).toEqual(['other order']);
    const { items } = await shop.api.ok('GET', '/v1/notifications?bizId=A-1');
    const reminders = items.filter(({ scene }) => scene === 'note');
    expect(new Set(reminders.map(({ status }) => status))).toEqual(new Set(['cancelled']));
  },
);

test("a scene's cancel leaves another user's notification with the same key", async () => {
  const { shop, inbox } = await setUp({ paid: note({ cancels: ['note'] }) });
  await send(shop, 'reminder', { to: ['u1', 'u2'], bizId: 'welcome', sendAt: belfry.time(900) });
  await send(shop, 'done', { scene: 'paid', bizId: 'welcome' });
  await belfry.advance(901);
  expect([titles(await inbox()), titles(await inbox('u2'))]).toEqual([['done'], ['reminder']]);
});

test('the sweeper queues a due row less and less often while its messages go unanswered', async () => {
  const { shop } = await setUp();
  await send(shop, 'stuck', { sendAt: belfry.time(600) });
  await belfry.idle();
  let queued = 0;
  const stop = belfry.intercept({ function: 'Sweeper', action: 'SendMessageBatch', input: 'release' }, async () => {
    queued++;
    return {
      status: 200,
      headers: { 'content-type': 'application/x-amz-json-1.0' },
      body: '{"Successful":[],"Failed":[]}',
    };
  });
  await belfry.advance(600);
  for (let minute = 0; minute < 20; minute++) await belfry.advance(60);
  expect(queued).toBeGreaterThan(1);
  expect(queued).toBeLessThanOrEqual(5);
  stop();
  await belfry.advance(3600);
  expect(shop.sent()).toHaveLength(1);
});

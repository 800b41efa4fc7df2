import { expect, test } from 'vitest';
import { handleOf } from '../../lambdas/directory/users.ts';
import { presenceKey } from '../../lambdas/inbox/presence.ts';
import { json } from '../../local/wire.ts';
import { useBelfry } from '../support/belfry.ts';
import { crashAfter, isInboxWrite, isWrite } from '../support/crashes.ts';
import { seed } from '../support/seed.ts';

const belfry = useBelfry({ shared: true });

const DAY = 86_400;
const scenes = { note: { lane: 'transactional', category: 'orders', templates: { in_app: { title: '{{ title }}' } } } };
const users = (count) => Array.from({ length: count }, (_, index) => ({ id: `u${index}` }));

async function setUp(setup = {}) {
  const shop = await belfry.tenant({ users: users(3), scenes, ...setup });
  const announce = async (title, more = {}) =>
    (await shop.api.ok('POST', '/v1/announcements', { title, body: 'Text', audience: { all: true }, ...more })).id;
  return {
    shop,
    announce,
    user: await shop.asUser('u0'),
    notify: (title) => shop.api.ok('POST', '/v1/notifications', { scene: 'note', to: 'u0', data: { title } }),
    view: (id) => shop.api.ok('GET', `/v1/announcements/${id}`),
  };
}

const titles = async (user, query = '') => (await user.inbox(query)).map(({ title }) => title);
const unread = async (user, query = '') => (await user.api.ok('GET', `/v1/inbox/count${query}`)).unread;

test('publishing to 500 users writes three items and its audit entry, reading the inbox writes none, and a later user sees it', async () => {
  const { shop, user, announce } = await setUp({ users: users(500) });
  await belfry.idle();
  const writes = belfry.record(isWrite);
  const id = await announce('Maintenance', { link: '/status', contentType: 'markdown', category: 'ops' });
  await belfry.advance(600);

  const item = { id, kind: 'announcement', link: '/status', contentType: 'markdown', category: 'ops', read: false };
  expect(await user.inbox()).toMatchObject([item]);
  expect(await unread(user)).toBe(1);
  expect(writes.filter(({ input }) => !/^(audit|backfill)#/.test(input.Item?.pk.S))).toHaveLength(3);

  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'late' }] });
  expect(await titles(await shop.asUser('late'))).toEqual(['Maintenance']);
});

test('an open inbox reads no announcement again, and with none live it reads no row for one', async () => {
  const { shop, user, announce } = await setUp();
  const id = await announce('Sale');
  await user.inbox();
  const calls = belfry.record({ function: 'HttpInbox', service: 'dynamodb' });
  await user.inbox();
  await unread(user);
  expect(JSON.stringify(calls.map(({ input }) => input))).not.toContain('announcements#');

  await shop.api.ok('POST', `/v1/announcements/${id}/withdraw`);
  calls.length = 0;
  expect(await user.inbox()).toEqual([]);
  expect(calls.length).toBeGreaterThan(0);
  expect(calls.filter(({ input }) => JSON.stringify(input).includes(`"${id}"`))).toEqual([]);
});

test('with many announcements the count reads few units, and knows each state among the rows of past ones', async () => {
  const { shop, user, announce } = await setUp();
  const ids = [];
  for (let n = 0; n < 20; n++) ids.push(await announce(`News ${n}`));
  await belfry.idle();
  const unitsOf = async (expected) => {
    const before = belfry.usage().dynamodb.readUnits;
    expect(await unread(user)).toBe(expected);
    return belfry.usage().dynamodb.readUnits - before;
  };
  await unitsOf(20);
  expect(await unitsOf(20)).toBeLessThan(10);

  // The user's rows for 16 withdrawn ones sort before, among and after those of the four that stay.
  const sorted = ids.toSorted();
  const staying = [0, 7, 18, 19].map((position) => sorted[position]);
  for (const id of sorted.slice(0, -1)) await user.api.ok('POST', `/v1/inbox/${id}/read`);
  for (const id of sorted) if (!staying.includes(id)) await shop.api.ok('POST', `/v1/announcements/${id}/withdraw`);
  const states = Object.fromEntries((await user.inbox()).map(({ id, read }) => [id, read]));
  expect(staying.map((id) => states[id])).toEqual([true, true, true, false]);
  expect(await unread(user)).toBe(1);
});

test('each user sees the announcements whose audience they match now, in their own language', async () => {
  const seller = { id: 'u0', locale: 'zh-CN', attributes: { type: 'seller', tags: ['vip'] } };
  const { shop, user, announce } = await setUp({ users: [seller, { id: 'u1' }] });
  await announce('Fees', { audience: { where: { type: 'seller' } }, locales: { zh: { title: '费率', body: '正文' } } });
  await announce('Active VIPs', { audience: { where: { tags: 'vip', lastSeenAt: { withinDays: 7 } } } });
  await announce('By name', { audience: { users: ['u1'] } });
  const other = await shop.asUser('u1');
  expect(await titles(user)).toEqual(['Active VIPs', '费率']);
  expect(await titles(other)).toEqual(['By name']);

  await other.api.ok('POST', '/v1/inbox/read-all');
  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'u1', attributes: { type: 'seller' } }] });
  expect(await titles(other, '?state=unread')).toEqual(['Fees']);
});

test('a draft is hidden, a timed one comes and expires on time, and edits and withdrawal show at once', async () => {
  const { shop, user, announce, view } = await setUp();
  const draft = await announce('Draft', { draft: true, link: '/old' });
  const timed = await announce('Timed', { publishAt: belfry.time(600), expiresAt: belfry.time(1200) });
  expect([await view(draft), await view(timed)]).toMatchObject([{ status: 'draft' }, { status: 'scheduled' }]);
  expect(await titles(user)).toEqual([]);
  expect((await user.api('POST', `/v1/inbox/${draft}/read`)).status).toBe(404);

  await shop.api.ok('POST', `/v1/announcements/${draft}/publish`);
  await belfry.advance(601);
  expect(await titles(user)).toEqual(['Timed', 'Draft']);

  await user.api.ok('POST', `/v1/inbox/${draft}/read`);
  await shop.api.ok('PATCH', `/v1/announcements/${draft}`, { title: 'Edited', category: 'news', link: null });
  await belfry.advance(600);
  const [edited, ...others] = await user.inbox('?category=news');
  expect([edited.title, edited.read, edited.link, others]).toEqual(['Edited', true, undefined, []]);
  expect(await unread(user)).toBe(0);

  await shop.api.ok('POST', `/v1/announcements/${draft}/withdraw`);
  await shop.api.ok('POST', `/v1/announcements/${draft}/withdraw`);
  expect(await titles(user)).toEqual([]);
  expect((await shop.api('PATCH', `/v1/announcements/${draft}`, { title: 'x' })).body.code).toBe('withdrawn');
  const { items } = await shop.api.ok('GET', '/v1/announcements');
  expect(items).toMatchObject([{ status: 'expired' }, { status: 'withdrawn', counts: { read: 1 } }]);
});

test('mark-all-read dismisses an announcement, spares one that needs acknowledging, and misses a later one', async () => {
  const { user, announce, notify, view } = await setUp();
  const plain = await announce('Plain', { banner: true });
  const terms = await announce('Terms', { needAck: true });
  await notify('Order');
  expect(await user.api.ok('GET', '/v1/inbox/highlights')).toMatchObject({
    banners: [{ id: plain }],
    pending: [{ id: terms }],
  });
  await user.api.ok('POST', '/v1/inbox/read-all');
  await announce('Later');

  expect(await titles(user, '?state=unread')).toEqual(['Later', 'Terms']);
  expect((await view(plain)).counts).toEqual({ read: 0, dismissed: 1, acknowledged: 0 });
  expect((await user.api('DELETE', `/v1/inbox/${terms}`)).body).toMatchObject({ status: 409, code: 'ack_required' });
  expect((await user.api('POST', `/v1/inbox/${plain}/ack`)).body.code).toBe('no_ack_needed');

  await user.api.ok('POST', `/v1/inbox/${plain}/read`);
  await user.api.ok('POST', `/v1/inbox/${terms}/ack`);
  expect((await view(plain)).counts).toEqual({ read: 1, dismissed: 0, acknowledged: 0 });
  expect((await view(terms)).counts).toEqual({ read: 1, dismissed: 0, acknowledged: 1 });
  expect(await user.api.ok('GET', '/v1/inbox/highlights')).toEqual({ banners: [], pending: [] });
});

test('a snoozed announcement comes back at the top, unread, with an alert', async () => {
  const { user, announce, notify } = await setUp();
  const id = await announce('Sale');
  await notify('Order');
  await user.api.ok('POST', `/v1/inbox/${id}/snooze`, { until: belfry.time(300) });
  expect(await titles(user)).toEqual(['Order']);
  const socket = await user.socket();
  await belfry.advance(301);
  expect(await titles(user, '?state=unread')).toEqual(['Sale', 'Order']);
  await expect.poll(() => socket.frames).toContainEqual({ type: 'inbox.changed', id, alert: 'toast' });
});

test('40 users who read twice at once are counted once each', async () => {
  const { shop, announce, view } = await setUp({ users: users(40) });
  const id = await announce('Sale');
  const readers = await Promise.all(users(40).map((each) => shop.asUser(each.id)));
  await Promise.all([...readers, ...readers].map(({ api }) => api.ok('POST', `/v1/inbox/${id}/read`)));
  await readers[0].api.ok('POST', `/v1/inbox/${id}/unread`);
  await readers[0].api.ok('POST', `/v1/inbox/${id}/read`);
  expect((await view(id)).counts.read).toBe(40);
});

test.each([1, 2, 3, 4])('a crash after write %i of a read still counts it once', async (crashAt) => {
  const { user, announce, view } = await setUp();
  const id = await announce('Sale', { needAck: true });
  crashAfter(belfry, isInboxWrite, crashAt);
  expect((await user.api('POST', `/v1/inbox/${id}/read`)).status).toBeGreaterThanOrEqual(500);
  await belfry.advance(180);
  expect((await view(id)).counts).toEqual({ read: 1, dismissed: 0, acknowledged: 0 });
  await user.api.ok('POST', `/v1/inbox/${id}/ack`);
  expect((await view(id)).counts).toEqual({ read: 1, dismissed: 0, acknowledged: 1 });
});

test('an announcement whose call crashed after the first write still goes out', async () => {
  const { shop, user } = await setUp();
  const held = belfry.hold({ action: 'PutItem', input: 'announcements#' }, 'after');
  const call = shop.api('POST', '/v1/announcements', { title: 'Sale', body: '', audience: { all: true } });
  (await held.reached).kill();
  held.release();
  await call;
  await belfry.advance(180);
  expect(await titles(user)).toEqual(['Sale']);
});

test('online users hear of a timed publish, an edit and a withdrawal only if it concerns them', async () => {
  const { shop, user, announce } = await setUp();
  const [mine, theirs] = [await user.socket(), await (await shop.asUser('u1')).socket()];
  const id = await announce('Timed', { audience: { users: ['u0'] }, priority: 'high', publishAt: belfry.time(300) });
  await belfry.advance(301);
  await shop.api.ok('PATCH', `/v1/announcements/${id}`, { title: 'Edited' });
  await belfry.idle();
  await shop.api.ok('POST', `/v1/announcements/${id}/withdraw`);
  await belfry.idle();

  const changed = { type: 'inbox.changed' };
  await expect.poll(() => mine.frames).toEqual([{ ...changed, id, alert: 'persistent' }, changed, changed]);
  expect(theirs.frames).toEqual([]);
});

test('alerts go out at 100 sockets a second', async () => {
  const { shop, announce } = await setUp();
  // Users of one shard are read at one moment, so how fast this machine is makes no difference.
  const byShard = Map.groupBy(users(100), ({ id }) => presenceKey(shop.id, handleOf(shop.id, id)).pk);
  const online = [...byShard.values()].find((list) => list.length >= 6).slice(0, 6);
  await shop.api.ok('POST', '/v1/users', { users: online });
  const sockets = [];
  for (const { id } of online) {
    const user = await shop.asUser(id);
    for (let tab = 0; tab < 25; tab++) sockets.push(await user.socket());
  }
  const sends = belfry.record({ function: 'Worker', action: 'SendMessageBatch' });
  await announce('Sale');
  await belfry.advance(2);

  const entries = sends.flatMap(({ input }) => input.Entries);
  const now = entries.filter(({ DelaySeconds }) => !DelaySeconds).flatMap((each) => JSON.parse(each.MessageBody).rows);
  expect(now).toHaveLength(4);
  await expect.poll(() => sockets.map(({ frames }) => frames.length)).toEqual(sockets.map(() => 1));
});

test("the operator's announcement reaches every tenant, and a tenant's own no other", async () => {
  const [red, blue] = [await setUp(), await setUp()];
  const own = await red.announce('Red only');
  const socket = await blue.user.socket();
  const all = belfry.operator('*');
  const { id } = await all.ok('POST', '/v1/announcements', { title: 'Upgrade', body: '', audience: { all: true } });
  await belfry.idle();

  expect([await titles(red.user), await titles(blue.user)]).toEqual([['Upgrade', 'Red only'], ['Upgrade']]);
  await expect.poll(() => socket.frames).toMatchObject([{ id }]);
  expect((await blue.user.api('POST', `/v1/inbox/${own}/read`)).status).toBe(404);
  expect((await blue.shop.api('GET', `/v1/announcements/${own}`)).status).toBe(404);
  expect((await blue.shop.api('POST', `/v1/announcements/${id}/withdraw`)).status).toBe(404);
  for (const { user } of [red, blue]) await user.api.ok('POST', `/v1/inbox/${id}/read`);
  expect((await all.ok('POST', `/v1/announcements/${id}/withdraw`)).counts.read).toBe(2);
});

test('a repeated Idempotency-Key publishes once, and bad input is refused by name', async () => {
  const { shop, user } = await setUp();
  const body = { title: 'Once', body: '', audience: { all: true } };
  const post = (more = {}, headers = {}) => shop.api('POST', '/v1/announcements', { ...body, ...more }, headers);
  const [first, second] = await Promise.all([1, 2].map(() => post({}, { 'idempotency-key': 'k' })));
  expect([first.status, second.body.id]).toEqual([201, first.body.id]);

  const patch = (change) => shop.api('PATCH', `/v1/announcements/${first.body.id}`, change);
  for (const [answer, field] of [
    [post({ audience: { list: 'abc' } }), 'audience'],
    [post({ expiresAt: belfry.time(-1) }), 'expiresAt'],
    [post({ link: 'javascript:alert(1)' }), 'link'],
    [post({ contentType: 'json' }), 'body'],
    [patch({ needAck: true }), 'needAck'],
    [patch({ expiresAt: belfry.time(400 * DAY) }), 'expiresAt'],
  ]) {
    expect((await answer).body.detail).toMatch(new RegExp(`^${field}`));
  }
  expect(await titles(user)).toEqual(['Once']);
});

test('a dismissed announcement stays dismissed for as long as it is shown, beyond the retention too', async () => {
  const { shop, user, announce } = await setUp();
  const id = await announce('Long', { expiresAt: belfry.time(400 * DAY) });
  await announce('Default');
  await user.api.ok('DELETE', `/v1/inbox/${id}`);
  await belfry.advance(300 * DAY);
  expect(await titles(await shop.asUser('u0'))).toEqual([]);
  expect(await titles(await shop.asUser('u1'))).toEqual(['Long']);
});

// Last, because an announcement to all tenants would have to wait its turn behind these sockets.
test('an alert to more sockets than one run can pace goes on from the table, and reaches each user once', async () => {
  const { shop, announce } = await setUp();
  const sockets = Object.fromEntries(users(50).map(({ id }) => [id, belfry.runtime.now()]));
  const online = users(2500).map(({ id }) => ({ ...presenceKey(shop.id, handleOf(shop.id, id)), sockets }));
  await seed(belfry.runtime, online);
  const alerted = [];
  belfry.intercept({ function: 'Worker', action: 'SendMessageBatch', input: 'alert' }, async ({ input }) => {
    alerted.push(...input.Entries.flatMap(({ MessageBody }) => JSON.parse(MessageBody).rows.map(({ pk }) => pk)));
    return json({ Successful: [], Failed: [] }, 200, 'application/x-amz-json-1.0');
  });
  await announce('Sale');
  await belfry.idle();
  expect(alerted.length).toBeLessThan(2000);
  await belfry.advance(1000);
  await belfry.advance(1000);
  expect([alerted.length, new Set(alerted).size]).toEqual([2500, 2500]);
});

test('a user who has switched off the inbox, or a category in it, sees only what must be acknowledged there', async () => {
  const { shop, user, announce } = await setUp();
  await announce('Sale', { category: 'promotions', banner: true });
  await announce('Terms of the sale', { category: 'promotions', needAck: true });
  await announce('Maintenance');
  const shown = async () => [(await titles(user)).sort(), await unread(user)];

  await user.api.ok('PATCH', '/v1/preferences', { categories: { promotions: { in_app: false } } });
  expect(await shown()).toEqual([['Maintenance', 'Terms of the sale'], 2]);
  expect((await user.api.ok('GET', '/v1/inbox/highlights')).banners).toEqual([]);
  await user.api.ok('PATCH', '/v1/preferences', { channels: { in_app: false } });
  expect(await shown()).toEqual([['Terms of the sale'], 1]);
  expect(await unread(await shop.asUser('u1'))).toBe(3);
});

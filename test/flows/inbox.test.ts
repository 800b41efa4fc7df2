import pMap from 'p-map';
import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { note, people, send, titles } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });

async function setUp() {
  const scenes = { note: note({ category: 'orders' }), news: note({ category: '新闻' }) };
  const shop = await belfry.tenant({ users: people('u1', 'u2'), scenes, accounts: false });
  const session = { user: await shop.asUser('u1') };
  const api = (...args) => session.user.api.ok(...args);
  async function all(query = '') {
    const items = [];
    for (let cursor = ''; cursor !== undefined; ) {
      const page = await api('GET', `/v1/inbox?limit=50${query}${cursor && `&cursor=${cursor}`}`);
      items.push(...page.items);
      cursor = page.cursor;
    }
    return items;
  }
  /** The count, once it is seen to agree with the unread list and the whole feed. */
  async function unread(query = '') {
    const { unread } = await api('GET', `/v1/inbox/count?${query}`);
    expect(await all(`&state=unread${query}`)).toHaveLength(unread);
    expect((await all(query)).filter(({ read }) => !read)).toHaveLength(unread);
    return unread;
  }
  const fill = (count, more) => pMap(Array(count).keys(), (n) => send(shop, n, more), { concurrency: 4 });
  return { shop, user: session.user, api, all, unread, fill };
}

test('counts go 4, 3, 4 as one item is read twice at once, another deleted, and the first marked unread', async () => {
  const { api, unread, fill } = await setUp();
  const [a, b] = await fill(5);
  await Promise.all([1, 2].map(() => api('POST', `/v1/inbox/${a}/read`)));
  expect(await unread()).toBe(4);
  for (const _ of [1, 2]) await api('DELETE', `/v1/inbox/${b}`);
  expect(await unread()).toBe(3);
  for (const _ of [1, 2]) await api('POST', `/v1/inbox/${a}/unread`);
  expect(await unread()).toBe(4);
});

test('mark-all-read clears 260 items on every page with one write, and not the next to arrive', async () => {
  const { shop, api, all, unread, fill } = await setUp();
  await fill(260);
  await belfry.idle();
  const before = belfry.usage().dynamodb.itemWrites;
  await api('POST', '/v1/inbox/read-all');
  expect(belfry.usage().dynamodb.itemWrites - before).toBe(1);
  await send(shop, 'new');
  for (const wait of [0, 60, 60]) {
    await belfry.advance(wait);
    expect(await unread()).toBe(1);
  }
  const [newest, ...old] = await all();
  expect(newest).toMatchObject({ title: 'new', read: false });
  expect(new Set(old.map(({ id }) => id)).size).toBe(260);
  expect(old.every(({ read, readAt }) => read && readAt)).toBe(true);
});

test('a row stamped before a mark-all-read and stored after it is unread, now and later', async () => {
  const { shop, api, all, unread } = await setUp();
  const write = belfry.hold({ function: 'HttpSend', action: 'PutItem', input: 'slow' });
  const slow = send(shop, 'slow');
  await write.reached;
  await send(shop, 'fast');
  await api('POST', '/v1/inbox/read-all');
  write.release();
  await slow;
  for (const wait of [0, 60, 60]) {
    await belfry.advance(wait);
    expect(await unread()).toBe(1);
    expect(titles(await all('&state=unread'))).toEqual(['slow']);
  }
  await api('POST', '/v1/inbox/read-all');
  expect(await unread()).toBe(0);
});

test('after a mark-all-read, a timed row is unread on release and an old one can be marked unread in its place', async () => {
  const { shop, api, all, unread } = await setUp();
  await send(shop, 'timed', { sendAt: belfry.time(120) });
  const old = await send(shop, 'old');
  await send(shop, 'newer');
  await api('POST', '/v1/inbox/read-all');
  await belfry.advance(121);
  await api('POST', `/v1/inbox/${old}/unread`);
  expect(titles(await all())).toEqual(['timed', 'newer', 'old']);
  expect(titles(await all('&state=unread'))).toEqual(['timed', 'old']);
  await api('POST', '/v1/inbox/read-all');
  expect(await unread()).toBe(0);
});

test('a category has its own pages, count and mark-all-read', async () => {
  const { shop, api, all, unread } = await setUp();
  const news = `&category=${encodeURIComponent('新闻')}`;
  const ids = [];
  for (let n = 0; n < 120; n++) ids.push(await send(shop, n, { scene: n % 2 ? 'news' : 'note' }));
  for (const id of ids.filter((_, n) => n % 3 === 0)) await api('POST', `/v1/inbox/${id}/read`);
  expect(titles(await all(news))).toEqual(Array.from({ length: 60 }, (_, n) => String(119 - 2 * n)));
  expect(await api('GET', '/v1/inbox/count')).toMatchObject({
    unread: 80,
    more: false,
    categories: { orders: 40, 新闻: 40 },
  });

  await api('POST', '/v1/inbox/read-all', { category: '新闻' });
  expect([await unread(news), await unread('&category=orders'), await unread()]).toEqual([0, 40, 40]);
  expect(await all('&category=order')).toEqual([]);
});

test('an archived item leaves the feed and the count, and can come back', async () => {
  const { api, all, unread, fill } = await setUp();
  const [id] = await fill(2);
  for (const _ of [1, 2]) await api('POST', `/v1/inbox/${id}/archive`);
  expect([(await all()).length, await unread()]).toEqual([1, 1]);
  expect(await all('&state=archived')).toMatchObject([{ id, archived: true }]);
  expect(await all('&state=archived&category=orders')).toMatchObject([{ id }]);
  await api('POST', `/v1/inbox/${id}/unarchive`);
  expect([(await all()).length, await all('&state=archived')]).toEqual([2, []]);
});

test('snoozed items and announcements are listed once each, however much else is out of sight', async () => {
  const { shop, api, all } = await setUp();
  const until = belfry.time(86_400);
  const snooze = (id) => api('POST', `/v1/inbox/${id}/snooze`, { until });
  await snooze(await send(shop, 'oldest'));
  await shop.api.ok('POST', '/v1/announcements', { title: 'sale', body: 'b', audience: { all: true } });
  await snooze((await all())[0].id);
  await pMap(Array(505).keys(), (n) => send(shop, `draft ${n}`, { draft: true }), { concurrency: 8 });
  await snooze(await send(shop, 'newest', { scene: 'news' }));
  await send(shop, 'shown');

  expect(await all('&state=snoozed')).toMatchObject(
    ['newest', 'sale', 'oldest'].map((title) => ({ title, snoozedUntil: until })),
  );
  expect(titles(await all('&state=snoozed&category=orders'))).toEqual(['oldest']);
  expect(titles((await api('GET', '/v1/inbox?state=snoozed')).items)).toEqual(['newest']);
});

test('a snoozed item is hidden, then returns at the top, unread', async () => {
  const { shop, api, all, unread } = await setUp();
  const id = await send(shop, 'later');
  await send(shop, 'now');
  await api('POST', `/v1/inbox/${id}/snooze`, { until: belfry.time(600) });
  expect([titles(await all()), await unread()]).toEqual([['now'], 1]);
  await api('POST', '/v1/inbox/read-all');
  await belfry.advance(601);
  expect([titles(await all()), await unread()]).toEqual([['later', 'now'], 1]);
});

test("one user cannot touch another's item", async () => {
  const { shop, user } = await setUp();
  const id = await send(shop, 'theirs', { to: 'u2' });
  for (const [method, path] of [
    ['POST', `${id}/read`],
    ['DELETE', id],
    ['POST', 'nonsense/read'],
  ]) {
    expect((await user.api(method, `/v1/inbox/${path}`)).status).toBe(404);
  }
  expect(await (await shop.asUser('u2')).inbox()).toMatchObject([{ id, read: false }]);
});

test('above 1,000 the count says more, and a small category or a cleared inbox reads little of it', async () => {
  const { shop, api, fill } = await setUp();
  await send(shop, 'rare', { scene: 'news' });
  await fill(999);
  expect(await api('GET', '/v1/inbox/count')).toMatchObject({ unread: 1000, more: false });
  await fill(1);
  expect(await api('GET', '/v1/inbox/count')).toMatchObject({ unread: 1000, more: true });
  await belfry.advance(60);

  async function readUnits(path) {
    await belfry.idle();
    const before = belfry.usage().dynamodb.readUnits;
    await api('GET', path);
    return belfry.usage().dynamodb.readUnits - before;
  }
  const whole = await readUnits('/v1/inbox/count');
  const news = `category=${encodeURIComponent('新闻')}`;
  expect(await readUnits(`/v1/inbox?${news}`)).toBeLessThan(whole / 3);
  expect(await readUnits(`/v1/inbox/count?${news}`)).toBeLessThan(whole / 3);
  await api('POST', '/v1/inbox/read-all', { category: 'orders' });
  expect(await readUnits('/v1/inbox/count')).toBeLessThan(whole / 3);
  expect(await api('GET', '/v1/inbox/count')).toMatchObject({ unread: 1, more: false });
});

import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { note, send, titles } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const userIn = async (shop, id) => (await shop.api.ok('GET', `/v1/users?id=${encodeURIComponent(id)}`)).items[0];

test('only the operator creates tenants, once each, and a repeat with its Idempotency-Key gives the same key', async () => {
  const create = (api, key) => api('POST', '/v1/tenants', { id: 'acme' }, key && { 'idempotency-key': key });
  const writes = belfry.record({ action: 'PutItem' });
  const first = await create(belfry.operator(), 'k');
  expect(first).toMatchObject({ status: 201, body: { id: 'acme', sources: ['acme'] } });
  expect(JSON.stringify(writes.map(({ input }) => input))).not.toContain(first.body.apiKey.split('.')[2]);
  expect((await create(belfry.operator(), 'k')).body.apiKey).toBe(first.body.apiKey);
  expect((await create(belfry.operator())).status).toBe(409);
  expect((await create(belfry.as(first.body.apiKey))).status).toBe(403);
  expect((await create(belfry.as())).status).toBe(401);
  expect((await belfry.operator().ok('GET', '/v1/tenants')).items).toMatchObject([{ id: 'acme' }]);
  expect(await belfry.operator('acme').ok('GET', '/v1/tenant')).toMatchObject({ id: 'acme' });
});

test('a key works within its scopes at once, and stops at once when revoked', async () => {
  const shop = await belfry.tenant({ users: [{ id: 'u1' }], scenes: { note: note() }, accounts: false });
  const { id, apiKey } = await shop.api.ok('POST', '/v1/keys', { scopes: ['send'] });
  const api = belfry.as(apiKey);
  await send({ api }, 1);
  expect((await api('PUT', '/v1/scenes/note', note())).status).toBe(403);
  await shop.api.ok('DELETE', `/v1/keys/${id}`);
  await expect(send({ api }, 2)).rejects.toThrow('401');
});

test('a change to a user merges into what is stored, and null clears', async () => {
  const shop = await belfry.tenant({
    users: [{ id: 7, email: 'a@example.com', phone: '+12025550143', attributes: { tier: 'gold', tags: ['a'] } }],
    accounts: false,
  });
  await shop.api.ok('POST', '/v1/users', {
    users: [
      { id: '7', phone: null, attributes: { tags: null, city: '杭州' } },
      { id: 7, locale: 'zh-cn' },
    ],
  });
  const user = await userIn(shop, 7);
  expect(user).toMatchObject({ id: '7', email: 'a@example.com', locale: 'zh-CN', active: true });
  expect([user.phone, user.attributes]).toEqual([undefined, { tier: 'gold', city: '杭州' }]);
});

test('any text is a user id, and ids that look alike stay apart', async () => {
  const ids = ['a/b?c=d#e', 'a%2Fb', '张三', '👩‍🔧', 'A', 'a', ' a', '__proto__', 'x'.repeat(128)];
  const shop = await belfry.tenant({ users: ids.map((id) => ({ id })), scenes: { note: note() }, accounts: false });
  for (const id of ids) await send(shop, id, { to: id, bizId: 'same' });
  for (const id of ids) {
    expect(titles(await (await shop.asUser(id)).inbox())).toEqual([id]);
    expect(await userIn(shop, id)).toMatchObject({ id });
  }
});

test('attribute names that objects use for themselves are stored like any other', async () => {
  const shop = await belfry.tenant({ accounts: false });
  const attributes = { constructor: 'a', toString: 'b', hasOwnProperty: 1 };
  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'u1', attributes }] });
  expect((await userIn(shop, 'u1')).attributes).toEqual(attributes);
});

test('1,000 users are saved in one call and listed once each; 1,001 are refused', async () => {
  const shop = await belfry.tenant({ accounts: false });
  const users = Array.from({ length: 1001 }, (_, id) => ({ id }));
  expect((await shop.api('POST', '/v1/users', { users })).body.detail).toMatch(/^users: .*1000/);
  expect(await shop.api.ok('POST', '/v1/users', { users: users.slice(1) })).toEqual({ saved: 1000, rejected: [] });
  const seen = [];
  for (let cursor = ''; cursor !== undefined; ) {
    const page = await shop.api.ok('GET', `/v1/users?limit=100${cursor && `&cursor=${cursor}`}`);
    seen.push(...page.items.map(({ id }) => Number(id)));
    cursor = page.cursor;
  }
  expect(seen.sort((a, b) => a - b)).toEqual(users.slice(1).map(({ id }) => id));
});

test('a bad request is answered with the field and the cause', async () => {
  const shop = await belfry.tenant({ users: [{ id: 'u1' }], scenes: { note: note() }, accounts: false });
  const good = { scene: 'note', to: 'u1', data: { n: 1 } };
  const cases = [
    ['{"scene":', 400, 'body: is not valid JSON'],
    ['[]', 400, 'body:'],
    [{ to: 'u1' }, 400, 'scene: is required'],
    [{ ...good, bizid: 'x' }, 400, 'bizid: unknown field'],
    [{ ...good, to: [] }, 400, 'to:'],
    [{ ...good, to: '\ud800' }, 400, 'to:'],
    [{ ...good, link: ' java\nscript:alert(1)' }, 400, 'link: must not be'],
    [{ ...good, sendAt: belfry.time(60), expiresAt: belfry.time(30) }, 400, 'expiresAt: must be later'],
    [{ ...good, contentType: 'json', body: '{' }, 422, 'body: is not valid JSON'],
    [{ ...good, scene: 'other' }, 422, 'no scene "other"'],
    [{ ...good, body: 'x'.repeat(1_100_000) }, 413, 'body: must be at most'],
  ];
  for (const [body, status, detail] of cases) {
    expect(await shop.api('POST', '/v1/notifications', body)).toMatchObject({
      status,
      body: { detail: expect.stringContaining(detail) },
    });
  }
  expect((await shop.api('GET', '/v1/nothing')).body.code).toBe('no_route');
});

test("the operator's display names show in every tenant that has none of its own", async () => {
  const scenes = { s: { lane: 'system', category: 'shared_name', templates: { in_app: { title: 't' } } } };
  const shop = await belfry.tenant({ users: [{ id: 'u1' }], scenes, accounts: false });
  const { api } = await shop.asUser('u1');
  const shown = async () => (await api.ok('GET', '/v1/preferences/categories')).items.map(({ name }) => name);
  await belfry.operator('*').ok('PATCH', '/v1/display-names', { categories: { shared_name: 'Theirs' } });
  expect(await shown()).toEqual(['Theirs']);
  await shop.api.ok('PATCH', '/v1/display-names', { categories: { shared_name: 'Ours' } });
  expect(await shown()).toEqual(['Ours']);
});

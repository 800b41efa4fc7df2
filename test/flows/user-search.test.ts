import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { useCommand } from '../support/command.ts';
import { note } from '../support/scenes.ts';
import { storesOf } from '../support/stores.ts';

const belfry = useBelfry({ shared: true });
const command = useCommand(belfry);
const ANN = { id: 'ann', email: 'Ann.Lee@Example.com', phone: '+86 138 0013 8000' };

/** Every item of a list, by its pages of `limit`. */
async function all(api, path, query, limit = 100, cursor?) {
  const page = await api.ok('GET', `${path}?${new URLSearchParams({ ...query, limit, ...(cursor && { cursor }) })}`);
  return page.cursor ? [...page.items, ...(await all(api, path, query, limit, page.cursor))] : page.items;
}
const found = async ({ api }, query, limit?) => (await all(api, '/v1/users', query, limit)).map(({ id }) => id).sort();

test('a user is found however the address is typed, and by no other tenant', async () => {
  const shop = await belfry.tenant({
    region: 'CN',
    users: [ANN, { id: 'bo', phone: '+12025550143' }],
    accounts: false,
  });
  const other = await belfry.tenant({ accounts: false });
  for (const email of [
    'ann.lee@example.com',
    ' ANN.LEE@EXAMPLE.COM ',
    'Ann <ann.lee@example.com>',
    'mailto:Ann.Lee@example.com',
  ])
    expect(await found(shop, { email }), email).toEqual(['ann']);
  for (const phone of [
    '+8613800138000',
    '138-0013-8000',
    '0086 13800138000',
    '8613800138000',
    '１３８００１３８０００',
  ])
    expect(await found(shop, { phone }), phone).toEqual(['ann']);
  expect((await shop.api.ok('GET', '/v1/users?phone=+12025550143')).items).toMatchObject([{ id: 'bo' }]);
  expect(await found(other, { email: ANN.email })).toEqual([]);
  for (const [query, cause] of [
    ['email=ann', /^email: /],
    ['phone=12', /^phone: /],
    ['id=a&email=a@example.com', /only one/],
  ])
    expect((await shop.api('GET', `/v1/users?${query}`)).body).toMatchObject({
      status: 400,
      detail: expect.stringMatching(cause),
    });
});

test('users who share an address are all found, page by page, past the depth of one search', async () => {
  const ids = Array.from({ length: 270 }, (_, index) => `u${index}`);
  const shop = await belfry.tenant({ users: ids.map((id) => ({ id, email: 'desk@example.com' })), accounts: false });
  expect(await found(shop, { email: 'desk@example.com' })).toEqual(ids.sort());
});

test('a changed, cleared or erased address finds nobody, and an erasure leaves no index key', async () => {
  const shop = await belfry.tenant({ users: [ANN], accounts: false });
  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'ann', email: 'new@example.com', phone: null }] });
  const queries = [{ email: ANN.email }, { phone: ANN.phone }, { email: 'new@example.com' }];
  expect(await Promise.all(queries.map((query) => found(shop, query)))).toEqual([[], [], ['ann']]);
  await shop.api.ok('POST', '/v1/users/erase', { user: 'ann' });
  expect(await found(shop, queries[2])).toEqual([]);
  const stored = (await storesOf(belfry.runtime).read()).filter(({ item }) =>
    item?.pk.S.startsWith(`users#${shop.id}#`),
  );
  expect(stored.map(({ item }) => [item.lookupKey, item.secondKey])).toEqual([[undefined, undefined]]);
});

test('a refused event is found by each user that it names, and by its code and type', async () => {
  const scenes = { note: note(), sold: note({ trigger: { event: 'sale', to: 'seller' } }) };
  const shop = await belfry.tenant({ scenes, accounts: false });
  await shop.putEvent('note', { to: ['a', 'b'], bizId: 'several', data: { n: 1 } });
  await shop.putEvent('lost', { to: { users: ['b', 'c'] }, bizId: 'audience' });
  await shop.putEvent('note', { to: 'b', bizId: 'alone', data: { n: 1 } });
  await shop.putEvent('sale', { bizId: 'in data', data: { n: 1, seller: 'a' } });
  await belfry.idle();
  const refused = async (query) =>
    (await all(shop.api, '/v1/refused-events', query, 1)).map(({ bizId }) => bizId).sort();
  expect(await refused({ user: 'a' })).toEqual(['in data', 'several']);
  expect(await refused({ user: 'b' })).toEqual(['alone', 'audience', 'several']);
  expect(await refused({ code: 'unknown_scene' })).toEqual(['audience']);
  expect(await refused({ user: 'b', detailType: 'note' })).toEqual(['alone', 'several']);
  expect(await all(shop.api, '/v1/refused-events', { bizId: 'several' })).toMatchObject([
    { users: ['a', 'b'], userCount: 2 },
  ]);

  await shop.api.ok('POST', '/v1/users/erase', { user: 'a' });
  for (const seconds of [140, 70]) await belfry.advance(seconds);
  expect([await refused({ user: 'a' }), await refused({ user: 'b' })]).toEqual([[], ['alone', 'audience', 'several']]);
});

test('the command finds a user, shows their suppressions, and exports and erases them', async () => {
  const shop = await belfry.tenant({ users: [{ ...ANN, attributes: { note: 'a\u202eb' } }], accounts: false });
  await shop.api.ok('POST', '/v1/suppressions', { channel: 'email', address: 'ann.lee@example.com' });
  const { run, json } = command(shop.id);
  expect((await json('users list --email ANN.LEE@example.com')).items).toMatchObject([{ id: 'ann' }]);
  expect((await run('users show ann')).stdout).toMatch(/email +Ann.Lee@example.com +manual +all +tenant/);
  const { stdout } = await run('users export ann');
  expect(stdout).not.toContain('\u202e');
  expect(JSON.parse(stdout).items).toMatchObject([{ type: 'profile', attributes: { note: 'a\u202eb' } }]);
  expect((await run('users export typo')).stderr).toMatch(/^Nothing is held under this id/);
  expect((await run('users erase typo --confirm typo')).stderr).toMatch(/^No user has this id/);
  expect((await run('users erase ann --confirm bo')).code).toBe(2);
  expect(await json('users erase ann --confirm ann')).toMatchObject({ erasing: true });
  expect(await run('users show ann')).toMatchObject({ code: 1, stdout: 'This user is being erased.\n' });
});

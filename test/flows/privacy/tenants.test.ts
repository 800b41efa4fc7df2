import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { letter, people, send } from '../../support/scenes.ts';
import { placesOf, storesOf } from '../../support/stores.ts';
import { furnishedTenant } from '../../support/world.ts';

const belfry = useBelfry({ shared: true });
const stored = () => storesOf(belfry.runtime).read();
const removalOf = (id) => belfry.operator().ok('GET', `/v1/tenants/${id}/removal`);
const furnished = (id, mark) =>
  furnishedTenant({ ...belfry, tenant: (setup) => belfry.tenant({ ...setup, id }) }, mark);

async function untilRemoved(id) {
  for (let turns = 0; turns < 12 && (await removalOf(id)).status !== 'removed'; turns++) await belfry.advance(75);
  expect(await removalOf(id)).toMatchObject({ status: 'removed', finishedAt: expect.any(String) });
}

test('a removed tenant stops at once and leaves only its archives, and a neighbour with a longer id is untouched', async () => {
  const { shop, user } = await furnished('acme', 'leaving');
  await furnished('acme-2', 'staying');
  const operator = belfry.operator();
  await send(shop, 'timed', { sendAt: belfry.time(30) });
  await shop.api.ok('POST', '/v1/tasks', {
    scene: 'note',
    data: { n: 1 },
    audience: { all: true },
    sendAt: belfry.time(30),
  });
  const socket = await user.socket();
  await belfry.idle();
  const before = await stored();
  const sent = shop.sent().length;

  const scan = belfry.hold({ action: 'Scan', function: 'Worker' });
  expect(await operator('DELETE', '/v1/tenants/acme')).toMatchObject({ status: 202, body: { status: 'removing' } });
  await Promise.all([socket.closed, scan.reached]);
  expect((await shop.api('GET', '/v1/users')).status).toBe(401);
  expect((await user.api('GET', '/v1/inbox')).status).toBe(401);
  expect((await belfry.operator('acme')('GET', '/v1/users')).status).toBe(404);
  expect((await operator('PATCH', '/v1/tenants/acme', { name: 'back' })).status).toBe(404);
  expect((await operator('POST', '/v1/tenants', { id: 'acme' })).body.code).toBe('being_removed');
  expect((await operator.ok('GET', '/v1/tenants')).items).toMatchObject([{ id: 'acme-2' }]);
  await belfry.runtime.advance(31);
  scan.release();
  await belfry.idle();

  // As work that was under way would, behind the first pass.
  await storesOf(belfry.runtime).write(before.find(({ item }) => item?.pk.S.startsWith('users#acme#')));
  await untilRemoved('acme');
  const after = await stored();
  expect(placesOf(after, /leaving/)).toEqual(['archive']);
  const besidesOperatorLog = after.filter(({ item }) => !item?.pk.S.startsWith('audit#*#'));
  expect(placesOf(besidesOperatorLog, /["#/]acme["#/]/)).toEqual(['archive', 'tenant']);
  const neighbours = (all) => all.filter(({ item, path }) => !item?.ttl && /acme-2/.test(item?.pk.S ?? path));
  const keys = (all) =>
    all.flatMap(({ table, item }) => (item?.pk.S.includes('acme-2') ? table + item.pk.S + item.sk.S : []));
  const lasting = before.filter(({ item }) => Number(item?.ttl?.N ?? Infinity) * 1000 > belfry.runtime.now());
  expect(neighbours(after)).toEqual(neighbours(before));
  expect(keys(after)).toEqual(keys(lasting));
  expect(shop.sent()).toHaveLength(sent);
  expect(belfry.logs().filter(({ level }) => level === 'error')).toEqual([]);

  await shop.putEvent('note', { to: 'u1', data: { n: 1 } });
  await belfry.idle();
  expect((await belfry.operator('*').ok('GET', '/v1/refused-events')).items).toMatchObject([
    { code: 'unknown_tenant' },
  ]);

  await operator.ok('DELETE', '/v1/tenants/acme?archives=delete');
  await untilRemoved('acme');
  expect(placesOf(await stored(), /leaving/)).toEqual([]);
  expect(placesOf(await stored(), /staying/)).toContain('archive');

  const { apiKey } = await operator.ok('POST', '/v1/tenants', { id: 'acme' });
  expect((await belfry.as(apiKey).ok('GET', '/v1/users')).items).toEqual([]);
  expect((await shop.api('GET', '/v1/users')).status).toBe(401);
}, 240_000);

test("a tenant named like one of the deployment's own items goes without it", async () => {
  await belfry.tenant({ id: 'transactional', users: people('u1'), scenes: { note: letter() }, accounts: false });
  const lane = { table: 'main', item: { pk: { S: 'lane#transactional' }, sk: { S: 'behind' }, until: { N: '1' } } };
  await storesOf(belfry.runtime).write(lane);
  await belfry.operator().ok('DELETE', '/v1/tenants/transactional');
  await untilRemoved('transactional');
  expect(placesOf(await stored(), /"pk":\{"S":"\w+#transactional["#]/)).toEqual(['lane', 'tenant']);
  expect((await belfry.operator()('DELETE', '/v1/tenants/nobody')).status).toBe(404);
});

test('no role but the worker may scan', () => {
  const policies = belfry.runtime.stack.all('AWS::IAM::Policy');
  const scanning = policies.filter(({ props }) => JSON.stringify(props).includes('dynamodb:Scan'));
  expect(scanning.map(({ props }) => props.PolicyName)).toEqual([expect.stringContaining('Worker')]);
});

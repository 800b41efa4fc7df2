import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { note, people, titles } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const setUp = (scenes = {}) =>
  belfry.tenant({ users: people('u1'), scenes: { note: note(), ...scenes }, accounts: false });
const refused = async (api) => (await api.ok('GET', '/v1/refused-events')).items;
const inboxOf = async (shop, user = 'u1') => titles(await (await shop.asUser(user)).inbox());

test('the key is the first present of dedupeKey, bizId and Idempotency-Key, on both paths', async () => {
  const shop = await setUp();
  const post = async (n, keys, header) => {
    const body = { scene: 'note', to: 'u1', data: { n }, ...keys };
    const { status, body: answer } = await shop.api(
      'POST',
      '/v1/notifications',
      body,
      header && { 'idempotency-key': header },
    );
    expect(status).toBe(202);
    return answer.notifications[0].duplicate;
  };
  expect(await post('a', { bizId: 7 }, 'h1')).toBe(false);
  expect(await post('b', { bizId: '7' }, 'h2')).toBe(true);
  expect(await post('c', { bizId: 7, dedupeKey: 'second' })).toBe(false);
  expect(await post('d', {}, 'h1')).toBe(false);
  expect(await post('e', {}, 'h1')).toBe(true);
  expect(await post('f', {})).toBe(false);
  expect(await post('g', {})).toBe(false);
  await shop.putEvent('note', { to: 'u1', bizId: 7, data: { n: 'h' } });
  await belfry.idle();
  expect(await inboxOf(shop)).toEqual(['g', 'f', 'd', 'c', 'a']);
});

test('an event with no business key is named by its id, so a redelivery is dropped', async () => {
  const shop = await setUp();
  const write = belfry.hold({ function: 'Intake', action: 'PutItem' }, 'after');
  await shop.putEvent('note', { to: 'u1', data: { n: 'x' } });
  (await write.reached).kill();
  write.release();
  await belfry.advance(120);
  await shop.putEvent('note', { to: 'u1', data: { n: 'x' } });
  await belfry.idle();
  expect(await inboxOf(shop)).toEqual(['x', 'x']);
});

test('over HTTP, a stranger among the recipients refuses the whole call and is not created', async () => {
  const shop = await setUp();
  const { status, headers, body } = await shop.api('POST', '/v1/notifications', {
    scene: 'note',
    to: ['u1', 'eve'],
    data: { n: 1 },
  });
  expect([status, headers.get('content-type'), body.code]).toEqual([422, 'application/problem+json', 'unknown_user']);
  expect(body.detail).toContain('"eve"');
  expect(await inboxOf(shop)).toEqual([]);
  expect((await shop.api.ok('GET', '/v1/users?id=eve')).items).toEqual([]);
});

test('on the bus, a stranger holds up no one, and a replay reaches them once they are a user', async () => {
  const shop = await setUp();
  await shop.putEvent('note', { to: ['u1', 'late'], data: { n: 'hello' } });
  await belfry.idle();
  expect(await inboxOf(shop)).toEqual(['hello']);
  const [entry, ...others] = await refused(shop.api);
  expect(others).toEqual([]);
  expect(entry).toMatchObject({ code: 'unknown_user', detailType: 'note', detail: { to: ['u1', 'late'] } });

  expect((await shop.api('POST', `/v1/refused-events/${entry.id}/replay`)).status).toBe(422);
  expect(await refused(shop.api)).toHaveLength(1);
  await shop.api.ok('POST', '/v1/users', { users: people('late') });
  await shop.api.ok('POST', `/v1/refused-events/${entry.id}/replay`);
  expect([await inboxOf(shop), await inboxOf(shop, 'late')]).toEqual([['hello'], ['hello']]);
  expect(await refused(shop.api)).toEqual([]);
});

test('each kind of bad event is stored with a reason that names the cause', async () => {
  const shop = await setUp();
  const deep = JSON.parse(`${'{"a":'.repeat(40)}1${'}'.repeat(40)}`);
  const cases = [
    ['nope', { to: 'u1' }, 'no scene "nope"'],
    ['note', { to: 'u1' }, 'data.n: is required'],
    ['note', { data: { n: 1 } }, 'to: is required'],
    ['note', { to: 'u1', data: { n: 1 }, colour: 'red' }, 'colour: unknown field'],
    ['note', { to: 'u1', data: { n: 1 }, lane: 'express' }, 'lane:'],
    ['note', { to: 'u1', data: { n: 1 }, lane: { a: 1 } }, 'lane:'],
    ['note', { to: 'u1', data: { n: 1 }, sendAt: '2027-03-01 08:00' }, 'sendAt: must be an RFC 3339 time'],
    ['note', { to: 'u1', data: deep }, 'data: must nest at most'],
    ['note', { to: 'u1', data: { n: '长'.repeat(20_000) } }, 'data: must be at most'],
    ['note', { to: 'u1', data: { n: 'x'.repeat(600_000) } }, 'An event must fit'],
  ];
  for (const [scene, detail] of cases) await shop.putEvent(scene, detail);
  await belfry.idle();
  const reasons = (await refused(shop.api)).map(({ reason }) => reason);
  expect(reasons).toHaveLength(cases.length);
  for (const [, , reason] of cases) expect(reasons).toContainEqual(expect.stringContaining(reason));
  expect(await inboxOf(shop)).toEqual([]);
});

test('an event whose source and tenant disagree is shown to the operator alone, until the source is assigned', async () => {
  const [shop, other] = await Promise.all([setUp(), setUp()]);
  await shop.putEvent('note', { to: 'u1', data: { n: 'forged' } }, other.id);
  await shop.putEvent('note', '{"to":"u1"}');
  await belfry.idle();
  expect([await refused(shop.api), await refused(other.api), await inboxOf(shop)]).toEqual([[], [], []]);
  expect((await shop.api('GET', '/v1/refused-events', undefined, { 'belfry-tenant': '*' })).status).toBe(403);
  const entries = await refused(belfry.operator('*'));
  expect(entries.map(({ code }) => code).sort()).toEqual(['invalid_request', 'wrong_source']);

  await belfry.operator().ok('PATCH', `/v1/tenants/${shop.id}`, { sources: [other.id] });
  await belfry
    .operator('*')
    .ok('POST', `/v1/refused-events/${entries.find(({ code }) => code === 'wrong_source').id}/replay`);
  expect(await inboxOf(shop)).toEqual(['forged']);
});

test('marketing is never written by intake or relayed, whether or not the event names its lane', async () => {
  const shop = await setUp({ promo: note({ lane: 'marketing' }) });
  const socket = await (await shop.asUser('u1')).socket();
  const [intake, relay] = [belfry.record({ function: 'Intake' }), belfry.record({ function: 'Relay' })];
  await shop.putEvent('promo', { to: 'u1', lane: 'marketing', data: { n: 'named' } });
  await belfry.idle();
  expect(intake).toEqual([]);
  await shop.putEvent('promo', { to: 'u1', data: { n: 'unnamed \uffff' } });
  await belfry.idle();
  await shop.api.ok('POST', '/v1/notifications', { scene: 'promo', to: 'u1', data: { n: 'http' } });
  await belfry.idle();
  expect(intake.filter(({ action }) => action === 'PutItem')).toEqual([]);
  expect(relay).toEqual([]);
  expect(await inboxOf(shop)).toEqual(['http', 'unnamed \uffff', 'named']);
  await expect.poll(() => socket.frames).toHaveLength(3);
});

test('an order is accepted while every marketing worker is stuck', async () => {
  const shop = await setUp({ promo: note({ lane: 'marketing' }) });
  const gate = Promise.withResolvers();
  belfry.intercept({ function: 'Worker', action: 'PutItem' }, (_, proceed) => gate.promise.then(proceed));
  await Promise.all(Array.from({ length: 60 }, (_, n) => shop.putEvent('promo', { to: 'u1', data: { n } })));
  await shop.putEvent('note', { to: 'u1', data: { n: 'order' } });
  await expect.poll(() => inboxOf(shop)).toEqual(['order']);
  gate.resolve();
  await belfry.idle();
});

test('numbers arrive as they were written, and a long integer names its user', async () => {
  const id = '12345678901234567890';
  const shop = await setUp();
  await shop.api.ok('POST', '/v1/users', `{"users":[{"id":${id}}]}`);
  await shop.putEvent('note', `{"tenant":"${shop.id}","to":${id},"bizId":9007199254740993,"data":{"n":99.50}}`);
  await belfry.idle();
  expect(await (await shop.asUser(id)).inbox()).toMatchObject([{ title: '99.50', bizId: '9007199254740993' }]);
});

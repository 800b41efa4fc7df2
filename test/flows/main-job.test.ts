import { expect, test } from 'vitest';
import { DEMO_SCENES } from '../../local/demo-data.ts';
import { useBelfry } from '../support/belfry.ts';
import { letter, note, people, send, statusOf, titles } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const order = { to: 'u1', bizId: 'A-1', data: { orderNo: 'A-1' } };

async function shopper() {
  const shop = await belfry.tenant({ users: people('u1'), scenes: { ...DEMO_SCENES, note: note(), letter: letter() } });
  const user = await shop.asUser('u1');
  return { shop, user, socket: await user.socket() };
}

/** Frames keep their order, so once the pong is here every earlier alert is too. */
async function alertsOn(socket) {
  socket.send({ type: 'ping' });
  await expect.poll(() => socket.frames.at(-1)).toEqual({ type: 'pong' });
  return socket.frames.filter(({ type }) => type !== 'pong');
}

test('an order on the bus becomes an inbox item, a live alert and an email', async () => {
  const { shop, user, socket } = await shopper();
  await shop.putEvent('order:paid', order);
  await belfry.idle();

  const [item, ...others] = await user.inbox();
  expect(others).toEqual([]);
  expect(item).toMatchObject({
    kind: 'notification',
    category: 'orders',
    title: 'Order A-1 is paid',
    bizId: 'A-1',
    read: false,
  });
  expect(await alertsOn(socket)).toEqual([{ type: 'inbox.changed', id: item.id, alert: 'toast' }]);
  expect(shop.sent()).toMatchObject([
    { channel: 'email', provider: 'ses', to: 'u1@example.com', subject: 'Order A-1 is paid' },
  ]);
  expect(await statusOf(shop, item.id)).toMatchObject({
    status: 'sent',
    deliveries: [
      { channel: 'in_app', status: 'delivered' },
      { channel: 'email', status: 'sent', attempts: [{ provider: 'ses', outcome: 'sent' }] },
      { channel: 'sms', status: 'skipped', reason: 'no_address' },
      { channel: 'app_push', status: 'skipped', reason: 'no_address' },
    ],
  });
});

test('50 copies at once give one of each, and a replay after a delete gives none', async () => {
  const { shop, user, socket } = await shopper();
  await Promise.all(Array.from({ length: 50 }, () => shop.putEvent('order:paid', order)));
  await belfry.idle();
  const items = await user.inbox();
  expect(items).toHaveLength(1);
  expect(await alertsOn(socket)).toHaveLength(1);
  expect(shop.sent()).toHaveLength(1);
  expect(await statusOf(shop, items[0].id)).toMatchObject({ duplicates: 49 });

  await user.api.ok('DELETE', `/v1/inbox/${items[0].id}`);
  await shop.putEvent('order:paid', order);
  await belfry.advance(300);
  expect(await user.inbox()).toEqual([]);
  expect((await alertsOn(socket)).filter(({ id }) => id)).toHaveLength(1);
  expect(shop.sent()).toHaveLength(1);
});

test('two tenants with the same user id see nothing of each other', async () => {
  const [red, blue] = await Promise.all([shopper(), shopper()]);
  const [redId] = await Promise.all([send(red.shop, 'red', { bizId: 'k' }), send(red.shop, 'red 2')]);
  await belfry.idle();
  expect(await blue.user.inbox()).toEqual([]);
  expect(await alertsOn(blue.socket)).toEqual([]);
  expect((await blue.shop.api('GET', `/v1/notifications/${redId}`)).status).toBe(404);
  expect((await blue.shop.api('POST', `/v1/notifications/${redId}/recall`)).status).toBe(404);
  expect((await blue.user.api('POST', `/v1/inbox/${redId}/read`)).status).toBe(404);
  expect((await blue.shop.api.ok('GET', '/v1/notifications?bizId=k')).items).toEqual([]);
  const { cursor } = await red.user.api.ok('GET', '/v1/inbox?limit=1');
  expect((await blue.user.api('GET', `/v1/inbox?cursor=${cursor}`)).status).toBe(400);

  await send(blue.shop, 'blue', { bizId: 'k' });
  expect(titles(await blue.user.inbox())).toEqual(['blue']);
});

test('with the stream dropped, the sweeper still sends the email, once', async () => {
  const { shop } = await shopper();
  belfry.dropStream();
  await shop.putEvent('order:paid', order);
  await belfry.idle();
  expect(shop.sent()).toEqual([]);
  for (const _ of [1, 2, 3, 4]) {
    await belfry.advance(61);
    expect(shop.sent()).toHaveLength(1);
  }
});

test('a crash just after the write loses nothing and doubles nothing', async () => {
  const { shop, user } = await shopper();
  const write = belfry.hold({ function: 'Intake', action: 'PutItem' }, 'after');
  await shop.putEvent('order:paid', order);
  (await write.reached).kill();
  write.release();
  await belfry.advance(120);
  expect(await user.inbox()).toHaveLength(1);
  expect(shop.sent()).toHaveLength(1);
});

test.each([
  ['the bus', (shop, n) => shop.putEvent('note', { to: 'u1', bizId: n, data: { n } })],
  ['HTTP', (shop, n) => send(shop, n, { bizId: n })],
])('a warm in-app notification from %s costs at most 4 DynamoDB requests and one item', async (_, deliver) => {
  const { shop } = await shopper();
  // Enough at once to warm every instance that could take the next one.
  await Promise.all(Array.from({ length: 60 }, (_, n) => deliver(shop, `warm ${n}`)));
  await belfry.advance(5);
  await deliver(shop, 'again');
  await belfry.advance(5);

  const before = belfry.usage().dynamodb;
  await deliver(shop, 'measured');
  await belfry.idle();
  const after = belfry.usage().dynamodb;
  expect(after.requests - before.requests).toBeLessThanOrEqual(4);
  expect(after.itemsCreated - before.itemsCreated).toBe(1);
  expect(after.writeUnits - before.writeUnits).toBeLessThanOrEqual(4);
});

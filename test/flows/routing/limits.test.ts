import { expect, onTestFinished, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { nextMinute, openShop, person, scene, times } from './shops.ts';

const belfry = useBelfry({ shared: true });
const limited = (channels, more = {}) => scene(channels, { userLimit: undefined, ...more });
const marketing = (channels) => scene(channels, { lane: 'marketing' });

async function burst(shop, count, more = {}) {
  const ids = await times(count, () => shop.post(more));
  await belfry.idle();
  return ids;
}

test('of 12 notifications at once, 5 a minute go out on all their channels, and the inbox gets all', async () => {
  const shop = await openShop(belfry, limited(['in_app', 'sms', 'email']));
  await burst(shop, 12);
  const texts = (channel) =>
    shop
      .sent(channel)
      .map(({ text }) => text)
      .sort();
  expect(texts('sms')).toHaveLength(5);
  expect(texts('email')).toEqual(texts('sms'));
  expect(await (await shop.asUser('u1')).inbox()).toHaveLength(12);
  await belfry.advance(61);
  expect(texts('sms')).toHaveLength(10);
  await belfry.advance(61);
  expect([texts('sms').length, new Set(texts('email')).size]).toEqual([12, 12]);
});

test("marketing over the user limit is skipped and leaves an order's allowance, and scenes can have their own", async () => {
  const scenes = {
    order: limited(['sms']),
    busy: limited(['app_push'], { userLimit: 7 }),
    code: limited(['mini_program'], { critical: true }),
  };
  const shop = await openShop(belfry, limited(['email'], { lane: 'marketing' }), { scenes });
  const offers = await burst(shop, 7);
  await Promise.all(Object.keys(scenes).map((code) => burst(shop, 8, { scene: code })));

  expect(['email', 'sms', 'app_push', 'mini_program'].map((channel) => shop.sent(channel).length)).toEqual([
    5, 5, 7, 8,
  ]);
  expect(
    (await Promise.all(offers.map(shop.states))).flat().filter((state) => state === 'email skipped user_limit'),
  ).toHaveLength(2);
});

test("tenants' SES accounts count against the AWS account's one quota", async () => {
  const shops = await times(2, () => openShop(belfry, scene(['email'])));
  const counted = belfry.record({ action: 'UpdateItem', input: 'rate#' });
  for (const shop of shops) await shop.send();
  expect(new Set(counted.map(({ input }) => input.Key.pk.S.replace(/#\d+$/, '')))).toEqual(new Set(['rate#*#ses']));
});

test('marketing that a tenant has paused waits at no cost, even between the inbox and the send, and orders do not', async () => {
  const scenes = {
    order: scene(['sms'], { lane: 'transactional' }),
    later: marketing([{ channel: 'email', afterSeconds: 30 }]),
  };
  const shop = await openShop(belfry, marketing(['in_app', 'email']), { scenes });
  await shop.send({ scene: 'later' });
  await shop.api.ok('PUT', '/v1/lanes/marketing', { paused: true });
  await shop.send();
  await shop.send({ scene: 'order' });
  await belfry.advance(61);
  const rewrites = belfry.record({ action: 'PutItem', input: `"${shop.id}#` });
  for (let step = 0; step < 4; step++) await belfry.advance(600);
  expect(rewrites).toEqual([]);
  const user = await shop.asUser('u1');
  expect(shop.sent()).toMatchObject([{ channel: 'sms' }]);
  expect(await user.inbox()).toEqual([]);

  await shop.api.ok('PUT', '/v1/lanes/marketing', { paused: false });
  await belfry.advance(61);
  expect(shop.sent('email')).toHaveLength(2);
  expect(await user.inbox()).toHaveLength(1);
});

test('the operator can slow marketing for all tenants together', async () => {
  const shops = await times(2, () => openShop(belfry, marketing(['email'])));
  const throttle = (body) => belfry.operator('*').ok('PUT', '/v1/lanes/marketing', body);
  await throttle({ perMinute: 4 });
  onTestFinished(() => throttle({}));
  await nextMinute(belfry);
  await Promise.all(shops.map((shop) => burst(shop, 5)));
  const totals = [];
  for (let minute = 0; minute < 3; minute++) {
    totals.push(shops.flatMap((shop) => shop.sent()).length);
    await nextMinute(belfry);
  }
  expect(totals).toEqual([4, 8, 10]);
});

test("a tenant's message does not wait behind another tenant's flood in its lane", async () => {
  const users = await times(100, (n) => person(`u${n}`));
  const [big, small] = await Promise.all([
    openShop(belfry, scene(['app_push']), { users, providers: { app_push: ['fcm'] } }),
    openShop(belfry, scene(['app_push'])),
  ]);
  const gates = [];
  const stop = belfry.intercept({ service: 'provider', input: 'messages:send' }, (_, proceed) =>
    new Promise((open) => gates.push(open)).then(proceed),
  );
  const queued = belfry.record({ action: 'SendMessageBatch' });
  const inQueue = () => queued.flatMap(({ input }) => input.Entries).length;
  await big.post({ to: users.map(({ id }) => id) });
  await expect.poll(inQueue).toBe(100);
  await small.post();
  await expect.poll(inQueue).toBe(101);

  // One call is answered at a time, so the order of the sends is that of the queue.
  while (!small.sent().length && big.sent().length < 100) {
    const before = big.sent().length;
    await expect.poll(() => gates.length + small.sent().length).toBeGreaterThan(0);
    gates.shift()?.();
    await expect.poll(() => big.sent().length + small.sent().length).toBeGreaterThan(before);
  }
  expect(big.sent().length).toBeLessThan(55);
  stop();
  for (const open of gates) open();
  await belfry.idle();
});

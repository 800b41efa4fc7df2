import { describe, expect, test } from 'vitest';
import { awsJson } from '../../../local/aws/service.ts';
import { useBelfry } from '../../support/belfry.ts';
import { people } from '../../support/tasks.ts';
import { openShop, scene } from './shops.ts';

const belfry = useBelfry({ shared: true });
const KEYS = { bizId: 'order-1', dedupeKey: 'reminder-1' };
const reminder = scene(['in_app', { channel: 'email', afterSeconds: 600 }]);
const paid = scene(['in_app'], { cancels: ['s'] });

async function shopOf(count = 2) {
  const shop = await openShop(belfry, reminder, { users: people(count), scenes: { paid } });
  const { ok } = shop.api;
  const message = { scene: 's', ...KEYS, data: { n: 1 } };
  const audience = { users: ['u0', 'u1'] };
  return {
    ...shop,
    send: {
      'a single send': (to = audience.users) => ok('POST', '/v1/notifications', { ...message, to }),
      'a task': () => ok('POST', '/v1/tasks', { ...message, audience }),
      async "a schedule's run"() {
        const { id } = await ok('POST', '/v1/tasks', { ...message, audience, cron: '* * * * *' });
        await belfry.advance(
          (Date.parse((await ok('GET', `/v1/tasks/${id}`)).nextRunAt) - belfry.runtime.now()) / 1000 + 1,
        );
        await ok('POST', `/v1/tasks/${id}/pause`);
      },
    },
    cancel: (key, to?) => ok('POST', '/v1/notifications/cancel', { scene: 's', [key]: KEYS[key], to }),
    /** Those of `users` who still have the reminder in their inbox. */
    async holders(users = audience.users) {
      const has = async (user) => (await (await shop.asUser(user)).inbox()).some(({ title }) => title === 'Order 1');
      const found = await Promise.all(users.map(has));
      return users.filter((_, index) => found[index]);
    },
    mailed: () =>
      shop
        .sent('email')
        .filter(({ from }) => from.includes(shop.id))
        .map(({ to }) => to.split('@')[0]),
  };
}

/** Makes a global index answer as if it had not caught up with anything. */
const emptyIndex = (name) =>
  belfry.intercept({ action: 'Query', input: `"IndexName":"${name}"` }, async () => awsJson({ Items: [] }));

describe.each(['a single send', 'a task', "a schedule's run"])('%s with both keys', (way) => {
  test.each([
    ['bizId', 'after'],
    ['dedupeKey', 'after'],
    ['bizId', 'before'],
  ])('is stopped for one user by a cancel of its %s that comes %s it, while the index lags', async (key, when) => {
    const shop = await shopOf();
    emptyIndex('lookup');
    if (when === 'before') await shop.cancel(key, 'u0');
    await shop.send[way]();
    await belfry.idle();
    if (when === 'after') await shop.cancel(key, 'u0');
    expect(await shop.holders()).toEqual(['u1']);
    await belfry.advance(610);
    expect(shop.mailed()).toEqual(['u1']);
  });

  test('is stopped by a scene that cancels it, and for everyone by its dedupeKey', async () => {
    const shop = await shopOf();
    await shop.send[way]();
    await belfry.idle();
    await shop.api.ok('POST', '/v1/notifications', { scene: 'paid', to: 'u0', bizId: KEYS.bizId, data: { n: 2 } });
    expect(await shop.holders()).toEqual(['u1']);
    await shop.cancel('dedupeKey');
    await belfry.advance(5);
    expect(await shop.holders()).toEqual([]);
    await belfry.advance(610);
    expect(shop.mailed()).toEqual([]);
  });
});

test('a cancel for everyone stops the email of a notification that the index never lists', async () => {
  const shop = await shopOf();
  emptyIndex('lookup');
  await shop.send['a single send']();
  await shop.cancel('bizId');
  await belfry.advance(610);
  expect([shop.mailed(), await shop.holders()]).toEqual([[], []]);
});

test.each([
  ['a single send', 'its alias', 'alias#'],
  ['a single send', 'its notification', '"dedupeKey":{"S"'],
  ['a task', 'its notification', '"dedupeKey":{"S"'],
])('a cancel that overtakes %s just before it writes %s leaves nothing', async (way, _, input) => {
  const shop = await shopOf();
  const write = belfry.hold({ action: 'PutItem', input });
  const sending = shop.send[way]();
  await write.reached;
  await shop.cancel('bizId', ['u0', 'u1']);
  write.release();
  await sending;
  await belfry.advance(610);
  expect([shop.mailed(), await shop.holders()]).toEqual([[], []]);
});

test('critical marketing does not override an opt-out, and its category can be switched off', async () => {
  const shop = await openShop(belfry, scene(['email'], { lane: 'marketing', category: 'offers', critical: true }));
  await shop.prefer({ categories: { offers: { email: false } } });
  expect(await shop.states(await shop.send())).toEqual(['email skipped opted_out']);
  const { items } = await (await shop.asUser('u1')).api.ok('GET', '/v1/preferences/categories');
  expect(items).toMatchObject([{ id: 'offers', channels: ['email'], critical: false }]);
});

test('an opt-out while a slow account fails keeps the message from the next account', async () => {
  const shop = await openShop(belfry, scene(['sms']), { providers: { sms: ['twilio', 'aliyun'] } });
  const { standIns } = belfry.runtime;
  standIns.script({ provider: 'twilio' }, 'unavailable');
  standIns.setProviderMode('twilio', { mode: 'ok', latencyMs: 1100 });
  const claim = belfry.hold({ action: 'PutItem', input: '"sending"' });
  const id = await shop.post();
  await claim.reached;
  await shop.prefer({ channels: { sms: false } });
  claim.release();
  await belfry.idle();
  expect([shop.sent(), await shop.states(id)]).toEqual([[], ['sms skipped opted_out']]);
});

test('an opt-out while a sender waits for its permit keeps the message from the provider', async () => {
  const providers = { sms: [{ provider: 'twilio', perMinute: 60 }] };
  const shop = await openShop(belfry, scene(['sms'], { lane: 'transactional' }), { providers });
  // This second's only permit is gone, so the sender takes the next second's.
  const stop = belfry.intercept({ action: 'UpdateItem', input: `"rate#${shop.id}#` }, async () => {
    stop();
    await shop.prefer({ channels: { sms: false } });
    return awsJson({ __type: 'ConditionalCheckFailedException' }, 400);
  });
  const id = await shop.send();
  expect([shop.sent(), await shop.states(id)]).toEqual([[], ['sms skipped opted_out']]);
});

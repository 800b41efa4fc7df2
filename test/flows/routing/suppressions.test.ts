import { expect, test } from 'vitest';
import { fingerprint, shardOf } from '../../../lambdas/platform/ids.ts';
import { useBelfry } from '../../support/belfry.ts';
import { storesOf } from '../../support/stores.ts';
import { openShop, scene } from './shops.ts';

const belfry = useBelfry({ shared: true });
const standIns = () => belfry.runtime.standIns;

/** The scene `s` is an order, and `promo` is marketing. `next` gives what becomes of one of each. */
async function shopOn(channel, provider) {
  const scenes = { promo: scene([channel], { lane: 'marketing' }) };
  const order = scene([channel], { lane: 'transactional' });
  const shop = await openShop(belfry, order, { scenes, providers: { [channel]: [provider] } });
  const state = async (code) => (await shop.states(await shop.send({ scene: code })))[0].replace(`${channel} `, '');
  const causes = async () =>
    (await shop.suppressions()).flatMap((each) => each.causes.map(({ reason, scope }) => `${reason} ${scope}`));
  return { ...shop, causes, next: async () => ({ order: await state('s'), promo: await state('promo') }) };
}
const ORDERS_ONLY = { order: 'sent', promo: 'skipped suppressed' };
const NOTHING = { order: 'skipped suppressed', promo: 'skipped suppressed' };

const postJson = async (url, body) =>
  expect((await fetch(url, { method: 'POST', body: JSON.stringify(body) })).status).toBe(200);

test("Aliyun's promotional opt-out, in an answer or a report, stops marketing and no order", async () => {
  const answered = await shopOn('sms', 'aliyun');
  standIns().script({ to: answered.user.phone }, { status: 200, body: { Code: 'isv.BLACK_KEY_CONTROL_LIMIT' } });
  await answered.send({ scene: 'promo' });

  const reported = await shopOn('sms', 'aliyun');
  await reported.send({ scene: 'promo' });
  const [[{ receiptUrl }], [{ to, reference }]] = [await reported.accounts('sms'), reported.sent()];
  await postJson(receiptUrl, [
    { phone_number: to, success: false, err_code: 'isv.CUSTOMER_REFUSED', out_id: reference },
  ]);

  for (const shop of [answered, reported]) {
    expect(await shop.next()).toEqual(ORDERS_ONLY);
    const listed = [{ address: shop.user.phone, reason: 'no_consent', scope: 'marketing' }];
    expect(await shop.suppressions()).toMatchObject(listed);
    const { items } = await shop.api.ok('GET', '/v1/users/export?user=u1');
    expect(items[0].suppressions).toMatchObject(listed);
  }
});

async function sendgridShop() {
  const shop = await shopOn('email', 'sendgrid');
  const account = standIns()
    .demoAccounts(shop.id)
    .email.find(({ id }) => id === 'sendgrid');
  const unsigned = { ...account, settings: { from: account.settings.from } };
  const { accounts } = await shop.api.ok('PUT', '/v1/channels/email/accounts', { accounts: [unsigned] });
  await shop.send({ scene: 'promo' });
  const [{ to: email, reference }] = shop.sent();
  const report = (event, asm_group_id, second) =>
    postJson(accounts[0].receiptUrl, [{ event, email, reference, asm_group_id, timestamp: 1_700_000_000 + second }]);
  return { shop, report };
}

test('a SendGrid group event that comes late or again brings back no suppression that has ended', async () => {
  const { shop, report } = await sendgridShop();
  await report('group_resubscribe', 7, 2);
  await report('group_unsubscribe', 7, 1);
  await Promise.all([report('group_unsubscribe', 8, 1), report('group_resubscribe', 8, 2)]);
  expect(await shop.causes()).toEqual([]);

  await report('group_unsubscribe', 7, 3);
  await shop.api.ok('POST', '/v1/suppressions/lift', { channel: 'email', address: shop.user.email });
  await report('group_unsubscribe', 7, 3);
  expect(await shop.causes()).toEqual([]);
  await report('group_unsubscribe', 7, 4);
  expect(await shop.causes()).toEqual(['unsubscribed marketing']);
});

test('leaving a SendGrid group stops marketing until that group is rejoined, and hides no later unsubscribe', async () => {
  const { shop, report } = await sendgridShop();
  await report('group_unsubscribe', 7, 1);
  await report('group_unsubscribe', 7, 3);
  await report('group_resubscribe', 7, 2);
  await report('group_resubscribe', 8, 4);
  expect(await shop.next()).toEqual(ORDERS_ONLY);
  await report('unsubscribe', undefined, 5);
  expect(await shop.causes()).toEqual(['unsubscribed all', 'unsubscribed marketing']);
  await report('group_resubscribe', 7, 6);
  expect(await shop.causes()).toEqual(['unsubscribed all']);
  expect(await shop.next()).toEqual(NOTHING);
});

test.each([
  ['sms', 'twilio', { status: 400, body: { code: 30006 } }],
  ['mini_program', 'wechat', { status: 200, body: { errcode: 40003 } }],
])(
  "on %s, a refusal by %s that can be the sender's fault fails one message only",
  async (channel, provider, answer) => {
    const shop = await shopOn(channel, provider);
    standIns().script({ provider }, answer);
    expect(await shop.next()).toEqual({ order: expect.stringMatching(/^final_failed/), promo: 'sent' });
    expect(await shop.suppressions()).toEqual([]);
  },
);

test('a dead push token that is then suppressed by hand stays suppressed when it is registered again', async () => {
  const shop = await shopOn('app_push', 'jpush');
  const [token] = shop.user.pushTokens;
  standIns().script({ to: token }, 'dead_address');
  await shop.send();
  await shop.api.ok('POST', '/v1/suppressions', { channel: 'app_push', address: token });
  expect(await shop.causes()).toEqual(['manual all', 'dead_address all']);
  await (await shop.asUser('u1')).api.ok('POST', '/v1/devices', { token });
  expect(await shop.causes()).toEqual(['manual all']);
  expect(await shop.next()).toEqual(NOTHING);
});

test('START lifts a STOP and leaves a narrower cause, and lifting by reason leaves a STOP', async () => {
  const shop = await shopOn('sms', 'twilio');
  const address = { channel: 'sms', address: shop.user.phone };
  await shop.send();
  await shop.api.ok('POST', '/v1/suppressions', { ...address, scope: 'marketing' });
  await shop.receipts(shop.sent()[0], 'stop');
  expect(await shop.suppressions()).toMatchObject([{ reason: 'no_consent', scope: 'all' }]);
  await shop.receipts(shop.sent()[0], 'start');
  expect(await shop.next()).toEqual(ORDERS_ONLY);

  await shop.receipts(shop.sent()[0], 'stop');
  await shop.api.ok('POST', '/v1/suppressions/lift', { ...address, reason: 'manual' });
  expect(await shop.causes()).toEqual(['no_consent all']);
});

test('a suppression stored by release 0.1.0 covers every lane, and keeps each cause that is added at once', async () => {
  const shop = await shopOn('sms', 'twilio');
  const address = shop.user.phone;
  const sk = fingerprint('sms', address);
  const texts = { pk: `suppressed#${shop.id}#${shardOf(sk, 8)}`, sk, channel: 'sms', address, reason: 'no_consent' };
  const item = Object.fromEntries(Object.entries(texts).map(([name, S]) => [name, { S }]));
  await storesOf(belfry.runtime).write({ table: 'main', item: { ...item, createdAt: { N: '1000' }, v: { N: '1' } } });
  expect(await shop.suppressions()).toMatchObject([{ scope: 'all', createdAt: '1970-01-01T00:00:01.000Z' }]);
  expect(await shop.next()).toEqual(NOTHING);

  const add = (scope) => shop.api.ok('POST', '/v1/suppressions', { channel: 'sms', address, scope });
  await Promise.all(['marketing', 'all', 'all'].map(add));
  expect(await shop.causes()).toEqual(['manual all', 'no_consent all', 'manual marketing']);
  await shop.api.ok('POST', '/v1/suppressions/lift', { channel: 'sms', address });
  expect(await shop.suppressions()).toEqual([]);
});

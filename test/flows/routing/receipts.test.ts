import { describe, expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { openShop, scene } from './shops.ts';

const belfry = useBelfry({ shared: true });
const standIns = () => belfry.runtime.standIns;
const WITH_RECEIPTS = [
  ['email', 'ses'],
  ['email', 'sendgrid'],
  ['sms', 'twilio'],
  ['sms', 'aliyun'],
  ['mini_program', 'wechat'],
];

/** A shop whose chain falls back from one provider to push. */
const through = (channel, provider, more = {}) =>
  openShop(belfry, scene([[channel, 'app_push']]), { providers: { [channel]: [provider] }, ...more });

describe.each(WITH_RECEIPTS)('%s through %s', (channel, provider) => {
  test('accepted becomes delivered or failed, a failure starts the next channel once, and late news undoes nothing', async () => {
    const shop = await through(channel, provider);
    const [first, second] = [await shop.send(), await shop.send()];
    expect(await shop.states(first)).toEqual([`${channel} sent`, 'app_push skipped not_needed']);

    await shop.receipts(shop.sent()[0], 'failed', 'failed');
    await shop.receipts(
      shop.sent()[1],
      'delivered',
      ...(['aliyun', 'wechat'].includes(provider) ? [] : ['pending']),
      'failed',
      'delivered',
    );
    expect((await shop.view(first)).deliveries).toMatchObject([
      { status: 'failed', attempts: [{ receipt: 'failed' }] },
      { status: 'sent' },
    ]);
    expect(await shop.states(second)).toEqual([`${channel} delivered`, 'app_push skipped not_needed']);
    expect(shop.sent('app_push')).toMatchObject([{ text: 'Order 1' }]);
    expect(await shop.suppressions()).toEqual([]);
  });

  test.each(['delivered', 'failed'])("a %s receipt that overtakes the sender's record counts", async (kind) => {
    const shop = await through(channel, provider);
    const held = belfry.hold({ function: 'Senders', action: 'PutItem', input: '"outcome"' });
    const id = await shop.post();
    await held.reached;
    await shop.report(shop.sent()[0], kind);
    const settled = async () => (await shop.view(id)).deliveries[0];
    if (provider !== 'wechat') await expect.poll(settled).toMatchObject({ status: kind });
    held.release();
    await belfry.idle();
    expect(await settled()).toMatchObject({ status: kind, attempts: [{ outcome: 'sent', receipt: kind }] });
    expect(shop.sent('app_push')).toHaveLength(kind === 'failed' ? 1 : 0);
  });
});

test('a repeated failed receipt of an earlier attempt does not fail the retry', async () => {
  const shop = await openShop(belfry, scene(['sms']));
  const id = await shop.send();
  await shop.receipts(shop.sent()[0], 'failed');
  expect(await shop.view(id)).toMatchObject({ status: 'final_failed' });
  await shop.api.ok('POST', `/v1/notifications/${id}/retry`);
  await belfry.idle();
  await shop.receipts(shop.sent()[0], 'failed');
  expect(await shop.states(id)).toEqual(['sms sent']);
});

test('a receipt with a wrong key or signature is refused, and changes nothing', async () => {
  const shop = await through('sms', 'twilio');
  const id = await shop.send();
  const [item] = shop.sent();
  const wrongKey = { ...item, callbackUrl: item.callbackUrl.replace(/key=\w+/, `key=${'0'.repeat(32)}`) };
  for (const forged of [wrongKey, { ...item, account: 'ACsomeoneelse' }]) {
    expect((await standIns().sendReceipt(forged, 'bounce')).status).toBe(401);
  }
  expect(await shop.states(id)).toEqual(['sms sent', 'app_push skipped not_needed']);
  expect(await shop.suppressions()).toEqual([]);
});

test("a receipt through one tenant's account cannot touch another's notification or addresses", async () => {
  const [red, blue] = await Promise.all([through('sms', 'aliyun'), through('sms', 'aliyun')]);
  const id = await red.send();
  await blue.receipts(red.sent()[0], 'bounce');
  expect(await red.states(id)).toEqual(['sms sent', 'app_push skipped not_needed']);
  expect(await red.suppressions()).toEqual([]);
});

test('a missing receipt starts the next channel when its time is up, and a late failure starts no third', async () => {
  const shop = await openShop(belfry, scene([[{ channel: 'sms', receiptSeconds: 300 }, 'app_push', 'email']]));
  const [silent, confirmed, failed] = [await shop.send(), await shop.send(), await shop.send()];
  expect(await shop.states(silent)).toEqual(['sms sent', 'app_push pending awaiting_receipt', 'email standby']);
  await shop.receipts(shop.sent()[1], 'delivered');
  await shop.receipts(shop.sent()[2], 'failed');
  await belfry.advance(200);
  expect(shop.sent('app_push')).toMatchObject([{ text: 'Order 3' }]);

  await belfry.advance(100);
  await shop.receipts(shop.sent()[0], 'failed');
  expect(shop.sent('app_push')).toMatchObject([{ text: 'Order 3' }, { text: 'Order 1' }]);
  expect(shop.sent('email')).toEqual([]);
  expect([await shop.view(confirmed), await shop.view(failed)]).toMatchObject([{ status: 'sent' }, { status: 'sent' }]);
});

test('a fallback waits its afterSeconds once its turn has come, by a refusal, no receipt or a failed one', async () => {
  const chain = [
    { channel: 'sms', receiptSeconds: 120 },
    { channel: 'email', afterSeconds: 3600 },
  ];
  const shop = await openShop(belfry, scene([chain]), { providers: { sms: ['twilio'] } });
  belfry.runtime.standIns.script({ to: shop.user.phone }, 'bad_message');
  const [, silent] = [await shop.send(), await shop.send(), await shop.send()];
  await shop.receipts(shop.sent('sms')[1], 'failed');
  const emails = () =>
    shop
      .sent('email')
      .map(({ subject }) => subject)
      .sort();

  await belfry.advance(130);
  expect(await shop.states(silent)).toEqual(['sms sent', 'email pending']);
  await belfry.advance(3400);
  expect(emails()).toEqual([]);
  await belfry.advance(80);
  expect(emails()).toEqual(['Order 1', 'Order 3']);
  await belfry.advance(120);
  expect(emails()).toEqual(['Order 1', 'Order 2', 'Order 3']);
});

describe('suppressions', () => {
  test.each([
    ['email', 'ses', 'bounce', 'dead_address', 1],
    ['email', 'ses', 'complaint', 'complaint', 0],
    ['email', 'sendgrid', 'bounce', 'dead_address', 1],
    ['email', 'sendgrid', 'stop', 'unsubscribed', 0],
    ['sms', 'twilio', 'stop', 'no_consent', 0],
    ['sms', 'aliyun', 'bounce', 'dead_address', 1],
  ])(
    'on %s, %s reporting %s suppresses the address until it is lifted',
    async (channel, provider, kind, reason, fallbacks) => {
      const shop = await through(channel, provider);
      await shop.send();
      const [item] = shop.sent();
      await shop.receipts(item, kind);
      expect(shop.sent('app_push')).toHaveLength(fallbacks);
      expect(await shop.suppressions()).toMatchObject([{ channel, address: item.to, reason }]);
      expect(await shop.states(await shop.send())).toEqual([`${channel} skipped suppressed`, 'app_push sent']);

      await shop.api.ok('POST', '/v1/suppressions/lift', { channel, address: ` ${item.to.toUpperCase()}` });
      // A second STOP is a new wish, not a repeat.
      if (provider !== 'twilio') await shop.receipts(item, kind);
      expect((await shop.states(await shop.send()))[0]).toBe(`${channel} sent`);
    },
  );

  test.each([[['delivered', 'bounce']], [['bounce', 'delivered']]])(
    'an email reported as %j ends failed',
    async (kinds) => {
      const shop = await openShop(belfry, scene(['email']));
      const id = await shop.send();
      await shop.receipts(shop.sent()[0], ...kinds);
      expect(await shop.states(id)).toEqual(['email final_failed dead_address']);
    },
  );

  test('START takes back a STOP, but not a suppression made by hand', async () => {
    const shop = await through('sms', 'twilio');
    await shop.send();
    await shop.receipts(shop.sent()[0], 'stop', 'start');
    expect(await shop.suppressions()).toEqual([]);
    await shop.receipts(shop.sent()[0], 'stop');
    await shop.api.ok('POST', '/v1/suppressions', { channel: 'sms', address: shop.user.phone });
    await shop.receipts(shop.sent()[0], 'start');
    expect(await shop.suppressions()).toMatchObject([{ reason: 'manual' }]);
  });
});

test("WeChat's consent follows the latest answer, whether the app or WeChat gave it", async () => {
  const shop = await openShop(belfry, scene(['mini_program']));
  const { api } = await shop.asUser('u1');
  const next = async () => (await shop.states(await shop.send()))[0];
  await api.ok('POST', '/v1/consents', { templates: { order: 'accept' } });
  expect(await next()).toBe('mini_program sent');
  const [item] = shop.sent();

  standIns().script({ provider: 'wechat' }, 'no_consent');
  expect([await next(), await next()]).toEqual(Array(2).fill('mini_program skipped no_consent'));
  expect(shop.refused()).toHaveLength(1);
  await shop.receipts(item, 'start');
  expect(await next()).toBe('mini_program sent');
  await shop.receipts(item, 'stop');
  expect(await next()).toBe('mini_program skipped no_consent');
  await api.ok('POST', '/v1/consents', { templates: { order: 'accept' } });
  expect(await next()).toBe('mini_program sent');
  expect(await shop.suppressions()).toEqual([]);
});

test('the unsubscribe link of marketing email changes nothing when fetched, and opts out when posted to', async () => {
  const scenes = { order: scene(['email'], { category: 'orders' }) };
  const shop = await openShop(belfry, scene(['email'], { lane: 'marketing', category: 'promotions' }), { scenes });
  await shop.send();
  const { headers } = shop.sent()[0];
  expect(headers['List-Unsubscribe-Post']).toBe('List-Unsubscribe=One-Click');
  const url = headers['List-Unsubscribe'].slice(1, -1);
  for (const method of ['HEAD', 'GET']) expect((await fetch(url, { method })).status).toBe(200);
  expect(await shop.states(await shop.send())).toEqual(['email sent']);

  const click = (target) =>
    fetch(target, { method: 'POST', body: new URLSearchParams({ 'List-Unsubscribe': 'One-Click' }) });
  expect([(await click(url.slice(0, -4))).status, (await click(url)).status, (await click(url)).status]).toEqual([
    400, 200, 200,
  ]);
  expect(await shop.states(await shop.send())).toEqual(['email skipped opted_out']);
  expect(await shop.states(await shop.send({ scene: 'order' }))).toEqual(['email sent']);
  expect(shop.sent().at(-1).headers).not.toHaveProperty('List-Unsubscribe');
});

test('a tenant that asks for status events gets each on the bus, and another gets none', async () => {
  const definition = scene(['in_app', 'email', 'sms']);
  const [shop, quiet] = await Promise.all([
    openShop(belfry, definition, { statusEvents: true }),
    openShop(belfry, definition),
  ]);
  standIns().script({ to: shop.user.phone }, 'bad_message');
  const id = await shop.send();
  await quiet.send();
  await shop.receipts(shop.sent()[0], 'delivered', 'delivered');
  await (await shop.asUser('u1')).api.ok('POST', `/v1/inbox/${id}/read`);
  await belfry.idle();

  const events = shop.statusEvents().map(({ detail }) => detail);
  for (const event of events) expect(event).toMatchObject({ tenant: shop.id, id, user: 'u1', scene: 's', bizId: '1' });
  expect(new Set(events.map(({ channel, type }) => `${channel} ${type}`))).toEqual(
    new Set(['in_app delivered', 'email sent', 'email delivered', 'sms failed', 'in_app read']),
  );
});

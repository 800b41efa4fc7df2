import { describe, expect, test } from 'vitest';
import { AwsError } from '../../../local/aws/service.ts';
import { useBelfry } from '../../support/belfry.ts';
import { openShop, person, scene, TEMPLATES, times } from './shops.ts';

const belfry = useBelfry({ shared: true });
const standIns = () => belfry.runtime.standIns;
const SES = { service: 'ses', action: 'SendEmail' };
const RECORD = { function: 'Senders', action: 'PutItem', input: '"outcome"' };

describe('providers', () => {
  test.each([
    ['email', 'ses'],
    ['email', 'sendgrid'],
    ['sms', 'twilio'],
    ['sms', 'aliyun'],
    ['sms', 'sns'],
    ['app_push', 'jpush'],
    ['app_push', 'fcm'],
    ['mini_program', 'wechat'],
  ])('an event goes out on %s through %s with its text as given', async (channel, provider) => {
    const shop = await openShop(belfry, scene([channel], { lane: 'transactional' }), {
      providers: { [channel]: [provider] },
    });
    await shop.putEvent('s', { to: 'u1', bizId: '1', data: { n: "Tea & Co's <Deals>" } });
    await belfry.idle();

    expect(shop.sent()).toMatchObject([{ channel, provider, text: expect.stringContaining("Tea & Co's <Deals>") }]);
    const { items } = await shop.api.ok('GET', '/v1/notifications?bizId=1');
    expect(items).toMatchObject([
      { status: 'sent', deliveries: [{ status: 'sent', attempts: [{ provider, outcome: 'sent' }] }] },
    ]);
  });

  test("variables named like a template's own fields are rendered as any other", async () => {
    const variables = { templateId: '{{ n }}', contentType: '{{ n }}', link: 'data: {{ n }}', html: '{{ n }}' };
    const templates = {
      sms: { templateId: 'SMS_1', variables },
      app_push: { body: 'Hi', data: { page: 'data: {{ n }}' } },
    };
    const shop = await openShop(belfry, scene(['sms', 'app_push'], { templates }), { providers: { sms: ['aliyun'] } });
    await shop.send({ data: { n: '<1>' } });

    expect(shop.sent('sms')[0].variables).toEqual({
      templateId: '<1>',
      contentType: '<1>',
      link: 'data: <1>',
      html: '<1>',
    });
    expect(shop.sent('app_push')[0].data).toEqual({ page: 'data: <1>', notificationId: expect.any(String) });
  });

  test('an error in an HTTP 200 fails with its code and is not retried, and the next message goes', async () => {
    const shop = await openShop(belfry, scene(['mini_program']));
    standIns().script({ provider: 'wechat' }, 'bad_message');
    const [bad, good] = [await shop.send(), await shop.send()];
    await belfry.advance(3600);

    expect((await shop.view(bad)).deliveries).toMatchObject([
      { status: 'final_failed', attempts: [{ code: '47003' }] },
    ]);
    expect(await shop.states(good)).toEqual(['mini_program sent']);
  });

  test('a message that no account can carry fails at once', async () => {
    const shop = await openShop(belfry, scene(['sms'], { templates: { sms: { body: 'Hi' } } }), {
      providers: { sms: ['aliyun'] },
    });
    expect(await shop.states(await shop.send())).toEqual(['sms final_failed provider_fault']);
  });

  test("30 messages sent at once after WeChat's token was revoked all arrive once", async () => {
    const shop = await openShop(belfry, scene(['mini_program']));
    await shop.send();
    standIns().revokeTokens('wechat');
    await times(30, () => shop.post());
    await belfry.idle();
    expect(new Set(shop.sent().map(({ text }) => text)).size).toBe(31);
    expect(shop.sent()).toHaveLength(31);
  });

  test('a push that is too long is cut between characters, and the inbox keeps all of it', async () => {
    const templates = { ...TEMPLATES, in_app: { title: 'News', body: '{{ n }}' }, app_push: { body: '{{ n }}' } };
    const shop = await openShop(belfry, scene(['in_app', 'app_push'], { templates }), {
      providers: { app_push: ['fcm'] },
    });
    const n = '通知👩‍🔧'.repeat(400);
    await shop.send({ data: { n } });
    expect(shop.sent()[0].text).toMatch(/^(通知👩‍🔧)+(通知?)?…$/u);
    expect(await (await shop.asUser('u1')).inbox()).toMatchObject([{ body: n }]);
  });

  test('phone numbers and email addresses arrive as meant, and a bad one is reported alone', async () => {
    const shop = await belfry.tenant({ region: 'CN', scenes: { s: scene(['sms', 'email']) } });
    const users = [
      { id: '1', phone: '+1 (202) 555-0143', email: 'a@example.com' },
      { id: '2', email: 'b@example.com;' },
      { id: '3', phone: '0044 7700 900123', email: "o'test@example.com" },
      { id: '4', phone: '139 0013 8000', email: 'c+tag@example.com' },
    ];
    const { rejected } = await shop.api.ok('POST', '/v1/users', { users });
    await shop.api.ok('POST', '/v1/notifications', { scene: 's', to: ['1', '3', '4'], data: { n: 1 } });
    await belfry.idle();

    expect(rejected).toMatchObject([{ id: '2', reason: expect.stringContaining('b@example.com;') }]);
    expect(
      shop
        .sent()
        .map(({ to }) => to)
        .sort(),
    ).toEqual([
      '+12025550143',
      '+447700900123',
      '+8613900138000',
      'a@example.com',
      'c+tag@example.com',
      "o'test@example.com",
    ]);
  });
});

describe('claim, send, record', () => {
  async function crash(shop, when) {
    const held = belfry.hold(SES, when);
    const id = await shop.post();
    await (await held.reached).kill();
    return { id, held };
  }

  test('five copies of a queue message give one email', async () => {
    const shop = await openShop(belfry, scene(['email']));
    belfry.intercept({ action: 'SendMessageBatch' }, async (_, proceed) => (await times(5, proceed))[0]);
    const id = await shop.send();
    expect(shop.sent()).toHaveLength(1);
    expect(await shop.attempts(id)).toEqual(['ses sent']);
  });

  test('a crash before the claim costs no attempt', async () => {
    const shop = await openShop(belfry, scene(['email'], { lane: 'marketing' }));
    const stop = belfry.intercept({ function: 'Senders', action: 'PutItem' }, async (call) => {
      stop();
      await call.kill();
      throw new AwsError('Crashed', 'crashed');
    });
    const id = await shop.post();
    await expect
      .poll(() => belfry.logs().some(({ function: name, level }) => name.includes('Senders') && level === 'error'))
      .toBe(true);
    await belfry.advance(400);
    expect(await shop.attempts(id)).toEqual(['ses sent']);
    expect(shop.sent()).toHaveLength(1);
  });

  test('after a crash before the provider call, an order is recorded as unknown and arrives once', async () => {
    const shop = await openShop(belfry, scene(['email'], { lane: 'transactional' }));
    const stop = belfry.intercept(SES, async (call) => {
      stop();
      await call.kill();
      throw new AwsError('Crashed', 'crashed');
    });
    const id = await shop.send();
    await belfry.advance(30);
    expect(await shop.states(id)).toEqual(['email sending']);

    await belfry.advance(400);
    expect(await shop.attempts(id)).toEqual(['ses unknown', 'sendgrid sent']);
    expect(shop.sent()).toHaveLength(1);
  });

  test('after a crash after the provider call, an order is sent again', async () => {
    const shop = await openShop(belfry, scene(['email'], { lane: 'transactional' }), { providers: { email: ['ses'] } });
    const { id, held } = await crash(shop, 'after');
    held.release();
    await belfry.advance(400);
    await belfry.advance(3);
    expect((await shop.view(id)).deliveries[0].attempts).toMatchObject([
      { outcome: 'unknown', code: 'lease_expired' },
      { outcome: 'sent' },
    ]);
  });

  test('after a crash after the provider call, a delivery receipt saves the second send', async () => {
    const shop = await openShop(belfry, scene(['email'], { lane: 'transactional' }));
    const { id, held } = await crash(shop, 'after');
    held.release();
    await shop.receipts(shop.sent()[0], 'delivered');
    await belfry.advance(400);
    expect(await shop.states(id)).toEqual(['email delivered']);
    expect(shop.sent()).toHaveLength(1);
  });

  test('after a crash after the provider call, marketing stays unknown and goes on no other account or channel', async () => {
    const shop = await openShop(belfry, scene([['email', 'sms']], { lane: 'marketing' }));
    const { id, held } = await crash(shop, 'after');
    held.release();
    await belfry.advance(400);
    await expect.poll(() => shop.states(id)).toEqual(['email unknown', 'sms skipped not_needed']);
    expect(shop.sent()).toHaveLength(1);
  });

  test('a send that gets no answer is unknown, and repeating the request makes no second notification', async () => {
    const shop = await openShop(belfry, scene(['mini_program'], { lane: 'marketing' }));
    standIns().script({ provider: 'wechat' }, 'drop');
    const id = await shop.send({ bizId: 'ord-7001' });
    expect(await shop.send({ bizId: 'ord-7001' })).toBe(id);
    await belfry.advance(86_400);
    expect(await shop.view(id)).toMatchObject({ status: 'unknown', duplicates: 1 });
    expect(shop.sent()).toHaveLength(1);
  });

  test('JPush gets the same cid after an unknown outcome, and pushes once', async () => {
    const shop = await openShop(belfry, scene(['app_push']));
    standIns().script({ provider: 'jpush' }, 'drop');
    const id = await shop.send();
    await belfry.advance(120);
    expect(await shop.attempts(id)).toEqual(['jpush unknown', 'jpush sent']);
    expect(shop.sent()).toHaveLength(1);
  });

  test('a record that DynamoDB refuses at first is written, and the email is not doubled', async () => {
    const shop = await openShop(belfry, scene(['email']));
    const stop = belfry.intercept(RECORD, () => {
      stop();
      throw new AwsError('ResourceNotFoundException', 'not now');
    });
    const id = await shop.send();
    await belfry.advance(400);
    expect(await shop.attempts(id)).toEqual(['ses sent']);
  });

  test('when the queue refuses the next step, the sweeper moves the chain on', async () => {
    const shop = await openShop(belfry, scene([['email', 'sms']]));
    standIns().script({ channel: 'email' }, 'bad_message');
    const stop = belfry.intercept({ function: 'Senders', action: 'SendMessageBatch' }, () => {
      throw new AwsError('AWS.SimpleQueueService.NonExistentQueue', 'not now');
    });
    const id = await shop.send();
    expect(shop.sent()).toEqual([]);
    stop();
    await belfry.advance(120);
    expect(await shop.states(id)).toEqual(['email failed bad_message', 'sms sent']);
  });

  test.each([
    ['ok', ['email sent', 'sms cancelled'], 1],
    ['unavailable', ['email cancelled retry', 'sms cancelled'], 0],
  ])('a recall during a call that ends %s is followed by no other send', async (answer, states, count) => {
    const shop = await openShop(belfry, scene([['email', 'sms']]));
    standIns().script({ provider: 'ses' }, answer);
    const held = belfry.hold(SES);
    const id = await shop.post();
    await held.reached;
    await shop.api.ok('POST', `/v1/notifications/${id}/recall`);
    held.release();
    await belfry.advance(3600);
    expect(await shop.states(id)).toEqual(states);
    expect(shop.sent()).toHaveLength(count);
  });

  test('a claim that outlives a crash and a recall ends without another send', async () => {
    const shop = await openShop(belfry, scene(['email']));
    const { id, held } = await crash(shop, 'after');
    held.release();
    await shop.api.ok('POST', `/v1/notifications/${id}/recall`);
    await belfry.advance(400);
    expect(await shop.states(id)).toEqual(['email cancelled unknown']);
    expect(shop.sent()).toHaveLength(1);
  });
});

describe('devices', () => {
  const fcm = { providers: { app_push: ['fcm'] } };

  test('a dead token is tried once and retired, and a busy one is kept and gets both messages', async () => {
    const users = [person('u1', { pushTokens: ['tok-ok', 'tok-gone', 'tok-busy'] })];
    const shop = await openShop(belfry, scene([['app_push', 'sms']]), { ...fcm, users });
    standIns().script({ to: 'tok-gone' }, 'dead_address');
    standIns().script({ to: 'tok-busy' }, 'unavailable');
    const first = await shop.send();
    await shop.send();
    await belfry.advance(120);

    expect(
      shop
        .sent()
        .map(({ to, text }) => `${to} ${text}`)
        .sort(),
    ).toEqual(['tok-busy Order 1', 'tok-busy Order 2', 'tok-ok Order 1', 'tok-ok Order 2']);
    expect(await shop.states(first)).toEqual(['app_push sent', 'sms skipped not_needed']);
    expect(await shop.suppressions()).toMatchObject([{ address: 'tok-gone', reason: 'dead_address' }]);

    await (await shop.asUser('u1')).api.ok('POST', '/v1/devices', { token: 'tok-gone' });
    expect(await shop.suppressions()).toEqual([]);
  });

  test('a push is sent, with one event, as soon as one device has it, and the other is still tried', async () => {
    const users = [person('u1', { pushTokens: ['tok-first', 'tok-slow'] })];
    const shop = await openShop(belfry, scene([['app_push', 'sms']]), { ...fcm, users, statusEvents: true });
    standIns().script({ to: 'tok-slow' }, 'unavailable', 'unavailable', 'ok', 'unavailable');
    const events = (id) => shop.statusEvents().flatMap(({ detail }) => (detail.id === id ? detail.type : []));
    const id = await shop.send();
    expect(await shop.view(id)).toMatchObject({
      status: 'sent',
      deliveries: [{ status: 'sent', nextAttemptAt: expect.any(String) }, { status: 'skipped' }],
    });
    expect(events(id)).toEqual(['sent']);

    for (const seconds of [120, 240]) await belfry.advance(seconds);
    expect(shop.sent().map(({ to }) => to)).toEqual(['tok-first', 'tok-slow']);
    expect((await shop.view(id)).deliveries[0]).not.toHaveProperty('nextAttemptAt');
    expect(events(id)).toEqual(['sent']);

    await shop.api.ok('POST', `/v1/notifications/${await shop.send()}/recall`);
    await belfry.advance(120);
    expect(shop.sent().map(({ to }) => to)).toEqual(['tok-first', 'tok-slow', 'tok-first']);
  });

  test('a token moves to the user who registered it last, and stops at sign-out', async () => {
    const users = [person('u1', { pushTokens: ['tok-9'] }), person('u2', { pushTokens: [] })];
    const shop = await openShop(belfry, scene(['app_push']), { ...fcm, users });
    const second = await shop.asUser('u2');
    await second.api.ok('POST', '/v1/devices', { token: 'tok-9' });
    expect(await shop.states(await shop.send())).toEqual(['app_push skipped no_address']);
    await shop.send({ to: 'u2' });
    await second.api.ok('POST', '/v1/devices/remove', { token: 'tok-9' });
    await shop.send({ to: 'u2' });
    expect(shop.sent()).toMatchObject([{ to: 'tok-9', text: 'Order 2' }]);
  });
});

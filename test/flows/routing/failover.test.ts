import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { openShop, person, scene, times } from './shops.ts';

const belfry = useBelfry({ shared: true });
const standIns = () => belfry.runtime.standIns;
const down = (...channels) => channels.map((channel) => standIns().setMode(channel, { mode: 'down' }));

test('with SMS down, an SMS and push chain arrives by push, once', async () => {
  const shop = await openShop(belfry, scene([['sms', 'app_push']], { lane: 'transactional' }));
  await belfry.as().ok('PUT', '/_local/channels/sms', { mode: 'down' });
  const id = await shop.send();
  standIns().reset();
  await belfry.advance(86_400);

  expect(shop.sent()).toMatchObject([{ channel: 'app_push' }]);
  expect(await shop.attempts(id)).toEqual(['twilio retry', 'aliyun retry', 'sns retry', 'jpush sent']);
  expect(await shop.view(id)).toMatchObject({ status: 'sent' });
  expect(shop.alerts()).toEqual([]);
});

test("a provider's fault moves to the next account before the next channel", async () => {
  const shop = await openShop(belfry, scene([['sms', 'app_push']]));
  standIns().script({ provider: 'twilio' }, 'provider_fault');
  const id = await shop.send();
  expect(await shop.attempts(id)).toEqual(['twilio provider_fault', 'aliyun sent']);
  expect(await shop.states(id)).toEqual(['sms sent', 'app_push skipped not_needed']);
});

test.each([
  ['bad_message', 'sms failed bad_message'],
  ['dead_address', 'sms failed dead_address'],
  ['no_consent', 'sms skipped no_consent'],
])('%s moves the chain on at once, past the other accounts', async (answer, state) => {
  const shop = await openShop(belfry, scene([['sms', 'app_push']]));
  standIns().script({ channel: 'sms' }, answer);
  expect(await shop.states(await shop.send())).toEqual([state, 'app_push sent']);
});

test('a chain passes over channels with no address or account, and stores the inbox copy wherever it stands', async () => {
  const options = { users: [person('u1', { phone: null })], providers: { app_push: [] } };
  const shop = await openShop(belfry, scene([['sms', 'app_push', 'email', 'in_app']]), options);
  expect(await shop.states(await shop.send())).toEqual([
    'sms skipped no_address',
    'app_push skipped no_provider',
    'email sent',
    'in_app delivered',
  ]);
  expect(await (await shop.asUser('u1')).inbox()).toHaveLength(1);
});

test('with everything down, retries follow the schedule and end in an alert, and the API can retry', async () => {
  const providers = { sms: ['twilio'], email: ['ses'] };
  const shop = await openShop(belfry, scene([['sms', 'email']], { lane: 'transactional' }), { providers });
  down('sms', 'email');
  const id = await shop.post();
  const rounds = async () => (await shop.view(id)).deliveries[1].attempts.length;
  await expect.poll(rounds).toBeGreaterThan(0);
  while ((await rounds()) < 3) await belfry.advance(4);

  for (let n = 1; n <= 10; n++) {
    await belfry.idle();
    const [sms, email] = (await shop.view(id)).deliveries;
    expect(email.attempts).toHaveLength(2 + n);
    const wait = (Date.parse(sms.nextAttemptAt) - Date.parse(email.attempts.at(-1).at)) / 60_000;
    expect(Math.round(Math.log2(wait))).toBe(n);
    expect(shop.alerts()).toEqual([]);
    await belfry.advance((Date.parse(sms.nextAttemptAt) - belfry.runtime.now()) / 1000);
  }
  await expect.poll(() => shop.states(id)).toEqual(['sms final_failed retry', 'email final_failed retry']);
  await belfry.idle();
  expect(await rounds()).toBe(13);
  expect(shop.alerts()).toContainEqual(expect.objectContaining({ status: 'final_failed', id, channel: 'sms' }));
  expect((await shop.api.ok('GET', '/v1/failures')).items).toMatchObject([{ id }]);

  standIns().reset();
  await belfry.advance(60);
  const answers = await times(3, () => shop.api('POST', `/v1/notifications/${id}/retry`));
  await belfry.idle();
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
  expect(shop.sent()).toMatchObject([{ channel: 'sms' }]);
  expect((await shop.api.ok('GET', '/v1/failures')).items).toEqual([]);
});

test('many final failures within minutes give the operator one alert', async () => {
  const shop = await openShop(belfry, scene(['email'], { retries: 0 }));
  down('email');
  await times(8, () => shop.post());
  await belfry.idle();
  expect((await shop.api.ok('GET', '/v1/failures')).items).toHaveLength(8);
  expect(shop.alerts()).toHaveLength(1);
});

test('an account that is down is passed over by every function, probed by one send, and used again once it is back', async () => {
  const scenes = { offer: scene(['sms'], { lane: 'marketing' }) };
  const shop = await openShop(belfry, scene(['sms']), { scenes });
  standIns().setProviderMode('twilio', { mode: 'down' });
  for (let count = 0; count < 3; count++) await shop.send();
  expect(await shop.accounts('sms')).toMatchObject([{ health: 'down' }, { health: 'up' }, { health: 'up' }]);
  // Marketing has a sender of its own, which has seen none of the failures.
  expect(await shop.attempts(await shop.send({ scene: 'offer' }))).toEqual(['twilio provider_down', 'aliyun sent']);

  await belfry.advance(31);
  await times(12, () => shop.post());
  await belfry.idle();
  expect(shop.refused()).toHaveLength(4);

  standIns().reset();
  await belfry.advance(31);
  expect(await shop.attempts(await shop.send())).toEqual(['twilio sent']);
  expect((await shop.accounts('sms'))[0].health).toBe('up');
});

test('faults of single messages and numbers never take an account down', async () => {
  const shop = await openShop(belfry, scene(['sms'], { retries: 0 }), { providers: { sms: ['aliyun'] } });
  standIns().script({ provider: 'aliyun' }, ...Array(3).fill('recipient_limit'), ...Array(3).fill('bad_message'));
  await times(6, () => shop.post());
  await belfry.idle();
  expect(shop.refused()).toHaveLength(6);
  expect(await shop.accounts('sms')).toMatchObject([{ health: 'up' }]);
});

test("a provider's Retry-After is kept, but does not hold up the retry of another account", async () => {
  const quota = {
    status: 429,
    body: { message: 'Daily message quota exceeded' },
    headers: { 'x-amzn-errortype': 'TooManyRequestsException' },
  };
  const lone = await openShop(belfry, scene(['email']), { providers: { email: ['ses'] } });
  const pair = await openShop(belfry, scene(['email']), { providers: { email: ['sendgrid', 'ses'] } });
  standIns().script({ provider: 'ses' }, quota, quota);
  standIns().script({ provider: 'sendgrid' }, 'unavailable');
  await lone.send();
  await pair.send();
  await belfry.advance(120);
  expect([lone.sent().length, pair.sent().length]).toEqual([0, 1]);
  await belfry.advance(3600);
  expect(lone.sent()).toHaveLength(1);
});

test("a long run of fallbacks and quick retries goes through the table before Lambda's loop limit", async () => {
  const providers = { sms: ['twilio'], email: ['ses'] };
  const shop = await openShop(
    belfry,
    scene([['sms', 'email', 'app_push', 'mini_program']], { lane: 'transactional', retries: 1 }),
    { providers },
  );
  down('sms', 'email', 'app_push', 'mini_program');
  const queued = belfry.record({ action: 'SendMessageBatch' });
  const id = await shop.send();
  for (const seconds of [3, 9, 60, 130, 60]) await belfry.advance(seconds);

  expect(await shop.view(id)).toMatchObject({ status: 'final_failed' });
  expect(await shop.attempts(id)).toHaveLength(16);
  const hops = queued.flatMap(({ input }) => input.Entries.map(({ MessageBody }) => JSON.parse(MessageBody).hops ?? 0));
  expect(Math.max(...hops)).toBeLessThanOrEqual(10);
});

test('a send that hangs holds up neither its batch, nor intake, nor another channel', async () => {
  const shop = await openShop(belfry, scene(['in_app', 'sms', 'email'], { lane: 'transactional' }), {
    users: await times(10, (n) => person(`u${n}`)),
  });
  const held = belfry.hold({ service: 'provider' });
  await shop.post({ to: await times(10, (n) => `u${n}`) });
  await held.reached;
  await expect.poll(() => [shop.sent('sms').length, shop.sent('email').length]).toEqual([9, 10]);
  held.release();
  await belfry.idle();
  expect(shop.sent('sms')).toHaveLength(10);
});

test('while every SMS sender waits on a slow provider, events are taken and email goes out', async () => {
  const shop = await openShop(belfry, scene(['in_app', 'sms', 'email'], { lane: 'transactional' }));
  const answer = Promise.withResolvers<void>();
  belfry.intercept({ service: 'provider' }, (_, proceed) => answer.promise.then(proceed));
  await times(12, (n) => shop.putEvent('s', { to: 'u1', bizId: n, data: { n } }));
  await expect.poll(() => shop.sent('email')).toHaveLength(12);
  expect(shop.sent('sms')).toEqual([]);
  answer.resolve();
  await belfry.idle();
});

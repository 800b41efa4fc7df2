import { describe, expect, test } from 'vitest';
import { DEMO_SCENES } from '../../local/demo-data.ts';
import { useBelfry } from '../support/belfry.ts';

const belfry = useBelfry({ shared: true });

const ann = { id: 'ann', email: 'ann@example.com', phone: '+12025550101', attributes: { tier: 'gold' } };
const templates = { in_app: { title: 'Hello' }, email: { subject: 'Hello', text: 'Hello' }, sms: { body: 'Hello' } };
const scene = (channels, more = {}) => ({ lane: 'transactional', channels, templates, userLimit: false, ...more });
const scenes = {
  note: scene(['in_app']),
  mail: scene(['email'], { retries: 0 }),
  either: scene([['sms', 'email']]),
  push: { lane: 'system', channels: ['app_push'], templates: { app_push: { body: 'Hello' } } },
};
const NONE = { sent: 0, delivered: 0, failed: 0 };

async function openShop(settings = {}) {
  const shop = await belfry.tenant({ users: [ann], scenes, ...settings });
  async function send(code, more = {}) {
    const { notifications } = await shop.api.ok('POST', '/v1/notifications', { scene: code, to: 'ann', ...more });
    await belfry.idle();
    return notifications[0].id;
  }
  return { ...shop, send, get: (path) => shop.api.ok('GET', path) };
}

describe('statistics', () => {
  test('sends, receipts and given-up channels are each counted once, for the tenant and for all', async () => {
    const before = (await belfry.operator('*').ok('GET', '/v1/stats')).totals;
    const [shop, other] = await Promise.all([openShop(), openShop()]);
    await shop.send('mail');
    for (const _ of [1, 2]) await belfry.runtime.standIns.sendReceipt(shop.sent('email')[0], 'delivered');
    belfry.runtime.standIns.setMode('sms', { mode: 'down' });
    await shop.send('either');
    await other.send('mail');

    const stats = await shop.get('/v1/stats');
    expect(stats.totals).toEqual({
      email: { sent: 2, delivered: 1, failed: 0 },
      sms: { ...NONE, failed: 1 },
      app_push: NONE,
      mini_program: NONE,
    });
    expect(stats.buckets).toHaveLength(24);
    expect((await belfry.operator('*').ok('GET', '/v1/stats')).totals.email.sent).toBe(before.email.sent + 3);
    expect((await shop.api('GET', '/v1/stats', undefined, { 'belfry-tenant': '*' })).status).toBe(403);
  });

  test("counts fall into their own hour, and days begin at the tenant's midnight", async () => {
    const shop = await openShop({ timezone: 'Asia/Shanghai' });
    await shop.send('mail');
    await belfry.advance(86_400);
    await shop.send('mail');
    await shop.send('mail');
    const days = await shop.get('/v1/stats?by=day');
    expect(days.buckets).toHaveLength(30);
    expect(days.buckets.filter(({ at }) => !at.endsWith('T16:00:00.000Z'))).toEqual([]);
    expect(days.totals.email.sent).toBe(3);
    expect(days.buckets.reduce((sum, { channels }) => sum + channels.email.sent, 0)).toBe(3);
    expect((await shop.get(`/v1/stats?from=${belfry.time(-3600)}`)).totals.email.sent).toBe(2);

    const range = 'from=2027-03-13T12:00:00Z&to=2027-03-15T12:00:00Z&timezone=America/New_York';
    expect((await shop.get(`/v1/stats?by=day&${range}`)).buckets.map(({ at }) => at.slice(5, 16))).toEqual([
      '03-13T05:00',
      '03-14T05:00',
      '03-15T04:00',
    ]);
  });

  test('a counter write that is repeated after a lost answer counts once', async () => {
    const shop = await openShop();
    belfry.intercept({ action: 'UpdateItem', input: 'stats#' }, async (_, proceed) => {
      await proceed();
      return proceed();
    });
    await shop.send('mail');
    expect((await shop.get('/v1/stats')).totals.email.sent).toBe(1);
  });

  test('an in-app notification touches no counter, and takes four write units', async () => {
    const shop = await openShop();
    const counters = belfry.record({ input: 'stats#' });
    const { writeUnits } = belfry.usage().dynamodb;
    await shop.send('note', { bizId: '1' });
    expect(counters).toEqual([]);
    expect(belfry.usage().dynamodb.writeUnits - writeUnits).toBe(4);
  });

  test.each([
    ['from=2020-01-01T00:00:00Z', 'at most 168 hours'],
    ['from=2027-01-02T00:00:00Z&to=2027-01-01T00:00:00Z', 'earlier than from'],
    ['by=day&to=0001-01-01T00:00:00Z', 'years'],
  ])('the range %s is refused', async (query, cause) => {
    const { status, body } = await belfry.operator('*')('GET', `/v1/stats?${query}`);
    expect([status, body.detail]).toEqual([400, expect.stringContaining(cause)]);
  });
});

test("a lane's backlog is shown to the operator, and only its state to a tenant", async () => {
  const shop = await openShop();
  const sending = belfry.hold({ service: 'ses', action: 'SendEmail' });
  await shop.api.ok('POST', '/v1/notifications', { scene: 'mail', to: 'ann' });
  await sending.reached;
  const [{ backlog }] = (await belfry.operator('*').ok('GET', '/v1/lanes')).items;
  sending.release();
  expect(backlog).toMatchObject({ waiting: 0, inFlight: 1, dead: 0 });
  expect(backlog.queues).toContainEqual({ name: 'transactional-email', waiting: 0, inFlight: 1, delayed: 0 });
  expect((await shop.get('/v1/lanes')).items).toEqual(
    ['transactional', 'system', 'marketing'].map((lane) => ({ lane, state: 'flowing' })),
  );
  await belfry.idle();
});

describe('why a user did not get it', () => {
  test('notifications with no inbox item are listed among the rest, newest first, and the inbox shows none', async () => {
    const [shop, other] = await Promise.all([openShop(), openShop()]);
    const user = await shop.asUser('ann');
    const ids = [];
    for (const [code, more] of [
      ['note'],
      ['mail'],
      ['note'],
      ['push'],
      ['note', { sendAt: belfry.time(9000) }],
      ['note'],
      ['note'],
    ]) {
      ids.push(await shop.send(code, more));
    }
    await user.api.ok('POST', `/v1/inbox/${ids[2]}/archive`);
    await shop.api.ok('POST', `/v1/notifications/${ids[5]}/recall`);
    await user.api.ok('DELETE', `/v1/inbox/${ids[6]}`);

    const items = [];
    for (let cursor = ''; cursor !== undefined; ) {
      const page = await shop.get(`/v1/notifications?user=ann&limit=2${cursor && `&cursor=${cursor}`}`);
      items.push(...page.items);
      ({ cursor } = page);
    }
    expect(items.map(({ id }) => id)).toEqual(ids.toReversed());
    expect(items.map(({ status }) => status).join(' ')).toBe('sent recalled scheduled skipped sent sent sent');
    expect(items[3].deliveries).toMatchObject([{ channel: 'app_push', reason: 'no_address' }]);
    expect(await user.inbox()).toMatchObject([{ id: ids[0] }]);
    expect(await other.get('/v1/notifications?user=ann')).toEqual({ items: [] });
    expect((await shop.api('GET', '/v1/notifications')).body.detail).toContain('user or bizId');
  });

  test('a refused event is found by its user or its business id', async () => {
    const [shop, other] = await Promise.all([openShop(), openShop()]);
    await shop.putEvent('note', { to: 42, bizId: 'A-1' });
    await shop.putEvent('note', { to: ['x', 'y'], bizId: 'A-2' });
    await belfry.idle();
    expect((await shop.get('/v1/refused-events?user=42')).items).toMatchObject([{ detail: { bizId: 'A-1' } }]);
    expect((await shop.get('/v1/refused-events?bizId=A-2')).items).toMatchObject([{ code: 'unknown_user' }]);
    expect((await other.get('/v1/refused-events?user=42')).items).toEqual([]);
  });
});

describe('a preview', () => {
  const preview = (shop, body) => shop.api.ok('POST', '/v1/scenes/preview', body);

  test('gives what a send of the same scene then delivers', async () => {
    const shop = await openShop({ scenes: DEMO_SCENES });
    const data = { orderNo: '7', name: '<Ann>' };
    const { channels } = await preview(shop, { scene: DEMO_SCENES['order:paid'], data });
    await shop.send('order:paid', { data });
    expect(shop.sent('email')).toMatchObject([channels.email.content]);
    expect(channels.email.content.text).toContain('<Ann>');
    expect(channels.sms).toEqual({
      content: { body: shop.sent('sms')[0].text },
      segments: { encoding: 'GSM-7', units: 16, segments: 1 },
    });
  });

  test("renders the chosen locale and user, and gives each broken channel's own error", async () => {
    const shop = await openShop();
    const broken = { ...templates, email: { subject: '{% if', text: 'x' }, app_push: { body: '{{ gone }}' } };
    const locales = { 'zh-CN': { sms: { body: '你好 {{ user.attributes.tier }}' } } };
    const { channels } = await preview(shop, {
      scene: scene(['sms'], { templates: broken, locales }),
      locale: 'zh',
      user: 'ann',
    });
    expect(channels).toMatchObject({
      in_app: { content: { title: 'Hello' } },
      sms: { content: { body: '你好 gold' }, segments: { encoding: 'UCS-2' } },
      email: { error: { code: 'invalid_template', detail: expect.stringContaining('templates.email.subject') } },
      app_push: { error: { code: 'missing_variable' } },
    });
  });
});

test('retrying a time range restarts each failure in it once, beyond one page, and no other', async () => {
  const users = Array.from({ length: 115 }, (_, index) => ({ id: `u${index}`, email: `u${index}@example.com` }));
  const shop = await openShop({ users: [ann, ...users] });
  const ids = users.map(({ id }) => id);
  belfry.runtime.standIns.setMode('email', { mode: 'down' });
  const earlier = await shop.send('mail');
  await belfry.advance(60);
  const from = belfry.time();
  for (const to of [ids.slice(0, 100), ids.slice(100)]) await shop.send('mail', { to });
  await belfry.advance(120);
  belfry.runtime.standIns.reset();

  const start = () => shop.api.ok('POST', '/v1/failures/retry', { from }, { 'idempotency-key': 'outage' });
  const run = await start();
  expect(run.retried).toBeGreaterThanOrEqual(100);
  expect(await start()).toMatchObject({ id: run.id });
  await belfry.idle();
  expect(await shop.get(`/v1/failures/retries/${run.id}`)).toEqual({ id: run.id, retried: 115, done: true });
  expect(
    shop
      .sent('email')
      .map(({ to }) => to)
      .sort(),
  ).toEqual(users.map(({ email }) => email).sort());
  expect((await shop.get('/v1/failures')).items).toMatchObject([{ id: earlier }]);
});

describe('dead letters', () => {
  const queue = (name) => belfry.runtime.queues.find((each) => each.name.includes(name));
  const refuse = () => ({ status: 400, body: '{"__type":"Refused"}' });
  const counts = async () => (await belfry.operator().ok('GET', '/v1/dead-letters')).items.map(({ count }) => count);

  test('an event that fails ten times can be inspected and redriven, and keeps its numbers as written', async () => {
    const shop = await openShop({
      scenes: { paid: scene(['in_app'], { templates: { in_app: { title: '{{ total }}' } } }) },
    });
    const mend = belfry.intercept({ action: 'PutItem', input: shop.id }, refuse);
    await shop.putEvent('paid', `{"tenant":"${shop.id}","to":"ann","data":{"total":99.50}}`);
    for (let round = 0; round < 11; round++) await belfry.advance(361);
    mend();

    const { items } = await belfry.operator().ok('GET', '/v1/dead-letters/transactional');
    expect(items).toMatchObject([{ kind: 'event', tenant: shop.id, body: expect.stringContaining('99.50') }]);
    expect(await counts()).toEqual([1, 0, 0]);
    expect((await shop.api('GET', '/v1/dead-letters')).status).toBe(403);

    const cleared = await belfry.operator().ok('POST', '/v1/dead-letters/transactional/redrive');
    expect(cleared).toEqual({ redriven: 1, discarded: 0, more: false });
    await belfry.idle();
    expect(await (await shop.asUser('ann')).inbox()).toMatchObject([{ title: '99.50' }]);
    expect(await counts()).toEqual([0, 0, 0]);
  });

  test("a redrive drops the stream's records, and leaves what is unreadable until it is discarded", async () => {
    queue('systemdead').send({ body: JSON.stringify({ DDBStreamBatchInfo: { batchSize: 1 } }) });
    queue('systemdead').send({ body: 'not json' }, { id: 'poison' });
    const path = '/v1/dead-letters/system';
    expect(await belfry.operator().ok('POST', `${path}/redrive`)).toMatchObject({ redriven: 0, discarded: 1 });
    expect((await belfry.operator().ok('GET', `${path}?limit=1`)).items).toMatchObject([
      { id: 'poison', kind: 'unreadable' },
    ]);
    expect(await belfry.operator().ok('POST', `${path}/discard`, { ids: ['poison'] })).toMatchObject({ discarded: 1 });
    expect(await counts()).toEqual([0, 0, 0]);
  });

  test('a chosen send goes back to its own queue, and stays a dead letter if that queue refuses it', async () => {
    const row = { pk: `shop#${'u'.repeat(20)}`, sk: 'n'.repeat(20) };
    const body = JSON.stringify({ job: 'send', row, channel: 'sms', hops: 0 });
    for (const id of ['one', 'two']) queue('transactionaldead').send({ body, group: 'shop:sms' }, { id });
    const redrive = (ids) => belfry.operator()('POST', '/v1/dead-letters/transactional/redrive', { ids });

    const mend = belfry.intercept({ action: 'SendMessageBatch' }, refuse);
    expect((await redrive(['two'])).status).toBe(500);
    expect(queue('transactionaldead').depth().visible).toBe(2);
    mend();

    const sends = belfry.record({ action: 'SendMessageBatch' });
    expect((await redrive(['two'])).body).toEqual({ redriven: 1, discarded: 0, more: false });
    expect(sends.map(({ input }) => input)).toMatchObject([
      { QueueUrl: queue('transactionalsms').url, Entries: [{ MessageBody: body, MessageGroupId: 'shop:sms' }] },
    ]);
    expect((await belfry.operator().ok('GET', '/v1/dead-letters/transactional')).items).toMatchObject([
      { id: 'one', kind: 'job', tenant: 'shop', notification: 'u'.repeat(20) + row.sk },
    ]);
  });
});

describe('logs and metrics', () => {
  const lines = () => belfry.logs().map(({ text }) => JSON.parse(text));

  test('one id leads from the bus through a fallback to the receipt, with no address or text', async () => {
    const shop = await openShop();
    belfry.runtime.standIns.setMode('sms', { mode: 'down' });
    await shop.putEvent('either', { to: 'ann' });
    await belfry.idle();
    await belfry.runtime.standIns.sendReceipt(shop.sent('email')[0], 'delivered');
    await belfry.idle();
    const [{ id }] = (await shop.get('/v1/notifications?user=ann')).items;
    const story = lines().filter((line) => line.id === id);
    expect(story).toEqual(
      expect.arrayContaining([
        { event: 'accepted', tenant: shop.id, id },
        { event: 'queuing', id, steps: 'sms' },
        expect.objectContaining({ event: 'attempt', channel: 'sms', outcome: 'retry' }),
        { event: 'queuing', id, steps: 'email' },
        expect.objectContaining({ event: 'attempt', channel: 'email', outcome: 'sent' }),
        expect.objectContaining({ event: 'changed', deliveries: 'sms:failed:retry email:delivered' }),
      ]),
    );
    expect(JSON.stringify(lines())).not.toMatch(/example\.com|2025550101|Hello/);
  });

  test('an in-app notification to a user who is online logs under 200 bytes', async () => {
    const shop = await openShop();
    await (await shop.asUser('ann')).socket();
    const { length } = belfry.logs();
    await shop.putEvent('note', { to: 'ann' });
    await belfry.idle();
    expect(
      lines()
        .slice(length)
        .map(({ event }) => event)
        .sort(),
    ).toEqual(['accepted', 'alerted']);
    expect(
      belfry
        .logs()
        .slice(length)
        .reduce((bytes, { text }) => bytes + text.length + 1, 0),
    ).toBeLessThan(200);
  });

  test('final failures, refused events and a provider that is down become embedded metrics', async () => {
    const shop = await openShop();
    belfry.runtime.standIns.setMode('email', { mode: 'down' });
    for (const _ of [1, 2, 3]) await shop.send('mail');
    await shop.putEvent('no-such-scene', { to: 'ann' });
    await belfry.idle();
    const sums = {};
    for (const line of lines().filter((each) => each._aws)) {
      const [{ Namespace, Dimensions, Metrics }] = line._aws.CloudWatchMetrics;
      for (const { Name } of Metrics) {
        const key = [Namespace, ...Dimensions[0].map((name) => line[name]), Name].join('/');
        sums[key] = (sums[key] ?? 0) + line[Name];
      }
    }
    expect(sums).toEqual({
      'Belfry/Belfry/FinalFailures': 3,
      'Belfry/Belfry/RefusedEvents': 1,
      'Belfry/Belfry/ProviderDown': 2,
      'Belfry/Belfry/email/Failed': 3,
    });
  });
});

import { describe, expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { openShop, person, scene } from './shops.ts';

const DAY = 86_400;
const belfry = useBelfry({
  editTemplate(template) {
    for (const { Properties } of Object.values(template.Resources)) {
      if (Properties?.Environment?.Variables.RETENTION_DAYS) Properties.Environment.Variables.RETENTION_DAYS = '1';
    }
  },
});
const standIns = () => belfry.runtime.standIns;

describe('a provider that accepts and never answers', () => {
  test('gives two copies, and the outcome stays unknown', async () => {
    const shop = await openShop(belfry, scene(['sms']), { providers: { sms: ['twilio'] } });
    standIns().decide(() => 'drop');
    const id = await shop.send();
    for (const seconds of [120, 240, 480]) await belfry.advance(seconds);
    expect(shop.sent()).toHaveLength(2);
    expect(await shop.view(id)).toMatchObject({ status: 'unknown', deliveries: [{ status: 'unknown' }] });
  });

  test('gives two copies over all accounts, and the next channel still has its turn and its retries', async () => {
    const providers = { sms: ['twilio', 'aliyun', 'sns'], email: ['sendgrid'] };
    const shop = await openShop(belfry, scene([['sms', 'email']]), { providers });
    standIns().script({ channel: 'sms' }, 'drop', 'drop');
    standIns().script({ channel: 'email' }, 'unavailable');
    const id = await shop.send();
    await belfry.advance(120);
    expect(shop.sent().map(({ channel }) => channel)).toEqual(['sms', 'sms', 'email']);
    expect(await shop.states(id)).toEqual(['sms failed unknown', 'email sent']);
    expect((await shop.view(id)).status).toBe('sent');
  });
});

test('a retry that succeeds counts no failure for the fallback that it never tried', async () => {
  const shop = await openShop(belfry, scene([['sms', 'email']]), {
    providers: { sms: ['twilio'], email: ['sendgrid'] },
  });
  standIns().script({}, 'bad_message', 'bad_message');
  await shop.api.ok('POST', `/v1/notifications/${await shop.send()}/retry`);
  await belfry.idle();
  expect((await shop.api.ok('GET', '/v1/stats')).totals).toMatchObject({
    sms: { sent: 1, failed: 1 },
    email: { sent: 0, failed: 1 },
  });
});

test("a digest has its events' own fields and business ids, and the highest of their priorities", async () => {
  const list = '{% for event in events %}{{ event.bizId }}={{ event.title | default: "none" }} {% endfor %}';
  const templates = {
    in_app: { title: 'Latest {{ bizId }}', body: list },
    email: { subject: 'Latest {{ bizId }}', text: list },
  };
  const shop = await openShop(belfry, scene(['in_app', 'email'], { templates, digest: { windowSeconds: 300 } }));
  await shop.send({ bizId: 'A', title: 'First', priority: 'high' });
  await shop.send({ bizId: 'B', link: '/orders/B', extra: { tab: 2 } });
  await belfry.advance(300);
  expect(await (await shop.asUser('u1')).inbox()).toMatchObject([
    { title: 'Latest B', body: 'A=First B=none ', link: '/orders/B', extra: { tab: 2 }, priority: 'high' },
  ]);
  expect(shop.sent()).toMatchObject([{ subject: 'Latest B', text: 'A=First B=none ' }]);
});

test('with a retention of one day, a snooze, a digest, a late send and paused marketing all outlast it', async () => {
  const users = [person('u1'), person('u2')];
  const scenes = {
    late: scene([{ channel: 'email', afterSeconds: 5 * DAY }]),
    summary: scene(['sms'], { digest: { windowSeconds: 5 * DAY } }),
    offer: scene(['app_push'], { lane: 'marketing' }),
  };
  const shop = await openShop(belfry, scene(['in_app']), { users, scenes });
  const user = await shop.asUser('u1');
  await shop.api.ok('PUT', '/v1/lanes/marketing', { paused: true });
  // Two recipients share their content, which must last as long.
  const ids = [];
  for (const code of ['s', 'late', 'summary', 'offer']) ids.push(await shop.send({ scene: code, to: ['u1', 'u2'] }));
  await user.api.ok('POST', `/v1/inbox/${ids[0]}/snooze`, { until: belfry.time(5 * DAY) });

  await belfry.advance(3 * DAY);
  await shop.api.ok('PUT', '/v1/lanes/marketing', { paused: false });
  await belfry.advance(2 * DAY);
  const texts = (channel) => shop.sent(channel).map(({ text }) => text);
  expect(['email', 'sms', 'app_push'].map(texts)).toEqual([2, 3, 4].map((n) => [`Order ${n}`, `Order ${n}`]));
  expect(await (await shop.asUser('u1')).inbox()).toMatchObject([{ title: 'Order 1', read: false }]);

  await belfry.advance(8 * DAY);
  expect((await shop.api('GET', `/v1/notifications/${ids[1]}`)).status).toBe(404);
  expect(await (await shop.asUser('u1')).inbox()).toEqual([]);
});

test('marketing and its digests are sent after a pause of four months', async () => {
  const scenes = { summary: scene(['sms'], { lane: 'marketing', digest: { windowSeconds: 300 } }) };
  const shop = await openShop(belfry, scene(['email'], { lane: 'marketing' }), { scenes });
  await shop.api.ok('PUT', '/v1/lanes/marketing', { paused: true });
  for (const code of ['s', 'summary']) await shop.send({ scene: code });
  for (const days of [1, 60, 60]) await belfry.advance(days * DAY);
  expect(shop.sent()).toEqual([]);
  await shop.api.ok('PUT', '/v1/lanes/marketing', { paused: false });
  await belfry.advance(60);
  expect(['email', 'sms'].map((channel) => shop.sent(channel).map(({ text }) => text))).toEqual([
    ['Order 1'],
    ['Order 2'],
  ]);
});

import { expect, test } from 'vitest';
import { AwsError } from '../../../local/aws/service.ts';
import { useBelfry } from '../../support/belfry.ts';
import { openShop, person, scene, times } from './shops.ts';

const belfry = useBelfry({ shared: true });
const LIST = '{% for event in events %}{{ event.n }}{{ event.pad | default: "" }} {% endfor %}';
const templates = { in_app: { title: '{{ count }}', body: LIST }, email: { subject: '{{ count }}', text: LIST } };
const digest = (rule = {}, channels = ['email'], more = {}) =>
  scene(channels, { templates, digest: rule.dailyAt ? rule : { windowSeconds: 300, ...rule }, ...more });
const contents = (shop) =>
  shop.sent().map(({ text }) =>
    text
      .trim()
      .split(' ')
      .map((word) => Number.parseInt(word, 10))
      .sort((a, b) => a - b),
  );
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

test('20 events at once, each sent twice, with two keys give two digests that hold each event once', async () => {
  const shop = await openShop(belfry, digest({ key: 'post' }, ['in_app', 'email']));
  await times(40, (index) =>
    shop.putEvent('s', { to: 'u1', bizId: index % 20, data: { n: index % 20, post: index % 20 < 12 ? 'p1' : 'p2' } }),
  );
  await belfry.advance(200);
  expect(shop.sent()).toEqual([]);
  await belfry.advance(100);

  expect(contents(shop).sort((a, b) => a[0] - b[0])).toEqual([range(0, 11), range(12, 19)]);
  const inbox = await (await shop.asUser('u1')).inbox();
  expect(inbox.map(({ title }) => title).sort()).toEqual(['12', '8']);
  const { items } = await shop.api.ok('GET', '/v1/notifications?bizId=0');
  expect(items).toMatchObject([{ status: 'digested', digestId: inbox.find(({ title }) => title === '12').id }]);
});

test("a daily digest keeps to 08:00 on Berlin's clocks when they change", async () => {
  const shop = await openShop(belfry, digest({ dailyAt: '08:00' }), {
    users: [person('u1', { timezone: 'Europe/Berlin' })],
  });
  const moveTo = (time) => belfry.advance((time - belfry.runtime.now()) / 1000);
  // Summer time begins on the last Sunday of March.
  const end = new Date(Date.UTC(new Date(belfry.time()).getUTCFullYear() + 1, 2, 31));
  const sunday = end.getTime() - end.getUTCDay() * 86_400_000;
  const HOUR = 3_600_000;
  await moveTo(sunday - 20 * HOUR);
  for (const due of [sunday - 17 * HOUR, sunday + 6 * HOUR]) {
    await shop.send();
    await moveTo(due - 120_000);
    await moveTo(due + 2000);
  }
  await belfry.advance(86_400);
  expect(shop.sent().map(({ at }) => at.slice(11, 16))).toEqual(['07:00', '06:00']);
  expect(contents(shop)).toEqual([[1], [2]]);
});

test('whichever write of the gathering fails, the event lands in one digest', async () => {
  const shop = await openShop(belfry, digest());
  const writes = ['"digest#', '"collecting"', '"digestId"', 'members', '"digested"'];
  belfry.dropStream();
  for (const input of writes) {
    const stop = belfry.intercept(
      (call) => /^(Put|Update)Item$/.test(call.action) && JSON.stringify(call.input).includes(input),
      () => {
        throw new AwsError('ResourceNotFoundException', 'not now');
      },
    );
    await expect(shop.post()).rejects.toThrow('answered 5');
    stop();
  }
  for (const seconds of [130, 300, 300]) await belfry.advance(seconds);
  expect(contents(shop).flat().sort()).toEqual(range(1, 5));
});

test('a crash between sealing and sending loses nothing, and an event that came meanwhile goes in the next digest', async () => {
  const shop = await openShop(belfry, digest());
  await shop.send();
  const held = belfry.hold({ function: 'Worker', action: 'PutItem', input: '"sealed"' }, 'after');
  await belfry.runtime.advance(300);
  await (await held.reached).kill();
  held.release();
  await shop.send();
  await belfry.advance(130);
  await belfry.advance(300);
  expect(contents(shop)).toEqual([[1], [2]]);
});

test('an event that is about to join as its digest closes goes in the next', async () => {
  const shop = await openShop(belfry, digest({ windowSeconds: 20 }));
  await shop.send();
  belfry.dropStream();
  const held = belfry.hold({ action: 'UpdateItem', input: 'members' });
  const late = shop.post();
  await held.reached;
  await belfry.runtime.advance(20);
  await expect.poll(() => contents(shop)).toEqual([[1]]);
  held.release();
  await late;
  await belfry.advance(22);
  expect(contents(shop)).toEqual([[1], [2]]);
});

test('a cancelled or expired event is left out, and a digest with no events left is not sent', async () => {
  const shop = await openShop(belfry, digest({ key: 'post' }));
  const ids = [
    await shop.send(),
    await shop.send(),
    await shop.send({ expiresAt: belfry.time(60) }),
    await shop.send({ data: { post: 'alone' } }),
  ];
  await shop.api.ok('POST', '/v1/notifications/cancel', { scene: 's', bizId: '2' });
  await shop.api.ok('POST', `/v1/notifications/${ids[3]}/recall`);
  await belfry.advance(300);
  expect(contents(shop)).toEqual([[1]]);
});

test('events past the size of one digest open another for the same window', async () => {
  const shop = await openShop(belfry, digest());
  await times(12, () => shop.post({ data: { unused: 'x'.repeat(30_000) } }));
  await belfry.advance(300);
  expect(
    contents(shop)
      .map(({ length }) => length)
      .sort(),
  ).toEqual([2, 5, 5]);
  expect(
    contents(shop)
      .flat()
      .sort((a, b) => a - b),
  ).toEqual(range(1, 12));
});

test('a digest whose text would be too long shows its latest events and counts them all', async () => {
  const shop = await openShop(belfry, digest({}, ['in_app']));
  for (let count = 0; count < 4; count++) await shop.send({ data: { pad: 'x'.repeat(10_000) } });
  await belfry.advance(300);
  const [item] = await (await shop.asUser('u1')).inbox();
  expect([item.title, item.body.replaceAll('x', '')]).toEqual(['4', '3 4 ']);
  expect(await shop.view(item.id)).toMatchObject({ status: 'sent', reason: 'events_cut' });
});

test('a marketing digest waits while marketing is paused', async () => {
  const shop = await openShop(belfry, digest({}, ['in_app'], { lane: 'marketing' }));
  await shop.send();
  await shop.api.ok('PUT', '/v1/lanes/marketing', { paused: true });
  await belfry.advance(300);
  const user = await shop.asUser('u1');
  expect(await user.inbox()).toEqual([]);
  await shop.api.ok('PUT', '/v1/lanes/marketing', { paused: false });
  await belfry.advance(61);
  expect(await user.inbox()).toMatchObject([{ title: '1' }]);
});

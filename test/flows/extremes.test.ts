import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { letter, note, people, send, statusOf } from '../support/scenes.ts';
import { storesOf } from '../support/stores.ts';
import { taskTenant } from '../support/tasks.ts';

const belfry = useBelfry({ shared: true });
const DAY = 86_400;
/** Six bytes a character as JSON, and seven in Lambda's response. */
const heavy = (length: number) => '\u0001'.repeat(length);

test("a page that would pass Lambda's 6 MB comes shorter, and its cursor leads to the rest", async () => {
  const shop = await belfry.tenant({ users: people('u1'), scenes: { note: note() }, accounts: false });
  for (let n = 0; n < 60; n++) await send(shop, n, { body: heavy(16_000) });
  const { api } = await shop.asUser('u1');
  const first = await api.ok('GET', '/v1/inbox?limit=100');
  const rest = await api.ok('GET', `/v1/inbox?limit=100&cursor=${first.cursor}`);
  expect(Buffer.byteLength(JSON.stringify(JSON.stringify(first)))).toBeLessThan(6_000_000);
  expect(new Set([...first.items, ...rest.items].map(({ id }) => id)).size).toBe(60);
});

test('a task with the largest audience and the largest message fits in an item, and is sent', async () => {
  const shop = await taskTenant(belfry, people('u1'), { note: letter() });
  const users = ['u1', ...Array.from({ length: 259 }, (_, n) => heavy(125) + String(n).padStart(3, '0'))];
  const task = await shop.ended(
    await shop.start({
      ...{ scene: 'note', audience: { users }, bizId: heavy(256), dedupeKey: heavy(256), bizType: heavy(64) },
      ...{ title: heavy(500), body: heavy(16_000), link: heavy(2048), sender: heavy(200) },
      ...{ data: { n: 1, more: 'x'.repeat(32_700) }, extra: { more: 'x'.repeat(8100) } },
    }),
  );
  expect(task).toMatchObject({ total: 260, succeeded: 1 });
});

test.each([1e300, 1e-200])('the number %s, which DynamoDB cannot store, is refused by name', async (level) => {
  const { api } = await belfry.tenant({ accounts: false });
  const announcement = { title: 'Hi', body: '', audience: { where: { level } } };
  await expect(api.ok('POST', '/v1/announcements', announcement)).rejects.toThrow(/audience/);
  await expect(api.ok('POST', '/v1/users', { users: [{ id: 'u', attributes: { level } }] })).rejects.toThrow(/level/);
});

test('content that a later send shares is still kept for recipients who are timed far ahead', async () => {
  const shop = await belfry.tenant({ users: people('a', 'b', 'c', 'd'), scenes: { note: note() }, accounts: false });
  const sendAt = belfry.time(300 * DAY);
  await send(shop, 'Sale', { to: ['a', 'b'], bizId: 'sale', sendAt });
  await send(shop, 'Sale', { to: ['c', 'd'], bizId: 'sale' });
  const stored = await storesOf(belfry.runtime).read();
  const [content, ...others] = stored.filter(({ item }) => item?.pk.S.startsWith(`content#${shop.id}#`));
  expect(others).toEqual([]);
  expect(Number(content.item.ttl.N) * 1000).toBeGreaterThan(Date.parse(sendAt));
});

test('a draft cancels the scenes that it names when it is published, and no sooner', async () => {
  const scenes = { note: note(), paid: note({ cancels: ['note'] }) };
  const shop = await belfry.tenant({ users: people('u1'), scenes, accounts: false });
  const reminder = await send(shop, 'Unpaid', { bizId: 'o1', sendAt: belfry.time(DAY) });
  const draft = await send(shop, 'Paid', { scene: 'paid', bizId: 'o1', draft: true });
  expect(await statusOf(shop, reminder)).toMatchObject({ status: 'scheduled' });
  await shop.api.ok('POST', `/v1/notifications/${draft}/publish`);
  expect(await statusOf(shop, reminder)).toMatchObject({ status: 'cancelled' });
});

test("a cancel for one user keeps a schedule's later runs from that user alone", async () => {
  const shop = await taskTenant(belfry, people('u1', 'u2'), { note: note() });
  const schedule = { scene: 'note', audience: { all: true }, bizId: 'dues', data: { n: 'Pay' }, cron: '0 8 * * *' };
  await shop.api.ok('POST', '/v1/notifications/cancel', { scene: 'note', bizId: 'dues', to: 'u1' });
  await shop.start(schedule);
  await belfry.advance(DAY);
  await belfry.advance(61);
  expect(await shop.titles('u1')).toEqual([]);
  expect(await shop.titles('u2')).toContain('Pay');
});

test("a key that many share is cancelled for one user by either key, and for everyone past the call's first page", async () => {
  const ids = Array.from({ length: 490 }, (_, n) => `u${n}`);
  const shop = await taskTenant(belfry, people(...ids), { note: note(), joined: note({ cancels: ['note'] }) });
  for (let from = 0; from < ids.length; from += 70)
    await send(shop, 'Hi', { to: ids.slice(from, from + 70), bizId: 'welcome' });
  await send(shop, 'Hi again', { bizId: 'welcome', dedupeKey: 'second' });
  await shop.putEvent('joined', { to: 'u1', bizId: 'welcome', data: { n: 'Joined' } });
  await belfry.idle();
  expect([await shop.titles('u1'), await shop.titles('u2')]).toEqual([['Joined'], ['Hi']]);

  const answer = await shop.api.ok('POST', '/v1/notifications/cancel', { scene: 'note', bizId: 'welcome' });
  expect(answer.notifications.length).toBeGreaterThan(300);
  expect(answer.notifications.length).toBeLessThanOrEqual(400);
  await belfry.advance(6);
  const all = await shop.all('/v1/notifications?bizId=welcome');
  expect(all.filter(({ status }) => status === 'recalled')).toHaveLength(491);
});

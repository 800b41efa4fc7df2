import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { advanceTo, openShop, person, scene } from './shops.ts';

const belfry = useBelfry({ shared: true });

test('a channel switched off, everywhere or in a category, is skipped with that reason unless the scene is critical', async () => {
  const channels = ['email', ['sms', 'app_push']];
  const scenes = { other: scene(channels), code: scene(channels, { category: 'orders', critical: true }) };
  const shop = await openShop(belfry, scene(channels, { category: 'orders' }), { scenes });
  const { api } = await shop.asUser('u1');
  await api.ok('PATCH', '/v1/preferences', {
    channels: { email: false },
    categories: { orders: { sms: false, email: true } },
  });

  expect(await shop.states(await shop.send())).toEqual([
    'email skipped opted_out',
    'sms skipped opted_out',
    'app_push sent',
  ]);
  expect(await shop.states(await shop.send({ scene: 'other' }))).toEqual([
    'email skipped opted_out',
    'sms sent',
    'app_push skipped not_needed',
  ]);
  expect(await shop.states(await shop.send({ scene: 'code' }))).toEqual([
    'email sent',
    'sms sent',
    'app_push skipped not_needed',
  ]);
});

test('an opt-in channel goes only to those who switched it on', async () => {
  const shop = await openShop(
    belfry,
    scene([{ channel: 'app_push', optIn: true }], { lane: 'marketing', category: 'promotions' }),
  );
  expect(await shop.states(await shop.send())).toEqual(['app_push skipped not_opted_in']);
  await shop.prefer({ categories: { promotions: { app_push: true } } });
  expect(await shop.states(await shop.send())).toEqual(['app_push sent']);
});

test('an opt-out, a deactivation or an expiry stops a send that is waiting', async () => {
  const users = [person('u1'), person('u2'), person('u3')];
  const shop = await openShop(belfry, scene([{ channel: 'email', afterSeconds: 600 }]), { users });
  const ids = [
    await shop.send(),
    await shop.send({ to: 'u2' }),
    await shop.send({ to: 'u3', expiresAt: belfry.time(300) }),
  ];
  await shop.prefer({ channels: { email: false } });
  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'u2', active: false }] });
  await belfry.advance(600);
  expect((await Promise.all(ids.map(shop.states))).flat()).toEqual([
    'email skipped opted_out',
    'email skipped user_inactive',
    'email skipped expired',
  ]);
});

test('"email only if still unread after 10 minutes" skips what was read, singly or all at once', async () => {
  const shop = await openShop(belfry, scene(['in_app', { channel: 'email', afterSeconds: 600, ifUnread: true }]));
  const { api } = await shop.asUser('u1');
  const cleared = await shop.send();
  await api.ok('POST', '/v1/inbox/read-all', {});
  const read = await shop.send();
  await api.ok('POST', `/v1/inbox/${read}/read`);
  await shop.send();

  await belfry.advance(500);
  expect(shop.sent()).toEqual([]);
  await belfry.advance(100);
  expect(shop.sent()).toMatchObject([{ text: 'Order 3' }]);
  for (const id of [cleared, read])
    expect(await shop.states(id)).toEqual(['in_app delivered', 'email skipped already_read']);
});

test("quiet hours hold messages until they end in the user's zone, but not the inbox, an order or a critical scene", async () => {
  const scenes = { order: scene(['email'], { lane: 'transactional' }), code: scene(['email'], { critical: true }) };
  const shop = await openShop(belfry, scene(['in_app', 'sms']), {
    scenes,
    users: [person('u1', { timezone: 'Asia/Shanghai' })],
  });
  await shop.prefer({ quietHours: { from: '22:30', to: '06:30' } });
  const ids = [];
  // 22:29, 23:50 and 00:10 in Shanghai.
  for (const time of ['14:29:00', '15:50:00', '16:10:00']) {
    await advanceTo(belfry, time);
    ids.push(await shop.send());
  }
  await shop.send({ scene: 'order' });
  await shop.send({ scene: 'code' });
  expect(shop.sent('email')).toHaveLength(2);
  expect(await shop.states(ids[1])).toEqual(['in_app delivered', 'sms pending quiet_hours']);

  await advanceTo(belfry, '22:29:00');
  expect(shop.sent('sms')).toHaveLength(1);
  await advanceTo(belfry, '22:30:02');
  await shop.send();
  await belfry.advance(600);
  expect(shop.sent('sms').map(({ at }) => at.slice(11, 16))).toEqual(['14:29', '22:30', '22:30', '22:30']);
});

test('an unsubscribe link leaves order mail in the same category, until the user switches that off too', async () => {
  const scenes = { order: scene(['email'], { lane: 'transactional' }) };
  const shop = await openShop(belfry, scene(['email'], { lane: 'marketing' }), { scenes });
  const next = async () => [
    ...(await shop.states(await shop.send())),
    ...(await shop.states(await shop.send({ scene: 'order' }))),
  ];
  await shop.send();
  const [link] = /http[^>"]+\/v1\/unsubscribe[^>"]+/.exec(JSON.stringify(shop.sent()[0]));
  for (const _ of ['once', 'again']) expect((await fetch(link, { method: 'POST' })).status).toBe(200);
  await shop.prefer({ categories: { general: { sms: false } } });
  expect(await next()).toEqual(['email skipped opted_out', 'email sent']);
  await shop.prefer({ categories: { general: { email: false } } });
  await fetch(link, { method: 'POST' });
  expect(await next()).toEqual(['email skipped opted_out', 'email skipped opted_out']);
});

test('one scene can be switched off or opted into, and its category still has the last word', async () => {
  const channels = ['email', { channel: 'sms', optIn: true }];
  const shop = await openShop(belfry, scene(channels), { scenes: { other: scene(channels) } });
  await shop.prefer({ scenes: { s: { email: false, sms: true } } });
  expect(await shop.states(await shop.send())).toEqual(['email skipped opted_out', 'sms sent']);
  expect(await shop.states(await shop.send({ scene: 'other' }))).toEqual(['email sent', 'sms skipped not_opted_in']);
  await shop.prefer({ scenes: { s: { email: null } }, categories: { general: { sms: false } } });
  expect(await shop.states(await shop.send())).toEqual(['email sent', 'sms skipped opted_out']);
});

test('preferences say what an unsubscribe has left on, and can be written back as they were read', async () => {
  const scenes = { order: scene(['email'], { lane: 'transactional', category: 'my shop' }) };
  const shop = await openShop(belfry, scene(['email'], { lane: 'marketing', category: 'my shop' }), { scenes });
  await shop.prefer({ scenes: { s: { email: true } } });
  await shop.send();
  await fetch(shop.sent()[0].headers['List-Unsubscribe'].slice(1, -1), { method: 'POST' });
  const read = await (await shop.asUser('u1')).api.ok('GET', '/v1/preferences');
  expect(read.beforeUnsubscribe).toEqual({ 'my shop': { email: null } });
  expect(await shop.prefer(read)).toEqual(read);
  expect(await shop.states(await shop.send())).toEqual(['email skipped opted_out']);
  expect(await shop.states(await shop.send({ scene: 'order' }))).toEqual(['email sent']);
});

test("categories come with display names in the user's language, and with the scenes that have one", async () => {
  const scenes = { unnamed: scene(['email']), alone: scene(['sms'], { category: 'constructor' }) };
  const shop = await openShop(belfry, scene(['email']), { scenes, users: [person('u1', { locale: 'de-AT' })] });
  const name = (change) => shop.api('PATCH', '/v1/display-names', change);
  const { api } = await shop.asUser('u1');
  const listed = async () =>
    (await api.ok('GET', '/v1/preferences/categories')).items.map((each) => [
      each.name,
      each.scenes.map((one) => one.name),
    ]);
  await name({ categories: { general: { en: 'News', de: 'Neues' } }, scenes: { s: { en: 'Sale' }, alone: 'Alone' } });
  expect(await listed()).toEqual([
    [undefined, []],
    ['Neues', ['Sale']],
  ]);
  await name({ categories: { constructor: 'Builders' }, scenes: { s: null } });
  expect(await listed()).toEqual([
    ['Builders', []],
    ['Neues', []],
  ]);
  const many = Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`s${n}`, '长'.repeat(100)]));
  expect((await name({ scenes: many })).status).toBe(413);
  expect((await shop.api.ok('GET', '/v1/display-names')).scenes).toEqual({ alone: 'Alone' });
});

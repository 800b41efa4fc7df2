import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { letter, note, people, send, titles } from '../../support/scenes.ts';
import { placesOf, storesOf } from '../../support/stores.ts';

const belfry = useBelfry({ shared: true });
const CSV = { 'content-type': 'text/csv' };
const holders = async (mark) => placesOf(await storesOf(belfry.runtime).read(), mark);

async function untilErased(shop, user) {
  const erasing = async () => (await shop.api.ok('GET', `/v1/users/erasure?user=${user}`)).erasing;
  for (let turns = 0; turns < 20 && (await erasing()); turns++) await belfry.advance(75);
  expect(await erasing()).toBe(false);
}

async function exported(shop, user, limit) {
  const items = [];
  for (let cursor = ''; ; ) {
    const page = await shop.api.ok('GET', `/v1/users/export?user=${user}&limit=${limit}${cursor}`);
    expect(page.items.length).toBeLessThanOrEqual(limit);
    items.push(...page.items);
    if (!page.cursor) return items;
    cursor = `&cursor=${page.cursor}`;
  }
}

/** A person with `mark` in their id, their addresses and all their own text, beside the user `other`. */
async function shopWith(mark) {
  const [id, email] = [`${mark}-id`, `${mark}@example.com`];
  const shop = await belfry.tenant({
    users: [{ id, email, pushTokens: [`${mark}-device`], attributes: { name: mark } }, ...people('other')],
    scenes: {
      note: letter({ userLimit: false }),
      daily: note({ digest: { windowSeconds: 3600 } }),
      staff: note({ trigger: { event: 'staffed', to: 'staff' } }),
    },
  });
  const { ok } = shop.api;
  const [both, data] = [{ users: [id, 'other'] }, { n: 'for all' }];
  const user = await shop.asUser(id);
  const first = await send(shop, mark, { to: id, bizId: `${mark}-order` });
  const list = await ok(
    'POST',
    '/v1/lists',
    `user_id,email,n\n${id},${mark}-list@example.com,${mark}\nother,,x\n`,
    CSV,
  );
  const task = (more) => ok('POST', '/v1/tasks', { scene: 'note', data, audience: both, ...more });
  const [notice, announcement, ...tasks] = await Promise.all([
    ok('POST', '/v1/notices', { title: 'Terms', body: 'New terms', audience: both }),
    ok('POST', '/v1/announcements', { title: 'News', body: 'News', audience: both }),
    task({ audience: { list: list.id } }),
    task({ audience: { users: [id] }, data: { n: mark }, bizId: `${mark}-task` }),
    task({ sendAt: belfry.time(7200) }),
    task({ audience: { list: list.id }, sendAt: belfry.time(7200) }),
  ]);
  await Promise.all([
    send(shop, 'for both', { to: both.users }),
    send(shop, mark, { to: id, body: mark.repeat(600) }),
    send(shop, mark, { to: id, sendAt: belfry.time(7200) }),
    send(shop, mark, { to: id, scene: 'daily' }),
    ok('POST', '/v1/notifications/cancel', { scene: 'note', bizId: `${mark}-early`, to: id }),
    ok('POST', '/v1/topics/staff/subscribe', { users: [id] }),
    ok('POST', '/v1/users/consents', { user: id, templates: { t1: 'accept' } }),
    shop.putEvent('missing', { to: id, data: { n: mark } }),
    shop.putEvent('missing', { to: both.users, data }),
    shop.putEvent('staffed', { data: { staff: id, private: mark } }),
  ]);
  await belfry.advance(61);
  await user.api.ok('POST', `/v1/inbox/${announcement.id}/read`);
  await user.api.ok('POST', '/v1/inbox/read-all');
  for (const address of [email, `${mark}-list@example.com`]) {
    await ok('POST', '/v1/suppressions', { channel: 'email', address });
  }
  return { shop, user, id, email, first, notice, announcement, tasks };
}

test("an export has each kind of record once, whatever the page size, and nothing of another user's", async () => {
  const { shop, id, email, first, notice, announcement } = await shopWith('quokka');
  const items = await exported(shop, id, 100);
  const { profile, notification, refused_event, ...others } = Object.groupBy(items, ({ type }) => type);

  expect(profile).toMatchObject([
    {
      ...{ id, email, topics: ['staff'], pushTokens: [{ token: 'quokka-device' }] },
      consents: [{ template: 't1', granted: true }],
      suppressions: [{ address: email, reason: 'manual' }],
    },
  ]);
  const { items: listed } = await shop.api.ok('GET', `/v1/notifications?user=${id}&limit=100`);
  expect(notification.map((each) => each.id).sort()).toEqual(listed.map((each) => each.id).sort());
  expect(notification.find((each) => each.id === first)).toMatchObject({
    ...{ title: 'quokka', data: { n: 'quokka' } },
    deliveries: [{ channel: 'in_app' }, { attempts: [{ outcome: 'sent' }] }],
  });
  expect(others).toMatchObject({
    announcement: [{ id: announcement.id, readAt: expect.any(String) }],
    notice: [{ id: notice.id, title: 'Terms', state: 'delivered' }],
  });
  expect(refused_event).toHaveLength(3);
  expect(JSON.stringify(items)).not.toContain('"other"');
  expect(await exported(shop, id, 1)).toEqual(items);
  expect((await shop.api.ok('GET', '/v1/audit')).items[0]).toMatchObject({ action: 'GET /v1/users/export' });
});

test("erasure shuts a user out at once, and leaves their id in a notice's record and nothing else anywhere", async () => {
  const { shop, user, id, email, first, notice, tasks } = await shopWith('wombat');
  const { ok } = shop.api;
  expect(await holders(/wombat/)).toEqual(
    expect.arrayContaining('announcements content inbox lists refused roster suppressed task topic users'.split(' ')),
  );
  const other = await shop.asUser('other');
  const [socket, before, sent] = [await user.socket(), await other.inbox(), shop.sent().length];

  const worker = belfry.hold({ function: 'Worker', input: 'users#' });
  expect(await shop.api('POST', '/v1/users/erase', { user: id })).toMatchObject({
    status: 202,
    body: { erasing: true },
  });
  await socket.closed;
  expect((await user.api('GET', '/v1/inbox')).status).toBe(401);
  expect((await shop.api('POST', '/v1/notifications', { scene: 'note', to: id })).body.code).toBe('unknown_user');
  expect((await shop.api('POST', '/v1/users', { users: [{ id }] })).body.detail).toContain('is being erased');
  expect((await ok('GET', '/v1/users')).items).toMatchObject([{ id: 'other' }]);
  expect((await ok('POST', '/v1/users/erase', { user: id })).erasing).toBe(true);
  worker.release();
  await untilErased(shop, id);

  const stored = await storesOf(belfry.runtime).read();
  const inLedger = ({ item }) => /^(ledger|tally)#/.test(item?.pk.S);
  expect(placesOf(stored, /wombat/).filter((place) => place !== 'tally')).toEqual(['ledger']);
  expect(placesOf(stored.filter(inLedger), /wombat(?!-id)/)).toEqual([]);
  expect(await exported(shop, id, 100)).toMatchObject([{ type: 'notice' }]);
  expect(await other.inbox()).toEqual(before);
  expect((await ok('GET', '/v1/refused-events')).items).toMatchObject([{ detail: { to: ['other'] } }]);
  expect((await ok('GET', `/v1/notices/${notice.id}`)).totals).toMatchObject({ total: 2, delivered: 2 });

  await ok('POST', '/v1/users', { users: [{ id, email }] });
  const replay = { scene: 'note', to: id, bizId: 'wombat-order', data: { n: 'again' } };
  expect((await ok('POST', '/v1/notifications', replay)).notifications).toMatchObject([{ id: first, duplicate: true }]);
  await send(shop, 'new', { to: id });
  await belfry.advance(7200);
  await belfry.advance(61);
  expect((await user.api('GET', '/v1/inbox')).status).toBe(401);
  expect(titles(await (await shop.asUser(id)).inbox())).toEqual(['new']);
  const later = shop
    .sent()
    .slice(sent)
    .filter(({ from }) => from.includes(shop.id));
  expect(later).toMatchObject([{ to: 'other@example.com' }, { to: 'other@example.com' }]);
  expect(await Promise.all(tasks.map((task) => ok('GET', `/v1/tasks/${task.id}`)))).toMatchObject([
    { status: 'success', total: 2, succeeded: 2 },
    { status: 'success', total: 1, succeeded: 1 },
    { status: 'success', total: 1, succeeded: 1 },
    { status: 'success', total: 2, succeeded: 1, skipped: 1 },
  ]);
});

test('an erasure that crashes part of the way through a large inbox goes on, and takes a row that came late', async () => {
  const shop = await belfry.tenant({ users: people('u1'), scenes: { note: note() } });
  await send(shop, 'numbat');
  await belfry.idle();
  const stores = storesOf(belfry.runtime);
  const row = (await stores.read()).find(({ item }) => item?.view?.S.includes('numbat'));
  const copy = (n) => stores.write({ ...row, item: { ...row.item, sk: { S: String(n).padStart(20, '0') } } });
  for (let n = 0; n < 220; n++) await copy(n);

  let writes = 0;
  belfry.intercept({ function: 'Worker', action: 'PutItem', input: '"erased"' }, (call, proceed) => {
    if (++writes === 210) call.kill();
    return proceed();
  });
  await shop.api.ok('POST', '/v1/users/erase', { user: 'u1' });
  for (let turns = 0; turns < 5 && (await holders(/numbat/)).length; turns++) await belfry.advance(75);
  expect(writes).toBeGreaterThan(210);
  expect(await holders(/numbat/)).toEqual([]);
  await copy(220);
  await untilErased(shop, 'u1');
  expect(await holders(/numbat/)).toEqual([]);
});

test("an erased user's retry is never sent, and a task that failed for them keeps only its counts and the code", async () => {
  const scenes = { note: letter({ lane: 'system', critical: true }) };
  const shop = await belfry.tenant({ users: people('emu-a', 'other'), scenes });
  const start = async (users) =>
    (await shop.api.ok('POST', '/v1/tasks', { scene: 'note', data: { n: 1 }, audience: { users } })).id;
  belfry.runtime.standIns.setMode('email', { mode: 'down' });
  const id = await start(['emu-a', 'emu-stranger', 'other']);
  await belfry.advance(5);
  for (const user of ['emu-a', 'emu-stranger']) await shop.api.ok('POST', '/v1/users/erase', { user });
  belfry.runtime.standIns.reset();
  for (const user of ['emu-a', 'emu-stranger']) await untilErased(shop, user);
  for (const seconds of [600, 150]) await belfry.advance(seconds);

  expect(shop.sent()).toMatchObject([{ to: 'other@example.com' }]);
  const task = await shop.api.ok('GET', `/v1/tasks/${id}`);
  expect(task).toMatchObject({ total: 3, succeeded: 1, failed: 1, skipped: 1, pending: 0 });
  expect(task.audience).toEqual({ users: ['other'] });
  const { items } = await shop.api.ok('GET', `/v1/tasks/${id}/failures`);
  expect(items).toMatchObject([{ user: '', code: 'unknown_user', reason: 'unknown_user' }]);
  expect(await holders(/emu-(a|stranger)/)).toEqual([]);
});

test('two erasures at once both leave one list, and a bounce that comes afterwards stores no address', async () => {
  const ids = ['dingo-a', 'dingo-b'];
  const shop = await belfry.tenant({ users: people(...ids), scenes: { note: letter() } });
  const list = await shop.api.ok('POST', '/v1/lists', ['user_id', ...ids].join('\n'), CSV);
  await shop.api.ok('POST', '/v1/tasks', { scene: 'note', data: { n: 1 }, audience: { list: list.id } });
  await belfry.advance(5);

  const slower = belfry.hold({ function: 'Worker', action: 'PutObject' });
  await shop.api.ok('POST', '/v1/users/erase', { user: ids[0] });
  await slower.reached;
  const faster = belfry.hold({ function: 'Worker', action: 'PutObject' }, 'after');
  await shop.api.ok('POST', '/v1/users/erase', { user: ids[1] });
  await faster.reached;
  for (const each of [faster, slower]) each.release();
  for (const id of ids) await untilErased(shop, id);

  await belfry.runtime.standIns.sendReceipt(shop.sent()[0], 'bounce');
  await belfry.idle();
  expect((await shop.api.ok('GET', '/v1/suppressions')).items).toMatchObject([{ reason: 'dead_address' }]);
  expect(await holders(/dingo/)).toEqual([]);
});

test('sends to many and their controls are in the audit log, without their text', async () => {
  const shop = await belfry.tenant({ users: people('u1'), scenes: { note: note() }, accounts: false });
  const { ok } = shop.api;
  const wording = { title: 'bilby', body: 'bilby', audience: { all: true } };
  const task = await ok('POST', '/v1/tasks', {
    scene: 'note',
    audience: { all: true },
    data: { n: 1 },
    cron: '0 8 * * *',
  });
  await ok('POST', `/v1/tasks/${task.id}/cancel`);
  const notice = await ok('POST', '/v1/notices', wording);
  const announcement = await ok('POST', '/v1/announcements', wording);
  await ok('POST', `/v1/announcements/${announcement.id}/withdraw`);

  const { items } = await ok('GET', '/v1/audit');
  expect(items.slice(0, 5)).toMatchObject([
    { action: 'POST /v1/announcements/{id}/withdraw', target: announcement.id },
    { action: 'POST /v1/announcements', target: announcement.id },
    { action: 'POST /v1/notices', target: notice.id },
    { action: 'POST /v1/tasks/{id}/cancel', target: task.id },
    { action: 'POST /v1/tasks', target: task.id },
  ]);
  expect(JSON.stringify(items)).not.toContain('bilby');
});

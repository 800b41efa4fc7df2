import { hash } from 'node:crypto';
import { PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { entryKey } from '../../lambdas/inbox/ledger.ts';
import { fingerprint } from '../../lambdas/platform/ids.ts';
import { sdkOptions } from '../../local/client.ts';
import { useBelfry } from '../support/belfry.ts';
import { crashAfter, isInboxWrite } from '../support/crashes.ts';
import { seed } from '../support/seed.ts';

const belfry = useBelfry({ shared: true });

const DAY = 86_400;
const users = (count) => Array.from({ length: count }, (_, n) => ({ id: `u${n}`, email: `u${n}@example.com` }));

function noticeAt(api, { id, taskId }) {
  const path = `/v1/notices/${id}`;
  const call = async (method, suffix, body?, headers?) => {
    const answer = await api.ok(method, path + suffix, body, headers);
    await belfry.idle();
    return answer;
  };
  async function recipients(query = '') {
    const all = [];
    for (let cursor = ''; cursor !== undefined; ) {
      const page = await api.ok('GET', `${path}/recipients?${query}${cursor && `&cursor=${cursor}`}`);
      all.push(...page.items);
      cursor = page.cursor;
    }
    return all.sort((a, b) => a.user.localeCompare(b.user));
  }
  return { id, taskId, path, call, recipients, view: () => api.ok('GET', path) };
}

async function send(api, more = {}, headers = {}) {
  const body = { title: 'New terms', body: 'Please agree', audience: { all: true }, ...more };
  const started = await api.ok('POST', '/v1/notices', body, headers);
  await belfry.idle();
  return noticeAt(api, started);
}

async function setUp(more = {}, setup = {}) {
  const shop = await belfry.tenant({ users: users(3), ...setup });
  async function as(id) {
    const user = await shop.asUser(id);
    const [item] = await user.inbox();
    const act = (action) => user.api('POST', `/v1/inbox/${item.id}/${action}`);
    return { ...user, item, act };
  }
  return { shop, as, notice: await send(shop.api, more) };
}

const download = async (url) => Buffer.from(await (await fetch(url)).arrayBuffer());

test('each recipient moves through the states with times, and a late acknowledgement is recorded as late', async () => {
  const deadline = belfry.time(600);
  const { shop, notice, as } = await setUp({ deadline }, { users: users(4), statusEvents: true });
  const [early, late] = [await as('u0'), await as('u1')];
  expect(early.item).toMatchObject({ kind: 'notice', noticeId: notice.id, needAck: true, read: false, deadline });
  await Promise.all([early.act('ack'), early.act('ack'), late.act('read')]);
  expect((await notice.view()).totals).toMatchObject({ total: 4, delivered: 2, read: 1, acknowledged: 1, expired: 0 });

  await belfry.advance(601);
  await late.act('ack');
  await belfry.idle();
  const time = expect.stringMatching(/^\d{4}-/);
  expect(await notice.recipients()).toMatchObject([
    { user: 'u0', state: 'acknowledged', late: false, expandedAt: time, deliveredAt: time, readAt: time },
    { user: 'u1', state: 'acknowledged', late: true, acknowledgedAt: time, expiredAt: deadline },
    { user: 'u2', state: 'expired', expiredAt: deadline },
    { user: 'u3', state: 'expired' },
  ]);
  expect((await notice.view()).totals).toMatchObject({ total: 4, delivered: 0, acknowledged: 2, late: 1, expired: 2 });
  expect(await notice.recipients('state=late')).toMatchObject([{ user: 'u1' }]);
  const told = shop.statusEvents().filter(({ detail }) => detail.type === 'acknowledged');
  expect(told.map(({ detail }) => [detail.user, detail.bizId])).toEqual([
    ['u0', notice.id],
    ['u1', notice.id],
  ]);
});

test('until it is acknowledged a notice survives every way of clearing it, opting out and the retention', async () => {
  const shop = await belfry.tenant({ users: users(1) });
  await shop.api.ok('PATCH', '/v1/users/preferences', { user: 'u0', channels: { in_app: false } });
  const notice = await send(shop.api);
  await belfry.advance(400 * DAY);
  const user = await shop.asUser('u0');
  const [{ id, title }] = await user.inbox();
  const refusals = await Promise.all([
    user.api('DELETE', `/v1/inbox/${id}`),
    user.api('POST', `/v1/inbox/${id}/archive`),
    user.api('POST', `/v1/inbox/${id}/snooze`, { until: belfry.time(60) }),
    shop.api('POST', `/v1/notifications/${id}/recall`),
  ]);
  expect([title, ...refusals.map(({ status }) => status)]).toEqual(['New terms', 409, 409, 409, 409]);
  await user.api.ok('POST', '/v1/inbox/read-all');
  expect(await user.api.ok('GET', '/v1/inbox/count')).toMatchObject({ unread: 1 });

  const pending = async () => (await shop.api.ok('GET', '/v1/notices/pending?user=u0')).items;
  await user.api.ok('POST', `/v1/inbox/${id}/read`);
  expect(await pending()).toMatchObject([{ id, noticeId: notice.id }]);
  await user.api.ok('POST', `/v1/inbox/${id}/ack`);
  expect(await pending()).toEqual([]);
  await user.api.ok('POST', `/v1/inbox/${id}/archive`);

  await belfry.advance(181 * DAY);
  await notice.call('POST', '/recipients', { audience: { all: true } });
  expect(await (await shop.asUser('u0')).inbox('?state=archived')).toEqual([]);
  expect(await pending()).toEqual([]);
  expect(await notice.recipients()).toMatchObject([{ state: 'acknowledged' }]);
});

test('the snapshot leaves out a later user, and adding recipients is recorded and doubles no one', async () => {
  const { shop, notice, as } = await setUp();
  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'v9' }] });
  await belfry.advance(120);
  expect(await (await shop.asUser('v9')).inbox()).toEqual([]);
  await (await as('u0')).act('ack');

  const add = () =>
    notice.call('POST', '/recipients', { audience: { users: ['u0', 'u1', 'v9'] } }, { 'idempotency-key': 'k' });
  const { taskId } = await add();
  await add();
  const { totals, history } = await notice.view();
  expect(totals).toMatchObject({ total: 4, acknowledged: 1, delivered: 3 });
  expect(history).toMatchObject([{ action: 'sent' }, { action: 'added', taskId, audience: { users: 3 } }]);
  expect((await notice.recipients()).map((each) => each.taskId)).toEqual([...Array(3).fill(notice.taskId), taskId]);
  expect((await shop.api('POST', `/v1/tasks/${taskId}/recall`)).status).toBe(409);
});

test("the text goes out exactly as written, in each user's language, and reminders reach only those who owe", async () => {
  const [title, body] = ['Fees {{ now }} & <more>', 'Costs {% if %}'];
  const locales = { zh: { title: '费率', body: '请确认' } };
  const people = [...users(2), { id: 'u2', email: 'u2@example.com', locale: 'zh-CN' }];
  const more = { title, body, locales, channels: ['email'], remindAt: [belfry.time(3000)] };
  const { shop, notice, as } = await setUp(more, { users: people });
  const mail = () =>
    shop
      .sent('email')
      .map(({ to, subject }) => `${to} ${subject}`)
      .sort();
  expect(mail()).toEqual([`u0@example.com ${title}`, `u1@example.com ${title}`, 'u2@example.com 费率']);
  expect(shop.sent('email').find(({ subject }) => subject === title).text).toContain(body);

  const [done, reader, other] = [await as('u0'), await as('u1'), await as('u2')];
  expect([done.item, other.item]).toMatchObject([{ title, body }, locales.zh]);
  await done.act('ack');
  await reader.act('read');
  const socket = await reader.socket();
  for (const _ of [1, 2]) await notice.call('POST', '/remind', {}, { 'idempotency-key': 'k' });
  expect(mail().map((line) => line.slice(0, 2))).toEqual(['u0', 'u1', 'u1', 'u2', 'u2']);
  expect(await reader.inbox()).toMatchObject([{ id: reader.item.id, read: false }]);
  await expect.poll(() => socket.frames).toContainEqual({ type: 'inbox.changed', id: reader.item.id, alert: 'toast' });

  await reader.act('ack');
  await belfry.advance(3001);
  expect(mail().map((line) => line.slice(0, 2))).toEqual(['u0', 'u1', 'u1', 'u2', 'u2', 'u2']);
  expect((await notice.view()).history.slice(1)).toMatchObject([{ action: 'reminded' }, { by: 'schedule' }]);
  expect((await notice.recipients()).map(({ remindedAt }) => Boolean(remindedAt))).toEqual([false, true, true]);
});

test('a reminder held by quiet hours is dropped if its user acknowledges meanwhile', async () => {
  const { shop, notice, as } = await setUp({}, { users: users(2) });
  const quietHours = { from: belfry.time(-600).slice(11, 16), to: belfry.time(1200).slice(11, 16), timezone: 'UTC' };
  for (const user of ['u0', 'u1']) await shop.api.ok('PATCH', '/v1/users/preferences', { user, quietHours });
  await notice.call('POST', '/remind', { channels: ['email'] });
  await (await as('u0')).act('ack');
  await belfry.advance(1300);
  expect(shop.sent('email')).toMatchObject([{ to: 'u1@example.com' }]);
});

test.each([1, 2, 3])(
  'after a crash at write %i of an acknowledgement, the audit catches up by itself',
  async (crashAt) => {
    const { notice, as } = await setUp();
    const user = await as('u0');
    crashAfter(belfry, isInboxWrite, crashAt);
    expect((await user.act('ack')).status).toBeGreaterThanOrEqual(500);
    await belfry.advance(180);
    const [{ acknowledgedAt }] = await user.inbox();
    expect(await notice.recipients('state=acknowledged')).toMatchObject([{ user: 'u0', acknowledgedAt }]);
    expect((await notice.view()).totals).toMatchObject({ total: 3, acknowledged: 1, delivered: 2 });
  },
);

test('a send to 150 users that is killed at several points gives each one item, and exact totals and pages', async () => {
  const shop = await belfry.tenant({ users: users(150) });
  const crash = (input, ...numbers) => crashAfter(belfry, { function: 'Worker', action: 'PutItem', input }, ...numbers);
  const crashes = [crash('tally#', 3, 90), crash('ledger#', 40, 400), crash('"audit"', 30)];
  const notice = await send(shop.api);
  for (let round = 0; round < 7; round++) await belfry.advance(400);
  expect(crashes.flat()).toEqual([]);

  const user = await shop.asUser('u7');
  const [item, ...others] = await user.inbox();
  await user.api.ok('POST', `/v1/inbox/${item.id}/ack`);
  expect(others).toEqual([]);
  expect((await notice.view()).totals).toMatchObject({ total: 150, delivered: 149, acknowledged: 1 });
  expect(await shop.api.ok('GET', `/v1/tasks/${notice.taskId}`)).toMatchObject({ status: 'success', succeeded: 150 });
  const owing = (await notice.recipients('state=unacknowledged&limit=7')).map(({ user }) => user);
  expect(owing.sort()).toEqual(
    users(150)
      .flatMap(({ id }) => (id === 'u7' ? [] : id))
      .sort(),
  );
});

test('the export opens in Excel: a byte order mark, CRLF, no formula and no rounded id', async () => {
  const ids = ['=1+1', '@SUM(A1)', '-2', '007', '1234567890123456789', '42', 'a,"b"\nc', '张三', 'x;=1'];
  const { shop, notice } = await setUp({}, { users: ids.map((id) => ({ id })) });
  const headers = { authorization: `Bearer ${shop.apiKey}` };
  const response = await fetch(`${belfry.runtime.httpUrl}${notice.path}/export`, { headers });
  const file = Buffer.from(await response.arrayBuffer());
  expect(response.headers.get('content-type')).toBe('text/csv; charset=utf-8');
  expect(file.toString()).toMatch(/^\ufeffuser_id,[a-z_,]+\r\n/);
  expect(file.toString()).toContain('"x;=1"');
  const cells = parse(file, { bom: true, columns: true }).map((row) => row.user_id);
  expect(cells.sort()).toEqual(["'=1+1", "'@SUM(A1)", "'-2", "'007", "'1234567890123456789", ...ids.slice(5)].sort());

  const prepared = await shop.api.ok('POST', `${notice.path}/exports`);
  expect(prepared).toMatchObject({ status: 'ready', rows: ids.length });
  expect(await download(prepared.url)).toEqual(file);
});

async function overwrite(url, Body) {
  const [, Bucket, ...key] = new URL(url).pathname.split('/');
  const client = new S3Client({
    ...sdkOptions(belfry.runtime),
    forcePathStyle: true,
    requestChecksumCalculation: 'WHEN_REQUIRED',
  });
  await client.send(new PutObjectCommand({ Bucket, Key: decodeURIComponent(key.join('/')), Body }));
  client.destroy();
}

test('a closed notice frees its items, stays readable, and has an archive whose check shows tampering', async () => {
  const { shop, notice, as } = await setUp();
  const [agreed, silent] = [await as('u0'), await as('u1')];
  await agreed.act('ack');
  expect((await shop.api('GET', `${notice.path}/archive`)).body.code).toBe('not_closed');
  await notice.call('POST', '/close');
  await notice.call('POST', '/close');

  expect((await silent.act('ack')).body.code).toBe('notice_closed');
  expect((await shop.api('POST', `${notice.path}/remind`)).body.code).toBe('notice_closed');
  expect(await silent.api.ok('GET', '/v1/inbox/highlights')).toMatchObject({ pending: [] });
  expect((await silent.act('archive')).status).toBe(204);
  await belfry.advance(1000 * DAY);
  const view = await notice.view();
  expect(view).toMatchObject({ status: 'closed', totals: { total: 3, acknowledged: 1, expired: 2 } });
  expect(await notice.recipients('state=expired')).toHaveLength(2);

  const check = () => notice.call('GET', '/archive');
  const { intact, files } = await check();
  const [manifest, csv] = await Promise.all(files.map(({ url }) => download(url)));
  expect([intact, hash('sha256', manifest)]).toEqual([true, view.digest]);
  expect(JSON.parse(manifest)).toMatchObject({
    notice: { title: 'New terms', body: 'Please agree', totals: view.totals },
    recipients: { rows: 3, parts: [{ sha256: hash('sha256', csv) }] },
  });
  await overwrite(files[1].url, csv.toString().replace('u1,', 'u9,'));
  expect(await check()).toMatchObject({ intact: false, altered: ['recipients.csv'] });
  await overwrite(files[0].url, manifest.toString().replace('New terms', 'Old terms'));
  expect(await check()).toMatchObject({ intact: false, altered: ['manifest.json'] });
});

test('an acknowledgement that lands while the notice closes is in the archive, even if its call then crashes', async () => {
  const { notice, as } = await setUp({}, { users: users(1) });
  const user = await as('u0');
  const closing = belfry.hold({ function: 'Worker', action: 'PutItem', input: '"closedAt"' });
  const closed = notice.call('POST', '/close');
  await closing.reached;
  const acking = belfry.hold({ function: 'HttpInbox', action: 'PutItem' }, 'after');
  const acked = user.act('ack');
  (await acking.reached).kill();
  acking.release();
  await acked;
  closing.release();
  await closed;

  const { files } = await notice.call('GET', '/archive');
  expect(parse(await download(files[1].url), { bom: true, columns: true })).toMatchObject([{ state: 'acknowledged' }]);
});

test('closing a notice that is still being sent stops the sending, and leaves no item pending', async () => {
  const shop = await belfry.tenant({ users: users(110) });
  const held = belfry.hold({ function: 'Worker', action: 'PutItem', input: '"audit"' });
  const body = { title: 'Terms', body: '', audience: { all: true } };
  const notice = noticeAt(shop.api, await shop.api.ok('POST', '/v1/notices', body));
  const { input } = await held.reached;
  await shop.api.ok('POST', `${notice.path}/close`);
  held.release();
  for (const seconds of [75, 75]) await belfry.advance(seconds);

  const { status, totals } = await notice.view();
  const { succeeded, skipped } = await shop.api.ok('GET', `/v1/tasks/${notice.taskId}`);
  expect([status, totals.total, totals.expired, succeeded + skipped]).toEqual(['closed', succeeded, succeeded, 110]);
  const user = await shop.asUser(input.Item.user.S);
  expect(await user.inbox()).toMatchObject([{ noticeId: notice.id, needAck: false }]);
});

test("a notice to an uploaded list goes to the list's addresses, and no column changes its text", async () => {
  const shop = await belfry.tenant({ users: users(2) });
  const csv = 'user_id,email,title\nu0,legal@example.com,Other\nnobody,,Other\n';
  const list = await shop.api.ok('POST', '/v1/lists', csv, { 'content-type': 'text/csv' });
  const notice = await send(shop.api, { audience: { list: list.id }, channels: ['email'] });
  await notice.call('POST', '/remind');
  expect(shop.sent('email')).toMatchObject(Array(2).fill({ to: 'legal@example.com', subject: 'New terms' }));
  expect(await notice.recipients()).toMatchObject([{ user: 'u0' }]);
});

test('a file too large for one part is written in several, and a crash between them repeats no row', async () => {
  const { shop, notice } = await setUp({}, { users: users(1) });
  const book = { owner: shop.id, id: notice.id };
  const at = belfry.runtime.now();
  const times = { expandedAt: at, deliveredAt: at, readAt: at, acknowledgedAt: at };
  const entry = (_, n) => ({ ...entryKey(book, fingerprint(n)), ...times, seq: 1, user: `${n}${'长'.repeat(1000)}` });
  await seed(belfry.runtime, Array.from({ length: 4000 }, entry));

  const held = belfry.hold({ function: 'Worker', service: 's3' }, 'after');
  const { id, status } = await shop.api.ok('POST', `${notice.path}/exports`);
  (await held.reached).kill();
  held.release();
  await belfry.advance(200);
  await notice.call('POST', '/close');

  const { rows, url } = await notice.call('GET', `/exports/${id}`);
  const ids = parse(await download(url), { bom: true, columns: true }).map((row) => row.user_id);
  expect([status, rows, ids.length, new Set(ids).size]).toEqual(['preparing', 4001, 4001, 4001]);
  const { intact, files } = await notice.call('GET', '/archive');
  expect([intact, JSON.parse(await download(files[0].url)).recipients.parts.length]).toEqual([true, 3]);
});

test("the operator's notice reaches every tenant with one audit, which no tenant can read or stop", async () => {
  const staff = [{ id: 'boss', attributes: { role: 'platform-test' } }, { id: 'clerk' }];
  const [red, blue] = [await belfry.tenant({ users: staff }), await belfry.tenant({ users: staff })];
  const notice = await send(belfry.operator('*'), { audience: { where: { role: 'platform-test' } } });
  const boss = await red.asUser('boss');
  await boss.api.ok('POST', `/v1/inbox/${(await boss.inbox())[0].id}/ack`);

  expect(await notice.recipients('state=unacknowledged')).toMatchObject([{ tenant: blue.id, user: 'boss' }]);
  expect((await blue.api.ok('GET', '/v1/notices/pending?user=boss')).items).toMatchObject([{ noticeId: notice.id }]);
  expect((await blue.api('GET', notice.path)).status).toBe(404);
  expect((await blue.api('POST', `/v1/tasks/${notice.taskId}/cancel`)).status).toBe(403);
  await notice.call('POST', '/close');
  await belfry.advance(75);
  expect(await notice.view()).toMatchObject({ status: 'closed', totals: { total: 2, acknowledged: 1, expired: 1 } });
});

test('a repeated Idempotency-Key sends once, and bad input is refused by name with nothing sent', async () => {
  const shop = await belfry.tenant({ users: users(1) });
  const [first, second] = await Promise.all([1, 2].map(() => send(shop.api, {}, { 'idempotency-key': 'k' })));
  expect(second.id).toBe(first.id);
  for (const [more, field] of [
    [{ deadline: belfry.time(-5) }, 'deadline'],
    [{ remindAt: [belfry.time(-5)] }, 'remindAt'],
    [{ channels: ['mini_program'] }, 'templates.mini_program'],
    [{ channels: ['sms', 'sms'] }, 'channels'],
    [{ channels: ['sms'], templates: { sms: { body: '{{ code }}' } } }, 'data.code'],
    [{ audience: { list: 'none' } }, 'list'],
  ]) {
    await expect(send(shop.api, more)).rejects.toThrow(field);
  }
  expect((await shop.api.ok('GET', '/v1/notices')).items).toMatchObject([{ id: first.id, totals: { total: 1 } }]);
  expect(await (await shop.asUser('u0')).inbox()).toHaveLength(1);
});

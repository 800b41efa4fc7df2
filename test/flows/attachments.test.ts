import { hash, randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { placesOf, storesOf } from '../support/stores.ts';
import { openShop, person, scene } from './routing/shops.ts';

const belfry = useBelfry({ shared: true });
const [MB, DAY] = [1024 * 1024, 86_400];
const PDF = 'application/pdf';
const stored = () => storesOf(belfry.runtime).read();
const sha256 = (bytes) => hash('sha256', bytes);
const inline = (text, filename = 'a.pdf') => ({ filename, contentType: PDF, content: btoa(text) });

async function open(options = {}, definition = scene(['email'])) {
  const shop = await openShop(belfry, definition, { users: [person('u1'), person('u2')], ...options });
  const announce = (size) => shop.api.ok('POST', '/v1/files', { contentType: PDF, size });
  const put = async ({ uploadUrl }, body) => expect((await fetch(uploadUrl, { method: 'PUT', body })).ok).toBe(true);
  return {
    ...shop,
    announce,
    put,
    async upload(body, filename = 'a.pdf') {
      const link = await announce(body.length);
      await put(link, body);
      return { filename, file: link.id };
    },
    refusal: async (attachments, more = {}) =>
      (await shop.api('POST', '/v1/notifications', { scene: 's', to: 'u1', data: { n: 1 }, attachments, ...more }))
        .body,
    task: async (task) => (await shop.api.ok('POST', '/v1/tasks', { scene: 's', data: { n: 1 }, ...task })).id,
    /** The content of each of the tenant's files in the bucket. */
    files: async () =>
      (await stored()).flatMap(({ path, text }) => (path?.split('/')[1] === shop.id ? text : [])).sort(),
    /** The hashes of each mail's files. */
    carried: () => shop.sent().map(({ attachments }) => attachments.map((each) => each.sha256)),
    async erase(user) {
      await shop.api.ok('POST', '/v1/users/erase', { user });
      for (let turns = 0; turns < 3; turns++) await belfry.advance(150);
    },
  };
}

describe.each(['ses', 'sendgrid'])('through %s', (provider) => {
  test('uploaded and inline files arrive byte for byte, and their names stay text', async () => {
    const shop = await open({ providers: { email: [provider] } });
    const bytes = randomBytes(3000);
    const attachments = [
      await shop.upload(bytes, '发票 "1"; a\\b.pdf'),
      { ...inline('a,b', 'x\r\nBcc: y.csv'), contentType: 'text/csv; charset=utf-8' },
    ];
    const id = await shop.send({ attachments });
    expect(shop.sent()[0].attachments).toEqual([
      { filename: '发票 "1"; a\\b.pdf', contentType: PDF, size: 3000, sha256: sha256(bytes) },
      { filename: 'x Bcc: y.csv', contentType: expect.stringMatching(/^text\/csv/), size: 3, sha256: sha256('a,b') },
    ]);
    expect((await shop.view(id)).attachments).toMatchObject([{ ...attachments[0], size: 3000 }, { size: 3 }]);
  });
});

test('a file that one provider refuses goes through the next', async () => {
  const shop = await open();
  const id = await shop.send({ attachments: [inline('echo', 'run.bat')] });
  expect(await shop.attempts(id)).toEqual(['ses provider_fault', 'sendgrid sent']);
  expect(shop.carried()).toEqual([[sha256('echo')]]);
});

test('a send is refused by name for a file that is missing, foreign, not uploaded or not as announced', async () => {
  const [shop, other] = await Promise.all([open(), open()]);
  const [waiting, larger] = [await shop.announce(5), await shop.announce(5)];
  await shop.put(larger, 'more than five');
  const cases = [
    ['unknown_file', 'nothing'],
    ['unknown_file', (await other.upload('theirs')).file],
    ['file_not_uploaded', waiting.id],
    ['wrong_file_size', larger.id],
  ];
  for (const [code, file] of cases) {
    expect(await shop.refusal([inline('fine'), { filename: 'b.pdf', file }])).toMatchObject({
      code,
      detail: expect.stringMatching(/^attachments\.1\.file: .*"b\.pdf"/),
    });
  }
  expect((await shop.refusal([{ ...inline(''), content: 'not base64' }])).detail).toMatch(/^attachments\.0\.content/);
  expect((await shop.api('POST', '/v1/files', { contentType: PDF, size: 20 * MB + 1 })).body.detail).toMatch(/^size/);
  expect(new URL(waiting.uploadUrl).searchParams.get('X-Amz-SignedHeaders')).toContain('content-length');

  await shop.put(waiting, 'later');
  await shop.send({ attachments: [{ filename: 'b.pdf', file: waiting.id }] });
  expect(shop.carried()).toEqual([[sha256('later')]]);
});

test('a scene that cannot carry files refuses them, unless another scene of the event takes them', async () => {
  const shop = await open({
    scenes: {
      bell: scene(['in_app']),
      digest: scene(['email'], { digest: { windowSeconds: 60 } }),
      staff: scene(['in_app'], { trigger: { event: 's' } }),
    },
  });
  for (const code of ['bell', 'digest']) {
    for (const to of ['u1', { all: true }])
      expect((await shop.refusal([inline('a')], { scene: code, to })).code).toBe('attachments_not_carried');
  }
  await shop.send({ attachments: [inline('a')] });
  expect(shop.carried()).toEqual([[sha256('a')]]);
});

test("a scene that goes to another tenant's users gets its own copy of the file", async () => {
  const merchant = await open();
  const market = await open({}, scene(['email'], { trigger: { event: 'sold', tenant: 'shop' } }));
  const message = {
    scene: 'sold',
    to: 'u1',
    data: { n: 1, shop: merchant.id },
    attachments: [await market.upload('slip')],
  };
  await belfry.operator(market.id).ok('POST', '/v1/notifications', message);
  await belfry.idle();
  expect([merchant.carried(), await merchant.files()]).toEqual([[[sha256('slip')]], ['slip']]);
});

test('an upload link that is used again cannot change what was accepted', async () => {
  const shop = await open();
  const link = await shop.announce(5);
  const attachments = [{ filename: 'a.pdf', file: link.id }];
  await shop.put(link, 'first');
  await shop.send({ attachments, sendAt: belfry.time(120) });
  await shop.put(link, 'other');
  await shop.send({ attachments });
  await belfry.advance(180);
  expect(shop.carried()).toEqual([[sha256('first')], [sha256('first')]]);
});

test('an upload that is replaced between its check and its copy is refused', async () => {
  const shop = await open();
  const link = await shop.announce(5);
  await shop.put(link, 'first');
  const copy = belfry.hold({ service: 's3', action: 'PutObject', input: 'attachments/' });
  const answer = shop.refusal([{ filename: 'a.pdf', file: link.id }]);
  await copy.reached;
  await shop.put(link, 'much larger');
  copy.release();
  expect((await answer).code).toBe('file_changed');
});

test('a file is stored once for calls, events and tasks, is in no table, and goes with the retention', async () => {
  const shop = await open();
  const attachments = [await shop.upload('uploaded-once'), inline('inline-once')];
  await shop.upload('never used');
  await shop.send({ attachments, to: ['u1', 'u2'] });
  await shop.putEvent('s', { to: 'u1', data: { n: 1 }, attachments });
  await shop.task({ audience: { all: true }, attachments });
  await belfry.advance(61);
  expect(shop.carried()).toEqual(Array(5).fill([sha256('uploaded-once'), sha256('inline-once')]));
  expect(placesOf(await stored(), new RegExp(attachments[1].content))).toEqual([]);

  await belfry.advance(8 * DAY);
  expect(await shop.files()).toEqual(['inline-once', 'uploaded-once']);
  await belfry.advance(175 * DAY);
  expect(await shop.files()).toEqual([]);
  expect(placesOf(await stored(), new RegExp(`(file|holders)#${shop.id}#`))).toEqual([]);
});

test('files outlast the retention for a timed send, a late draft and a schedule, and go after it', async () => {
  const shop = await open();
  await shop.send({ attachments: [await shop.upload('timed')], sendAt: belfry.time(300 * DAY) });
  const draft = await shop.send({ attachments: [await shop.upload('draft')], draft: true });
  const [, month, day] = belfry
    .time(290 * DAY)
    .slice(0, 10)
    .replace('-02-29', '-03-01')
    .split('-')
    .map(Number);
  const yearly = { audience: { users: ['u2'] }, cron: `0 0 ${day} ${month} *`, attachments: [inline('schedule')] };
  const schedule = await shop.task(yearly);
  await belfry.advance(170 * DAY);
  await shop.api.ok('POST', `/v1/notifications/${draft}/publish`, { sendAt: belfry.time(130 * DAY) });
  for (const days of [100, 31, 0.001]) await belfry.advance(days * DAY);
  expect(shop.carried().flat().sort()).toEqual(['timed', 'draft', 'schedule'].map(sha256).sort());

  await shop.api.ok('POST', `/v1/tasks/${schedule}/cancel`);
  await belfry.advance(183 * DAY);
  expect(await shop.files()).toEqual([]);
});

test("a task's file outlasts the task for a mail that was written late", async () => {
  const shop = await open({}, scene([{ channel: 'email', afterSeconds: 7 * DAY }]));
  const task = await shop.task({ audience: { all: true }, attachments: [inline('late')], sendAt: belfry.time(600) });
  await shop.api.ok('POST', `/v1/tasks/${task}/pause`);
  await belfry.advance(178 * DAY);
  await shop.api.ok('POST', `/v1/tasks/${task}/resume`);
  for (const days of [4, 4]) await belfry.advance(days * DAY);
  expect(shop.carried()).toEqual([[sha256('late')], [sha256('late')]]);
});

test("an erasure deletes the user's own files, and one that is shared goes with its last recipient", async () => {
  const shop = await open();
  const shared = await shop.upload('shared');
  await shop.send({ attachments: [shared, await shop.upload('own'), inline('own inline')] });
  await shop.send({ attachments: [shared], to: 'u2', sendAt: belfry.time(3000) });
  const recalled = await shop.send({ attachments: [await shop.upload('recalled')], draft: true });
  await shop.api.ok('POST', `/v1/notifications/${recalled}/recall`);
  await shop.task({ audience: { users: ['u1'] }, attachments: [await shop.upload('own task')] });
  await shop.putEvent('s', { to: 'u1', attachments: [inline('own refused')] });
  await belfry.advance(61);
  expect(await shop.files()).toHaveLength(6);

  await shop.erase('u1');
  expect(await shop.files()).toEqual(['shared']);
  await belfry.advance(3000);
  expect(shop.carried().at(-1)).toEqual([sha256('shared')]);
  await shop.erase('u2');
  expect(await shop.files()).toEqual([]);
});

test("a duplicate's other file is not kept, and a removed tenant leaves none", async () => {
  const shop = await open();
  for (const text of ['first', 'repeat']) await shop.send({ bizId: 'same', attachments: [inline(text)] });
  await belfry.advance(2 * 3600);
  expect(await shop.files()).toEqual(['first']);
  await belfry.operator().ok('DELETE', `/v1/tenants/${shop.id}`);
  await belfry.advance(75);
  expect(await shop.files()).toEqual([]);
});

test('a refused event keeps its files by reference, and can be replayed weeks later', async () => {
  const shop = await open();
  const attachments = [inline('kept for replay'), await shop.upload('uploaded')];
  await shop.putEvent('s', { to: 'u3', data: { n: 1 }, attachments });
  await belfry.advance(20 * DAY);
  expect(placesOf(await stored(), new RegExp(attachments[0].content))).toEqual([]);

  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'u3', email: shop.user.email }] });
  const [{ id }] = (await shop.api.ok('GET', '/v1/refused-events')).items;
  await shop.api.ok('POST', `/v1/refused-events/${id}/replay`);
  await belfry.idle();
  expect(shop.carried()).toEqual([[sha256('kept for replay'), sha256('uploaded')]]);
});

test('an event from a source that is granted only later is replayed with its file', async () => {
  const shop = await open();
  const [operator, source] = [belfry.operator('*'), `${shop.id}.billing`];
  await shop.putEvent('s', { to: 'u1', data: { n: 1 }, attachments: [inline('early invoice')] }, source);
  await belfry.idle();
  await belfry.operator().ok('PATCH', `/v1/tenants/${shop.id}`, { sources: [source] });
  const [{ id }] = (await operator.ok('GET', '/v1/refused-events')).items;
  await operator.ok('POST', `/v1/refused-events/${id}/replay`);
  await belfry.idle();
  expect(shop.carried()).toEqual([[sha256('early invoice')]]);
});

test('20 MB go and a byte more does not; a sender takes such mails one at a time, and lets an order past', async () => {
  const shop = await open({ providers: { email: ['sendgrid'] } }, scene(['email'], { lane: 'transactional' }));
  const bytes = randomBytes(20 * MB);
  const large = await shop.upload(bytes);
  expect(await shop.refusal([large, inline('x', 'b.pdf')])).toMatchObject({
    code: 'too_large',
    detail: expect.stringMatching(/^attachments\.1: .*"b\.pdf"/),
  });

  const reads = belfry.record({ service: 's3', action: 'GetObject', input: large.file });
  const first = belfry.hold({ service: 'provider' });
  await shop.task({ audience: { all: true }, attachments: [large] });
  await first.reached;
  await shop.post({ attachments: [inline('invoice')] });
  await expect.poll(() => shop.carried()).toEqual([[sha256('invoice')]]);
  const waiting = async () => {
    const lists = await Promise.all(['u1', 'u2'].map((user) => shop.api.ok('GET', `/v1/notifications?user=${user}`)));
    return lists.flatMap(({ items }) => items.map(({ deliveries }) => deliveries[0].reason));
  };
  await expect.poll(waiting, { timeout: 10_000 }).toContain('large_attachments');
  expect(reads).toHaveLength(1);
  first.release();
  await belfry.advance(61);
  await expect.poll(() => shop.carried().slice(1)).toEqual([[sha256(bytes)], [sha256(bytes)]]);
});

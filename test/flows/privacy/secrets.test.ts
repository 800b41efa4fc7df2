import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { placesOf, storesOf } from '../../support/stores.ts';
import { openShop, person, scene } from '../routing/shops.ts';

const belfry = useBelfry({ shared: true });
const [HOUR, DAY] = [3600, 86_400];
const TEXT = 'Code {{ login.code }} for {{ n }}';
const templates = { in_app: { title: TEXT }, email: { subject: 'Sign in', text: TEXT }, sms: { body: TEXT } };
const signIn = (channels, more = {}) => scene(channels, { templates, secrets: ['login.code', 'keys.pin'], ...more });

let codes = 0;

async function open(definition, options = {}) {
  const users = [person('u1'), person('u2')];
  const shop = await openShop(belfry, definition, { users, statusEvents: true, ...options });
  const code = `c0de${++codes}x`;
  return {
    ...shop,
    code,
    data: { n: 1, login: { code }, keys: [{ pin: `${code}-pin` }] },
    /** Where in both tables and the bucket the code is. */
    places: async () => placesOf(await storesOf(belfry.runtime).read(), new RegExp(code)),
    texts: () => shop.sent().map(({ text }) => text),
  };
}

test('a sent secret is in no item, view, export or event, also where another scene got the same data', async () => {
  const scenes = {
    alert: scene(['in_app', 'email'], { trigger: { event: 's' }, lane: 'transactional' }),
    summary: scene(['email'], { trigger: { event: 's' }, digest: { windowSeconds: 600 } }),
  };
  const shop = await open(signIn(['in_app', 'email']), { scenes });
  const data = { ...shop.data, padding: 'x'.repeat(3000) };
  const id = await shop.send({ to: ['u1', 'u2'], data });
  await shop.putEvent('s', { to: 'u1', data });
  await belfry.idle();
  expect(shop.texts().filter((text) => text === `Code ${shop.code} for 1`)).toHaveLength(3);
  expect(await shop.places()).toEqual([]);

  const shown = [await shop.view(id), await shop.api.ok('GET', '/v1/users/export?user=u1'), shop.statusEvents()];
  expect(shown[0].title).toBe('Code •••••• for 1');
  expect(JSON.stringify([shown, belfry.logs()])).not.toContain(shop.code);
});

test('a secret stays while a retry needs it, is never shown, and goes at the last failure', async () => {
  const shop = await open(signIn(['email'], { retries: 1 }));
  belfry.runtime.standIns.setMode('email', { mode: 'down' });
  const id = await shop.send({ data: shop.data });
  expect(await shop.places()).toEqual(['inbox']);
  expect(JSON.stringify(await shop.api.ok('GET', '/v1/users/export?user=u1'))).not.toContain(shop.code);
  await belfry.advance(HOUR);
  expect([(await shop.view(id)).status, await shop.places()]).toEqual(['final_failed', []]);

  belfry.runtime.standIns.reset();
  expect(await shop.api('POST', `/v1/notifications/${id}/retry`)).toMatchObject({
    status: 409,
    body: { code: 'secret_gone' },
  });
  expect(await shop.api.ok('POST', '/v1/failures/retry', {})).toMatchObject({ retried: 0 });
});

test('a fallback has the secret while it awaits a receipt, and is skipped when a later one wakes it', async () => {
  const patient = signIn([[{ channel: 'sms', receiptSeconds: 60 }, 'email']]);
  const shop = await open(signIn([['sms', 'email']]), { scenes: { patient } });
  const id = await shop.send({ data: shop.data });
  expect(await shop.places()).toEqual([]);
  await shop.receipts(shop.sent()[0], 'failed');
  expect(await shop.states(id)).toEqual([expect.stringMatching(/^sms final_failed/), 'email skipped secret_gone']);

  await shop.send({ scene: 'patient', data: shop.data });
  await shop.receipts(shop.sent()[1], 'failed');
  expect(shop.sent('email').map(({ text }) => text)).toEqual([`Code ${shop.code} for 1`]);
  expect(await shop.places()).toEqual([]);
});

test('a secret that is never sent goes at a recall, at its expiry, or else after a day', async () => {
  const shop = await open(signIn([{ channel: 'email', afterSeconds: HOUR }]));
  const { data } = shop;
  await shop.api.ok('POST', `/v1/notifications/${await shop.send({ data })}/recall`);
  expect(await shop.places()).toEqual([]);

  for (const draft of [false, true]) await shop.send({ data, draft, expiresAt: belfry.time(300) });
  expect(await shop.places()).toEqual(['inbox']);
  await belfry.advance(310);
  expect(await shop.places()).toEqual([]);

  const draft = await shop.send({ data, draft: true });
  const late = await shop.api('POST', `/v1/notifications/${draft}/publish`, { sendAt: belfry.time(2 * DAY) });
  expect(late.body.code).toBe('secret_gone');
  await belfry.advance(DAY + HOUR + 10);
  expect([(await shop.view(draft)).status, await shop.places(), shop.texts()]).toEqual(['expired', [], []]);
});

test('a timed secret waits for its time', async () => {
  const shop = await open(signIn(['email']));
  await shop.send({ data: shop.data, sendAt: belfry.time(3 * DAY) });
  for (const days of [2, 1.01]) await belfry.advance(days * DAY);
  expect([shop.texts(), await shop.places()]).toEqual([[`Code ${shop.code} for 1`], []]);
});

test('a refused event is kept without its secret, even in the reason, and cannot be replayed', async () => {
  const copied = signIn(['email'], { templates: { email: { ...templates.email, cc: '{{ login.code }}' } } });
  const shop = await open(signIn(['email']), { scenes: { copied } });
  const { data } = shop;
  await shop.putEvent('s', { to: ['u1', 'stranger'], data });
  await shop.putEvent('s', { to: 'u1', data: JSON.stringify(data) });
  await shop.putEvent('s', { to: 'u1', data }, 'wrong-source');
  for (const to of ['u1', { all: true }]) await shop.putEvent('copied', { to, data });
  await belfry.idle();
  expect([shop.texts().length, await shop.places()]).toEqual([1, []]);

  const { items } = await shop.api.ok('GET', '/v1/refused-events');
  expect(items).toHaveLength(4);
  for (const { id } of items)
    expect((await shop.api('POST', `/v1/refused-events/${id}/replay`)).body.code).toBe('secret_gone');
});

test("a task's secret goes when it ends, or after a day if it is paused", async () => {
  const shop = await open(signIn(['email']));
  const start = async (more = {}) =>
    (await shop.api.ok('POST', '/v1/tasks', { scene: 's', data: shop.data, audience: { all: true }, ...more })).id;
  await start();
  for (const seconds of [61, 61]) await belfry.advance(seconds);
  expect([shop.texts(), await shop.places()]).toEqual([Array(2).fill(`Code ${shop.code} for 1`), []]);

  const id = await start({ sendAt: belfry.time(600) });
  expect(JSON.stringify(await shop.api.ok('POST', `/v1/tasks/${id}/pause`))).not.toContain(shop.code);
  for (const seconds of [700, 120]) await belfry.advance(seconds);
  expect(await shop.places()).toEqual(['task']);
  await belfry.advance(DAY);
  expect(await shop.places()).toEqual([]);
  await shop.api.ok('POST', `/v1/tasks/${id}/resume`);
  await belfry.advance(61);
  expect([await shop.api.ok('GET', `/v1/tasks/${id}`), shop.texts().length]).toMatchObject([{ skipped: 2 }, 2]);
});

test('what would keep a secret is refused: a digest, a schedule and a column of a list', async () => {
  const shop = await open(signIn(['email'], { secrets: ['login'] }));
  const detail = async (...call) => (await shop.api(...call)).body.detail;
  const task = { scene: 's', data: shop.data, audience: { all: true } };
  const list = await shop.api.ok('POST', '/v1/lists', 'user_id,Login\nu1,1234\n', { 'content-type': 'text/csv' });
  await shop.api.ok(
    'PUT',
    '/v1/scenes/flat',
    scene(['sms'], { templates: { sms: { body: '{{ login }}' } }, secrets: ['login'] }),
  );
  expect(await detail('PUT', '/v1/scenes/d', signIn(['email'], { digest: { windowSeconds: 60 } }))).toMatch(/^secrets/);
  expect(await detail('POST', '/v1/tasks', { ...task, cron: '0 8 * * *' })).toMatch(/^cron/);
  expect(await detail('POST', '/v1/tasks', { scene: 'flat', audience: { list: list.id } })).toMatch(
    /"Login" is a secret/,
  );
});

import { expect, test } from 'vitest';
import { audited } from '../../../lambdas/http/audited.ts';
import { adminRoutes } from '../../../lambdas/http/routes.ts';
import { awsJson } from '../../../local/aws/service.ts';
import { useBelfry } from '../../support/belfry.ts';
import { isWrite } from '../../support/crashes.ts';
import { note, people } from '../../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const setUp = (more = {}) => belfry.tenant({ accounts: false, ...more });
const logOf = async (api) => (await api.ok('GET', '/v1/audit?limit=100')).items;
const keysOf = async (api) => (await api.ok('GET', '/v1/keys')).items.map(({ id }) => id);
const isAdminWrite = (call) => isWrite(call) && call.function.includes('Admin');
const isLogWrite = (call) => isAdminWrite(call) && JSON.stringify(call.input).includes('"audit#');

/** Makes the call again and again, with a crash after its first write, then its second, until it gets through. */
async function crashAtEachWrite(call, check) {
  for (let fatal = 1; fatal < 10; fatal++) {
    let writes = 0;
    const stop = belfry.intercept(isAdminWrite, async (write, proceed) => {
      const reply = await proceed();
      if (++writes === fatal) await write.kill();
      return reply;
    });
    const { status } = await call(fatal);
    stop();
    await check(fatal);
    if (status < 300) return fatal - 1;
  }
  throw new Error('The call never got through');
}

function failLogWrites(applies) {
  const refusal = awsJson({ __type: 'ValidationException', message: 'No.' }, 400);
  return belfry.intercept(
    (call) => isLogWrite(call) && applies(call),
    async () => refusal,
  );
}

test.each([
  ['made', () => '/v1/keys'],
  ['rotated', (id) => `/v1/keys/${id}/rotate`],
])('wherever a crash comes while a key is %s, the log names every live key and confirms no other', async (_, path) => {
  const { api } = await setUp();
  const [first] = await keysOf(api);
  const crashes = await crashAtEachWrite(
    () => api('POST', path(first), {}),
    async () => {
      const [live, log] = [await keysOf(api), await logOf(api)];
      expect([first, ...log.map(({ createdKey }) => createdKey)]).toEqual(expect.arrayContaining(live));
      const confirmed = log.filter(({ outcome }) => outcome === 'done');
      expect(live).toEqual(expect.arrayContaining(confirmed.map(({ createdKey }) => createdKey)));
    },
  );
  expect(crashes).toBeGreaterThan(1);
  expect((await logOf(api))[0].outcome).toBe('done');
});

test('a crash just after a tenant is made leaves an entry that names it and its key', async () => {
  const made = belfry.hold((call) => isAdminWrite(call) && !isLogWrite(call), 'after');
  const answer = belfry.operator()('POST', '/v1/tenants', { id: 'crashed' });
  await (await made.reached).kill();
  made.release();
  expect((await answer).status).toBeGreaterThan(499);
  const [createdKey] = await keysOf(belfry.operator('crashed'));
  expect((await logOf(belfry.operator('*')))[0]).toMatchObject({ target: 'crashed', createdKey, outcome: 'unknown' });
});

test.each(
  [
    ['tasks', { scene: 'note', audience: { all: true }, data: { n: 1 } }],
    ['announcements', { title: 'News', body: 'Text', audience: { all: true } }],
    ['notices', { title: 'Terms', body: 'Text', audience: { all: true } }],
    ['lists', 'user_id\nu1\n', { 'content-type': 'text/csv' }],
    ['lists/uploads', {}],
    ['failures/retry', { from: '2020-01-01T00:00:00Z', to: '2020-01-02T00:00:00Z' }],
  ].map(([path, body, headers]) => ({ path, body, headers })),
)('an entry for POST /v1/$path that is never confirmed names what the call made', async ({ path, body, headers }) => {
  const { api } = await setUp({ scenes: { note: note() } });
  failLogWrites(({ input }) => JSON.stringify(input).includes('"done"'));
  const { id } = await api.ok('POST', `/v1/${path}`, body, headers);
  expect((await logOf(api))[0]).toMatchObject({ action: `POST /v1/${path}`, target: id, outcome: 'unknown' });
});

test('creating and publishing an announcement are logged', async () => {
  const { api } = await setUp();
  const draft = { title: 'News', body: 'Text', audience: { all: true }, draft: true };
  const { id } = await api.ok('POST', '/v1/announcements', draft);
  await api.ok('POST', `/v1/announcements/${id}/publish`, {});
  expect(await logOf(api)).toMatchObject([
    { action: 'POST /v1/announcements/{id}/publish', target: id, outcome: 'done' },
    { action: 'POST /v1/announcements', target: id, outcome: 'done' },
  ]);
});

test('a refused call leaves no entry, or an unconfirmed one if it cannot be taken back', async () => {
  const { api } = await setUp();
  expect((await api('DELETE', '/v1/keys/none')).status).toBe(404);
  expect(await logOf(api)).toEqual([]);
  failLogWrites(({ action }) => action === 'DeleteItem');
  expect((await api('DELETE', '/v1/keys/none')).status).toBe(404);
  expect(await logOf(api)).toMatchObject([{ target: 'none', outcome: 'unknown' }]);
});

test('a replay that is refused for one user and sent to another stays on record', async () => {
  const shop = await setUp({ users: people('u1') });
  await shop.putEvent('note', { to: ['u1', 'nobody'], bizId: 'b1', data: { n: 1 } });
  await belfry.idle();
  await shop.api.ok('PUT', '/v1/scenes/note', note());
  const [{ id }] = (await shop.api.ok('GET', '/v1/refused-events')).items;
  expect((await shop.api('POST', `/v1/refused-events/${id}/replay`)).status).toBe(422);
  await belfry.idle();
  expect(await (await shop.asUser('u1')).inbox()).toHaveLength(1);
  expect((await logOf(shop.api))[0]).toMatchObject({ target: id, outcome: 'refused' });
});

test('nothing changes while the log cannot be written', async () => {
  const { api } = await setUp();
  failLogWrites(() => true);
  expect((await api('PATCH', '/v1/tenant', { name: 'New' })).status).toBe(500);
  expect((await api.ok('GET', '/v1/tenant')).name).not.toBe('New');
});

test('a key is still shown when its entry cannot be confirmed', async () => {
  const { api } = await setUp();
  failLogWrites(({ input }) => JSON.stringify(input).includes('"done"'));
  const { id, apiKey } = await api.ok('POST', '/v1/keys', {});
  expect(await logOf(belfry.as(apiKey))).toMatchObject([{ target: id, outcome: 'unknown' }]);
});

test("only a producer's work on single notifications, and calls that change no setting, go unlogged", () => {
  const unlogged = adminRoutes.filter(
    (route) => route.method !== 'GET' && !['user', 'open'].includes(route.access) && audited(route) === route,
  );
  expect(unlogged.map(({ path }) => path).filter((path) => !path.startsWith('/v1/notifications'))).toEqual([
    '/v1/files',
    '/v1/scenes/preview',
    '/v1/notices/{id}/exports',
    '/v1/audiences/preview',
  ]);
});

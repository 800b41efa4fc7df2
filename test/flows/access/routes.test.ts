import { beforeAll, expect, test } from 'vitest';
import { SCOPES } from '../../../lambdas/contract/tenants.ts';
import { allRoutes } from '../../../lambdas/http/routes.ts';
import { useBelfry } from '../../support/belfry.ts';
import { send } from '../../support/scenes.ts';
import { furnishedTenant, pathsOf } from '../../support/world.ts';

const belfry = useBelfry({ shared: true });
const named = allRoutes.map((route) => ({ ...route, name: `${route.method} ${route.path}` }));
const guarded = named.filter(({ access }) => access !== 'open');

/** Bodies that get past validation, where an empty one would not. */
const BODIES = {
  '/v1/inbox/{id}/snooze': () => ({ until: belfry.time(600) }),
  '/v1/notices/{id}/recipients': () => ({ audience: { all: true } }),
  '/v1/announcements/{id}': () => ({ title: 'changed' }),
  '/v1/topics/{topic}/subscribe': () => ({ users: ['u2'] }),
  '/v1/topics/{topic}/unsubscribe': () => ({ users: ['u1'] }),
};
const call = (api, route, path, headers?) =>
  api(route.method, path, route.method === 'GET' || !route.body ? undefined : (BODIES[route.path]?.() ?? {}), headers);

let victim;
let intruder;
let credentials;

beforeAll(async () => {
  victim = await furnishedTenant(belfry, 'victim');
  intruder = await furnishedTenant(belfry, 'intruder');
  const { api } = victim.shop;
  const key = (body) => api.ok('POST', '/v1/keys', body);
  const [expired, revoked, ...scoped] = await Promise.all([
    key({ expiresAt: belfry.time(30) }),
    key({}),
    ...SCOPES.map((scope) => key({ scopes: [scope] })),
  ]);
  await api.ok('DELETE', `/v1/keys/${revoked.id}`);
  const { token: expiredToken } = await api.ok('POST', '/v1/tokens', { user: 'u1', ttlSeconds: 30 });
  await belfry.advance(32);
  const [header, payload] = victim.user.token.split('.');
  credentials = {
    none: undefined,
    nonsense: 'x'.repeat(48),
    'an expired key': expired.apiKey,
    'a revoked key': revoked.apiKey,
    'an expired token': expiredToken,
    "a key with another tenant's secret": intruder.shop.apiKey.replace(intruder.shop.id, victim.shop.id),
    "a token with another's signature": `${header}.${payload}.${intruder.user.token.split('.')[2]}`,
    user: victim.user.token,
    operator: belfry.runtime.operatorKey,
    ...Object.fromEntries(SCOPES.map((scope, index) => [scope, scoped[index].apiKey])),
  };
});

test('the routes that take no credential are these and no others', () => {
  expect(
    named
      .filter(({ access }) => access === 'open')
      .map(({ name }) => name)
      .sort(),
  ).toEqual([
    'GET /event.schema.json',
    'GET /openapi.json',
    'GET /v1/preferences/page',
    'GET /v1/receipts/{owner}/{channel}/{account}',
    'GET /v1/unsubscribe',
    'POST /v1/preferences/page',
    'POST /v1/receipts/{owner}/{channel}/{account}',
    'POST /v1/unsubscribe',
  ]);
});

test('a key that may only read can call nothing that changes anything', () => {
  const posts = guarded.filter(({ access, method }) => access === 'read' && method !== 'GET');
  expect(posts.map(({ name }) => name).filter((name) => !/\/(preview|exports)$/.test(name))).toEqual([]);
});

test.each(guarded)('$name refuses every credential but its own kind', async (route) => {
  const allowed = { user: ['user'], operator: ['operator'] }[route.access] ?? [route.access, 'admin', 'operator'];
  const [path] = pathsOf(route, victim.ids);
  for (const [kind, credential] of Object.entries(credentials).filter(([kind]) => !allowed.includes(kind))) {
    const tooSmall = SCOPES.includes(kind) && route.access !== 'user';
    expect([kind, (await call(belfry.as(credential), route, path)).status]).toEqual([kind, tooSmall ? 403 : 401]);
  }
  if (!SCOPES.includes(route.access)) return;
  for (const tenant of [victim.shop.id, '*']) {
    expect((await call(intruder.shop.api, route, path, { 'belfry-tenant': tenant })).status).toBe(403);
  }
});

/** All that a tenant and its user can read. */
async function everything({ shop, user }, ids) {
  const seen = {};
  for (const route of guarded.filter(({ method, access }) => method === 'GET' && access !== 'operator')) {
    for (const path of pathsOf(route, ids)) {
      const { status, body } = await call(route.access === 'user' ? user.api : shop.api, route, path);
      // A presigned link differs each time.
      if (status === 200) seen[`${route.name} ${path}`] = JSON.stringify(body).replace(/X-Amz-[^"]*/g, '');
    }
  }
  return seen;
}

test("no route shows or changes a tenant's things for another tenant that knows all their ids", async () => {
  const before = await everything(victim, victim.ids);
  const byId = guarded.filter(({ path, access }) => path.includes('{id}') && access !== 'operator');
  const unexercised = byId.filter(
    ({ method, name }) => method === 'GET' && !Object.keys(before).some((key) => key.startsWith(`${name} `)),
  );
  expect(
    unexercised.map(({ name }) => name),
    'furnishedTenant must make what these routes read',
  ).toEqual([]);
  expect(JSON.stringify(before)).toContain('victim text');

  expect(JSON.stringify(Object.values(await everything(intruder, victim.ids)))).not.toMatch(/victim/);
  for (const route of guarded.filter(({ path, access }) => path.includes('{') && access !== 'operator')) {
    for (const path of pathsOf(route, victim.ids)) {
      const { status } = await call(route.access === 'user' ? intruder.user.api : intruder.shop.api, route, path);
      if (byId.includes(route)) expect([route.name, status]).toEqual([route.name, 404]);
    }
  }
  await belfry.idle();
  expect(await everything(victim, victim.ids)).toEqual(before);
});

test("no route lets a user touch a neighbour's item", async () => {
  const id = await send(victim.shop, 'private');
  await belfry.idle();
  const [neighbour, before] = [await victim.shop.asUser('u2'), await victim.user.inbox()];
  const routes = guarded.filter(({ access, path }) => access === 'user' && path.includes('{id}'));
  expect(routes.length).toBeGreaterThan(5);
  for (const route of routes) {
    const { status } = await call(neighbour.api, route, route.path.replace('{id}', id));
    expect([route.name, status]).toEqual([route.name, 404]);
  }
  expect(await victim.user.inbox()).toEqual(before);
  expect(JSON.stringify(await neighbour.inbox())).not.toContain('private');
});

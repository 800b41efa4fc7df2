import * as fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { EventDetail } from '../../../lambdas/contract/messages.ts';
import { allRoutes } from '../../../lambdas/http/routes.ts';
import { order, userId } from '../../bench/rig.ts';
import { TOUR_SCENES, tour } from '../../bench/tour.ts';
import { useBelfry } from '../../support/belfry.ts';
import { AWKWARD, inputsFor, jsonSchemaOf } from '../../support/inputs.ts';
import { letter } from '../../support/scenes.ts';
import { furnishedTenant, pathsOf } from '../../support/world.ts';

const belfry = useBelfry({ shared: true });
const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? (process.env.CI === 'true' ? 25 : 8));
// Last come those that could take away what the others need, and the very last takes the tenant.
const destroys = ({ name }) =>
  Number(/^DELETE|erase|revoke|rotate/.test(name)) + Number(name === 'DELETE /v1/tenants/{id}');
const routes = allRoutes
  .map((route) => ({ ...route, body: route.documentedBody ?? route.body, name: `${route.method} ${route.path}` }))
  .sort((a, b) => destroys(a) - destroys(b));

let world;
let hints;

beforeAll(async () => {
  world = await furnishedTenant(belfry, 'fuzz');
  hints = {
    often: ['to', 'data'],
    time: [belfry.time(3600), belfry.time(7200), belfry.time(-60)],
    scene: ['note'],
    to: ['u2', ['u1', 'u2']],
    user: ['u2'],
    'users[]': ['u2'],
    data: [{ n: 1 }],
    templates: [letter().templates],
    channels: [['in_app'], ['in_app', 'email']],
    provider: ['ses', 'twilio'],
    timezone: ['Asia/Shanghai'],
    locale: ['zh-CN'],
    email: ['a@example.com'],
    address: ['a@example.com'],
    tenant: [world.shop.id],
  };
});

/** The places in a schema where text or a list can be of any length. */
function unlimited(schema, path): string[] {
  const limited = schema.maxLength ?? schema.maxItems ?? schema.pattern ?? schema.enum ?? schema.const ?? schema.format;
  const inner = [
    ...Object.entries(schema.properties ?? {}),
    ...[schema.items, schema.additionalProperties, schema.anyOf, schema.oneOf].flat().map((each) => ['*', each]),
  ].flatMap(([name, each]) => (each && typeof each === 'object' ? unlimited(each, `${path}.${name}`) : []));
  return ['string', 'array'].includes(schema.type) && limited === undefined ? [path, ...inner] : inner;
}

test('every text and list that a route takes has a stated limit', () => {
  const inputs = routes.flatMap(({ name, params, query, body }) =>
    [params, query, body].filter(Boolean).map((schema) => [name, schema]),
  );
  expect(inputs.flatMap(([name, schema]) => unlimited(jsonSchemaOf(schema), name))).toEqual([]);
});

// Random input seldom has a signed link or a task in the right state, and a route that refused it all would pass below.
test('every route accepts a valid call', async () => {
  const users = [0, 1].map((index) => ({ id: userId(index), email: `${userId(index)}@example.com` }));
  const shop = await belfry.tenant({ users, scenes: TOUR_SCENES });
  const { ok } = shop.api;
  const large = {
    list: await ok('POST', '/v1/lists', `user_id\n${userId(0)}\n`, { 'content-type': 'text/csv' }),
    task: await ok('POST', '/v1/tasks', { scene: 'promo', ...order(), audience: { all: true } }),
    notice: await ok('POST', '/v1/notices', { title: 'Terms', body: 'Text', audience: { all: true } }),
  };
  const put = (events) => Promise.all(events.map(([, scene, message]) => shop.putEvent(scene, message)));
  const { api: user } = await shop.asUser(userId(0));
  async function settle(holds = async () => true) {
    await belfry.idle();
    for (let minutes = 0; !(await holds()); minutes++) {
      expect(minutes, `${holds}`).toBeLessThan(10);
      await belfry.advance(61);
    }
  }

  const accepted = new Set();
  await tour({ runtime: belfry.runtime, settle }, { ...shop, put, large, user }, (name) => accepted.add(name));
  expect(routes.map(({ name }) => name).filter((name) => !accepted.has(name))).toEqual([]);
});

const inUrl = (value) =>
  encodeURIComponent((typeof value === 'string' ? value : JSON.stringify(value)).toWellFormed().slice(0, 300));
const FRAMES = [
  '',
  '{',
  'null',
  '[]',
  '"text"',
  '{"a":1e999}',
  '\ufeff{}',
  `${'['.repeat(50_000)}1.0${']'.repeat(50_000)}`,
];

test.each(routes.filter(({ params, query, body }) => params || query || body))(
  '$name answers any input with success or a 4xx that says why',
  async (route) => {
    const { shop, user, ids } = world;
    const api =
      { user: user.api, open: belfry.as(), operator: belfry.operator() }[route.access] ?? belfry.operator(shop.id);
    const odd = fc
      .constantFrom(...AWKWARD.filter((value) => !/^(|\.\.\/x)$/.test(value)))
      .map((value) => route.path.replace(/\{\w+\}/g, inUrl(value)));
    const request = fc.record({
      path: fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...pathsOf(route, ids)) }, { weight: 1, arbitrary: odd }),
      query: route.query ? inputsFor(jsonSchemaOf(route.query), hints) : fc.constant({}),
      body: route.body
        ? fc.oneof(
            { weight: 8, arbitrary: inputsFor(jsonSchemaOf(route.body), hints).map((value) => JSON.stringify(value)) },
            { weight: 1, arbitrary: fc.constantFrom(...FRAMES) },
          )
        : fc.constant(undefined),
    });
    for (const { path, query, body } of await fc.sample(request, { seed: SEED, numRuns: RUNS })) {
      const given = Object.entries(Object(query)).filter(([, value]) => value !== undefined);
      const url = `${path}?${given
        .slice(0, 5)
        .map(([name, value]) => `${inUrl(name)}=${inUrl(value)}`)
        .join('&')}`.slice(0, 8000);
      const answer = await api(route.method, url, body);
      const about = `${url.slice(0, 200)} ${body?.replace(/长{20,}/g, '长…').slice(0, 600)}`;
      expect(answer.status, about).toBeLessThan(500);
      // A caller who is shut out never reaches the input.
      if (route.access !== 'open') expect(answer.status, about).not.toBe(401);
      if (answer.status >= 400)
        expect(answer.body, about).toMatchObject({
          code: expect.any(String),
          detail: expect.stringMatching(/\w+.{8,}/),
        });
    }
  },
);

test('any event is accepted or refused with a reason, and none is left in a queue', async () => {
  const shop = await belfry.tenant({
    users: [{ id: 'u1' }, { id: 'u2' }],
    scenes: { note: letter() },
    accounts: false,
  });
  const details = await fc.sample(inputsFor(jsonSchemaOf(EventDetail), { ...hints, tenant: [shop.id] }), {
    seed: SEED,
    numRuns: 8 * RUNS,
  });
  const failures = () => belfry.logs().filter(({ level }) => level === 'error');
  for (const detail of details.filter((each) => each?.constructor === Object)) {
    const text = JSON.stringify(detail);
    if (Buffer.byteLength(text) < 900_000) await shop.putEvent('note', text);
  }
  await belfry.idle();
  expect(failures()).toEqual([]);
  expect((await shop.api.ok('GET', '/v1/refused-events')).items.length).toBeGreaterThan(0);
  expect((await (await shop.asUser('u2')).inbox()).length).toBeGreaterThan(0);
});

test('nothing that was accepted makes a background job fail', async () => {
  for (const seconds of [61, 7200]) await belfry.advance(seconds);
  expect(belfry.runtime.logs.filter(({ level }) => level === 'error').map(({ text }) => text.slice(0, 600))).toEqual(
    [],
  );
});

import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { expect, inject, onTestFinished, test } from 'vitest';
import { BelfryError, createBusClient, createClient, UnsentEventsError } from '../../clients/sdk/index.ts';
import { sdkOptions } from '../../local/client.ts';
import { useBelfry } from '../support/belfry.ts';
import { note, people, titles } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });

async function shopWith(options = {}) {
  const shop = await belfry.tenant({ users: people('u1', 'u2'), scenes: { note: note() }, accounts: false });
  const inbox = async () => titles(await (await shop.asUser('u1')).inbox('?limit=100'));
  return { shop, inbox, client: createClient({ url: `${belfry.runtime.httpUrl}/`, apiKey: shop.apiKey, ...options }) };
}

/** A `fetch` whose first calls take effect and then lose their answers. */
function losing(count: number) {
  let lost = 0;
  return async (url, init) => {
    const response = await fetch(url, init);
    if (lost++ < count) throw new TypeError('fetch failed');
    return response;
  };
}

/** A client whose calls get these answers in turn, and never leave the process. */
function scripted(answers: (() => Response)[], options = {}) {
  const calls = [];
  const fetch = async (url, init) => answers[Math.min(calls.push({ url, ...init }), answers.length) - 1]();
  return { calls, client: createClient({ url: 'http://127.0.0.1', apiKey: 'k', fetch, ...options }) };
}

test('a send whose answers are lost is repeated, and arrives once', async () => {
  const { client, inbox } = await shopWith({ fetch: losing(2) });
  await client.send({ scene: 'note', to: 'u1', data: { n: 12345678901234567890n } });
  await client.send({ scene: 'note', to: 'u1', data: { n: 'next' }, expiresAt: new Date(belfry.time(600)) });
  expect(await inbox()).toEqual(['next', '12345678901234567890']);
});

test('when every attempt is lost, the error has the key that makes a later repeat safe', async () => {
  const { client, inbox } = await shopWith({ fetch: losing(2), retries: 1 });
  const message = { scene: 'note', to: 'u1', data: { n: 1 } };
  const error = await client.send(message).catch((error) => error);
  expect(error).toBeInstanceOf(BelfryError);
  expect(error.code).toBe('unreachable');
  await client.send(message, { idempotencyKey: error.idempotencyKey });
  expect(await inbox()).toEqual(['1']);
});

test("a caller's key may be any text", async () => {
  const { client, inbox } = await shopWith();
  for (const n of [1, 2]) await client.send({ scene: 'note', to: 'u1', data: { n } }, { idempotencyKey: '订单\n7' });
  expect(await inbox()).toEqual(['1']);
});

test('a delete whose answer was lost succeeds, and one of nothing does not', async () => {
  const { client } = await shopWith({ fetch: losing(1) });
  await client.scenes.delete('note');
  expect(await client.scenes.list().all()).toEqual([]);
  await expect(client.refusedEvents.discard('none')).rejects.toMatchObject({ status: 404, code: 'not_found' });
});

test('a refusal is thrown with its code and detail, and is not repeated', async () => {
  let calls = 0;
  const { client } = await shopWith({ fetch: (url, init) => ++calls && fetch(url, init) });
  const refusal = { status: 422, code: 'unknown_scene', message: expect.stringContaining('nope') };
  await expect(client.send({ scene: 'nope', to: 'u1' })).rejects.toMatchObject(refusal);
  expect(calls).toBe(1);
});

test('a throttle and a gateway error are repeated under one key', async () => {
  const answers = [429, 503, 202].map((status) => () => Response.json({ message: `m${status}` }, { status }));
  const { client, calls } = scripted(answers);
  expect(await client.send({ scene: 'note', to: 'u1' })).toEqual({ message: 'm202' });
  expect(calls).toHaveLength(3);
  expect(new Set(calls.map(({ headers }) => headers.get('idempotency-key'))).size).toBe(1);
});

test.each([
  ['a page of HTML', () => new Response('<html>', { headers: { 'content-type': 'text/html' } })],
  ['a redirect', () => Response.redirect('http://127.0.0.1/login')],
])('%s is an error, never a success', async (_, answer) => {
  const sending = scripted([answer]).client.send({ scene: 'note', to: 'u1' });
  await expect(sending).rejects.toMatchObject({ code: 'unexpected_answer' });
});

test('an abort ends the repeats', async () => {
  const stop = new AbortController();
  const busy = () => {
    stop.abort(new Error('enough'));
    return new Response(null, { status: 503 });
  };
  const { client, calls } = scripted([busy]);
  await expect(client.tenant.get({ signal: stop.signal })).rejects.toThrow('enough');
  expect(calls).toHaveLength(1);
});

test('no repeat comes before Retry-After, and an abort ends that wait with its own reason', async () => {
  const { client, calls } = scripted([() => new Response(null, { status: 429, headers: { 'retry-after': '30' } })]);
  // Longer than the first wait would be without the header.
  const signal = AbortSignal.timeout(400);
  await expect(client.tenant.get({ signal })).rejects.toMatchObject({ name: 'TimeoutError' });
  expect(calls).toHaveLength(1);
});

test.each([
  [0, 1],
  [1.5, 2],
  [-1, 1],
  [Number.NaN, 1],
])('with %d retries a call is made %d times', async (retries, times) => {
  const { client, calls } = scripted([() => new Response(null, { status: 503 })], { retries });
  await expect(client.tenant.get()).rejects.toMatchObject({ status: 503 });
  expect(calls).toHaveLength(times);
});

test("a large list's upload is repeated after a 5xx from S3, and not after a refusal", async () => {
  const fromS3 = [503, 403].map((status) => () => new Response(null, { status }));
  const { client, calls } = scripted([() => Response.json({ id: 'l', uploadUrl: 'http://127.0.0.1/l' }), ...fromS3]);
  await expect(client.lists.upload('\n'.repeat(1_100_000))).rejects.toMatchObject({ status: 403 });
  expect(calls.map(({ method }) => method)).toEqual(['POST', 'PUT', 'PUT']);
});

test.each(['', '..', 'x/recall', 'x?y', undefined])(
  'the id %j is refused before it can name another route',
  async (id) => {
    const { client, calls } = scripted([]);
    await expect(client.notifications.get(id)).rejects.toThrow('id: must be');
    expect(calls).toEqual([]);
  },
);

test('a missing URL or key is named, and a bad key is not quoted', () => {
  expect(() => createClient({ url: undefined, apiKey: 'k' })).toThrow('url:');
  expect(() => createClient({ url: 'http://127.0.0.1', apiKey: 'se\ncret' })).toThrow(/^apiKey: [^\n]*key$/);
});

test('a list is read through all its pages, empty ones included', async () => {
  const { client } = await shopWith();
  await client.users.save({ users: people('u3', 'u4', 'u5') });
  expect((await client.users.list({ limit: 2 }).all()).map(({ id }) => id).sort()).toEqual([
    'u1',
    'u2',
    'u3',
    'u4',
    'u5',
  ]);
  expect((await client.users.list({ limit: 2 }).page()).items).toHaveLength(2);
  expect(await client.keys.list().all()).toHaveLength(1);

  const pages = [{ items: [], cursor: 'a' }, { items: [1] }].map((page) => () => Response.json(page));
  expect(await scripted(pages).client.failures.list().all()).toEqual([1]);
});

test.each([0, 1_100_000])('a list padded by %i bytes is uploaded and read', async (bytes) => {
  const { client } = await shopWith();
  const list = await client.lists.upload(`user_id,n\nu1,a\nu2,b\n${'\n'.repeat(bytes)}`, { name: 'spring' });
  expect(list).toMatchObject({ status: 'ready', accepted: 2, name: 'spring' });
});

test('an upload that is repeated under its key gives the same file, and refuses another size', async () => {
  const { client } = await shopWith();
  const upload = (text) => client.files.upload(text, { contentType: 'text/plain' }, { idempotencyKey: 'k' });
  expect(await upload('茶')).toEqual(await upload(Buffer.from('茶')));
  await expect(upload('more tea')).rejects.toMatchObject({ code: 'key_reused' });
});

test('every method calls a route of the API', async () => {
  const { client, calls } = scripted([() => Response.json({ items: [] })]);
  // An upload also calls S3, and has a test of its own.
  const { request, files, ...groups } = client;
  const methods = Object.values(groups).flatMap((each) => (typeof each === 'function' ? each : Object.values(each)));
  for (const method of methods) await ((result) => result.page?.() ?? result)(method('ID', 'ID'));

  const routes = Object.entries(inject('openapi').paths).flatMap(([path, verbs]) =>
    Object.keys(verbs).map((verb) => `${verb.toUpperCase()} ${path.replace(/\{\w+\}/g, 'ID')}`),
  );
  const called = calls.map(({ method, url }) => `${method} ${new URL(url).pathname}`);
  expect(called).toHaveLength(methods.length);
  expect(called.filter((each) => !routes.includes(each))).toEqual([]);
});

/** A bus client whose entries all reach the bus, though `codeFor` may report one as failed. */
function busFor(shop, codeFor = (_entry, _call): string | undefined => undefined, options = {}) {
  const real = new EventBridgeClient(sdkOptions(belfry.runtime));
  onTestFinished(() => real.destroy());
  const calls = [];
  async function send(command) {
    const details = command.input.Entries.map(({ Detail }) => JSON.parse(Detail));
    const call = calls.push(details);
    const output = await real.send(command);
    const Entries = output.Entries.map((entry, index) => {
      const ErrorCode = codeFor(details[index], call);
      return ErrorCode ? { ErrorCode } : entry;
    });
    return { ...output, Entries };
  }
  return {
    calls,
    bus: createBusClient({ bus: belfry.runtime.busName, tenant: shop.id, eventBridge: { send }, ...options }),
  };
}
const event = (n, more = {}) => ({ scene: 'note', to: 'u1', data: { n }, ...more });

test('only the entries that PutEvents failed are sent again, and each arrives once', async () => {
  const { shop, inbox } = await shopWith();
  const { bus, calls } = busFor(shop, ({ data }, call) => (call === 1 && data.n > 1 ? 'InternalFailure' : undefined));
  await bus.send([event(1), event(2), event(3, { bizId: 0 }), event(4, { dedupeKey: 'mine' })]);
  await belfry.idle();
  expect(calls).toEqual([calls[0], calls[0].slice(1)]);
  expect(calls[1].map(({ dedupeKey }) => dedupeKey)).toEqual([expect.any(String), undefined, 'mine']);
  expect((await inbox()).sort()).toEqual(['1', '2', '3', '4']);
});

test('entries that fail for good are thrown with their keys, and sending those doubles nothing', async () => {
  const { shop, inbox } = await shopWith();
  const codes = { 2: 'ThrottlingException', 3: 'AccessDeniedException' };
  const { bus, calls } = busFor(shop, ({ data }) => codes[data.n], { retries: 1 });
  const error = await bus.send([event(1), event(2), event(3)]).catch((error) => error);
  expect(error).toBeInstanceOf(UnsentEventsError);
  expect(calls.map(({ length }) => length)).toEqual([3, 1]);
  expect(error.events.map(({ data }) => data.n).sort()).toEqual([2, 3]);
  await busFor(shop).bus.send(error.events);
  await belfry.idle();
  expect((await inbox()).sort()).toEqual(['1', '2', '3']);
});

test('a call that fails whole gives its events back with the cause', async () => {
  const eventBridge = { send: () => Promise.reject(new Error('not allowed')) };
  const sending = createBusClient({ bus: 'b', tenant: 't', eventBridge }).send(event(1));
  await expect(sending).rejects.toMatchObject({ events: [event(1)], cause: { message: 'not allowed' } });
});

test('many events go in calls of ten, and one that is too large stops all before any is sent', async () => {
  const { shop, inbox } = await shopWith();
  const { bus, calls } = busFor(shop);
  await expect(bus.send([event(0), event('x'.repeat(300_000))])).rejects.toThrow('larger than');
  await bus.send(Array.from({ length: 25 }, (_, n) => event(n + 1)));
  await belfry.idle();
  expect(calls.map(({ length }) => length)).toEqual([10, 10, 5]);
  expect(await inbox()).toHaveLength(25);
  expect(() => createBusClient({ bus: undefined, tenant: 't' })).toThrow('bus: is required');
});

import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { note, people, send, titles } from '../../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const titled = (title, more = {}) => note({ templates: { in_app: { title } }, ...more });
const newShop = (scenes = {}) => belfry.tenant({ users: people('u1'), scenes, accounts: false });

test('saving renders every channel and locale, and refuses what cannot render', async () => {
  const { api } = await newShop();
  const german = (title) => ({ locales: { de: { in_app: { title } } } });
  const cases = [
    [titled('{{ order No }}'), 'templates.in_app.title: {{ order No }} has two values'],
    [titled('{% if a %}{% elsif order No %}{% endif %}'), 'has two values'],
    [titled('{{ a }} {{ b | money: "EURO" }}'), 'is not a currency code'],
    [titled('{{ user.attributes.tier }} {{ unsubscribeUrl }}'), 'unsubscribeUrl exists only in marketing email'],
    [titled('{{ tenant.brand.color }}'), 'tenant.brand.color: is required'],
    [
      titled('{{ a }}', { example: { a: 1 }, ...german('{{ b }}') }),
      'example.b: is required by locales.de.in_app.title',
    ],
    [titled('{{ a | date }}', { example: { a: '03/04/2027' } }), 'example.a: is ambiguous'],
    [titled('x', { schema: { type: 'strng' } }), /^schema: type must be/],
    [titled('x', { schema: { $ref: 'https://example.com/other.json' } }), /^schema: can't resolve/],
    [titled('x', { schema: { required: ['a'] }, example: {} }), 'example.a: is required'],
    [note({ locale: 'Chinese' }), 'locale: must be a language tag'],
    [note({ channels: ['emial'] }), 'channels.0: must be one of in_app, sms, email'],
    [note({ channels: [{ channel: 'email', afterSeconds: 0 }] }), 'channels.0.afterSeconds: Too small'],
    [note({ channels: [['in_app', { channel: 'sms', after: 5 }]] }), 'channels.0.1.after: unknown field'],
    [
      note({ channels: ['email'], templates: { email: { subject: 's', html: 'a', markdown: 'b' } } }),
      'cannot go with html',
    ],
  ];
  for (const [scene, detail] of cases) {
    const { status, body } = await api('PUT', '/v1/scenes/s', scene);
    expect([status, body.detail]).toEqual([
      400,
      detail instanceof RegExp ? expect.stringMatching(detail) : expect.stringContaining(detail),
    ]);
  }
  const unknownYet =
    '{{ bizId }} {{ user.attributes.born | date }}{% for i in items %}{{ i.price | plus: 1 }}{% endfor %}';
  await api.ok('PUT', '/v1/scenes/s', titled(unknownYet));
  await api.ok(
    'PUT',
    '/v1/scenes/s',
    titled(`${unknownYet}{{ events[0].extra.a }}`, { example: { items: [] }, digest: { windowSeconds: 60 } }),
  );
});

test('saving reports the variables that the live version did not need', async () => {
  const { api } = await newShop();
  const save = async (title) => (await api.ok('PUT', '/v1/scenes/s', titled(title))).newVariables;
  expect(await save('{{ no }} {{ name | default: "you" }}')).toEqual([]);
  const source = `{{ no }} {{ name }} {{ tenant.name }} {% if gift %}{{ gift }}{% endif %} {{ user.attributes.tier }}
    {% assign sorted = items | sort: "p" %}{% for i in sorted %}{{ i.sku }}{{ forloop.index }}{% endfor %}`;
  expect(await save(source)).toEqual(['items', 'items[].sku', 'name', 'user.attributes.tier']);
  expect((await api.ok('GET', '/v1/scenes/s/variables')).items).toContainEqual({ path: 'gift', required: false });
});

test('data that breaks the schema is refused by field, in a call, an event, a task and a list', async () => {
  const schema = {
    required: ['n', 'total'],
    properties: { n: { type: 'string' }, total: { type: 'number', multipleOf: 0.01 }, to: { format: 'email' } },
    additionalProperties: false,
  };
  const shop = await belfry.tenant({ users: people('u1', 'u2'), scenes: { note: note({ schema }) }, accounts: false });
  const data = { total: '5', to: 'nobody', more: 1 };
  const detail =
    'data.n: is required; data.more: is not a known field; data.total: must be number; data.to: must match format "email"';
  for (const to of ['u1', { all: true }]) {
    const answer = await shop.api('POST', '/v1/notifications', { scene: 'note', to, data });
    expect(answer).toMatchObject({ status: 422, body: { code: 'invalid_data', detail } });
  }
  await shop.putEvent('note', { to: 'u1', data });
  await send(shop, '', { data: { n: 'good', total: 19.99 } });
  const csv = 'user_id,N,Total,Notes\nu1,listed,5.10,x\nu2,bad,"1,250",y\n';
  const list = await shop.api.ok('POST', '/v1/lists', csv, { 'content-type': 'text/csv' });
  const task = await shop.api.ok('POST', '/v1/tasks', { scene: 'note', audience: { list: list.id } });
  await belfry.advance(61);

  expect((await shop.api.ok('GET', '/v1/refused-events')).items).toMatchObject([{ reason: detail }]);
  expect(titles(await (await shop.asUser('u1')).inbox())).toEqual(['listed', 'good']);
  expect((await shop.api.ok('GET', `/v1/tasks/${task.id}/failures`)).items).toMatchObject([
    { user: 'u2', reason: 'data.total: must be number' },
  ]);
});

test('each save is a version with its author, which can be compared and restored, after a delete too', async () => {
  const shop = await newShop({ note: titled('one') });
  const { api } = shop;
  const [{ id: keyId }] = (await api.ok('GET', '/v1/keys')).items;
  await belfry.operator(shop.id).ok('PUT', '/v1/scenes/note', titled('two'));
  await api.ok('PUT', '/v1/scenes/note', titled('two'));
  const page = await api.ok('GET', '/v1/scenes/note/versions?limit=1');
  const rest = await api.ok('GET', `/v1/scenes/note/versions?cursor=${page.cursor}`);
  const [second, first, ...none] = [...page.items, ...rest.items];
  expect([second.actor, first.actor, none, second.at > first.at]).toEqual(['operator', keyId, [], true]);
  expect((await api.ok('GET', '/v1/scenes/note/diff')).diff).toContain(
    '-templates.in_app.title: one\n+templates.in_app.title: two\n',
  );

  await api.ok('DELETE', '/v1/scenes/note');
  expect((await api.ok('POST', '/v1/scenes/note/restore', { version: first.version })).version).toBe(first.version);
  await send(shop, 1);
  expect(titles(await (await shop.asUser('u1')).inbox())).toEqual(['one']);
  expect((await api.ok('GET', '/v1/scenes/note/versions')).items.map(({ version }) => version)).toEqual(
    [first, second, first].map(({ version }) => version),
  );
  expect((await api('POST', '/v1/scenes/other/restore', { version: first.version })).status).toBe(404);
});

test('If-Match takes several versions, and with * it creates nothing', async () => {
  const { api } = await newShop();
  const put = (title, tags) => api('PUT', '/v1/scenes/a', titled(title), tags && { 'if-match': tags });
  expect([(await put('one', '*')).status, (await api('GET', '/v1/scenes/a')).status]).toEqual([412, 404]);
  const { version } = (await put('one', undefined)).body;
  expect((await put('two', '"x", "y"')).status).toBe(412);
  expect((await put('two', `"x", "${version}"`)).status).toBe(200);
  expect((await put('three', '*')).status).toBe(200);
});

test.each([
  ['scenes', titled],
  ['partials', (source) => ({ source })],
])('of two crossing saves to %s one conflicts, and a repeat of the other passes', async (kind, make) => {
  const { api } = await newShop();
  const put = (text, headers) => api('PUT', `/v1/${kind}/a`, make(text), headers);
  const { headers } = await put('first', { 'if-none-match': '*' });
  expect((await put('again', { 'if-none-match': '*' })).status).toBe(412);

  const ifMatch = { 'if-match': headers.get('etag') };
  const answers = await Promise.all(['x', 'y'].map((text) => put(text, ifMatch)));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 412]);
  const winner = answers.findIndex(({ status }) => status === 200);
  expect((await api.ok('GET', `/v1/${kind}/a`)).version).toBe(answers[winner].body.version);
  expect((await put(['x', 'y'][winner], ifMatch)).status).toBe(200);
  expect((await api('DELETE', `/v1/${kind}/a`, undefined, ifMatch)).body.code).toBe('version_conflict');
});

import { existsSync, globSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { parseExactly } from '../../clients/cli/json.ts';
import { createBusClient, createClient, createOutbox } from '../../clients/sdk/index.ts';
import { toJson } from '../../clients/sdk/wire.ts';
import { useBelfry } from '../support/belfry.ts';
import { useCommand } from '../support/command.ts';
import { note, people, titles } from '../support/scenes.ts';

// Not shared, because these tests give the operator layouts.
const belfry = useBelfry();
const terminal = useCommand(belfry);

const mail = (html, layout, example?) => ({
  lane: 'transactional',
  channels: ['email'],
  templates: { email: { subject: 'Hello', html, layout } },
  example,
});

function folderOf(tenant) {
  const command = terminal(tenant);
  const at = (name) => join(command.folder, 'scenes', name);
  /** `null` deletes a file. */
  function write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(at(name)), { recursive: true });
      if (content === null) rmSync(at(name));
      else writeFileSync(at(name), content.constructor === Object ? JSON.stringify(content) : content);
    }
  }
  const push = async (more = '') =>
    (await command.json(`scenes push${more}`)).items.map(({ code, result }) => `${code} ${result}`);
  const differences = async () => (await command.json('scenes diff')).items.map(({ code }) => code);
  return { ...command, at, write, push, differences, read: (name) => readFileSync(at(name), 'utf8') };
}

async function newShop(scenes = {}) {
  const shop = await belfry.tenant({ users: people('u1'), scenes, accounts: false });
  const client = createClient({ url: belfry.runtime.httpUrl, apiKey: belfry.runtime.operatorKey, tenant: shop.id });
  const inbox = async () => titles(await (await shop.asUser('u1')).inbox());
  return { shop, client, inbox, ...folderOf(shop.id) };
}

const BRANDED = {
  'partials/a-footer.liquid': "{% render 'z:line', said: said %}\n",
  'partials/z~line.liquid': '<i>{{ said }}</i>\n',
  'layouts/brand.html': "<main>{{ content }}</main>\n{% render 'a-footer', said: motto %}\n",
  'layouts/brand.txt': '{{ content }} 再见\n',
  'paid.json': mail('{{ no }}', 'brand', { no: 1, motto: 'Mugs' }),
};

test('one push saves files that use each other, a pull gives them back, and one prune deletes them', async () => {
  const { shop, write, push, differences } = await newShop();
  write(BRANDED);
  const codes = ['partials/a-footer', 'partials/z:line', 'layouts/brand', 'paid'];
  expect(await differences()).toEqual(codes);
  expect(await push()).toEqual(codes.map((code) => `${code} created`));
  expect(await push()).toEqual([]);

  const other = folderOf(shop.id);
  await other.json('scenes pull');
  expect(globSync('**/*.*', { cwd: other.at('') }).sort()).toEqual(Object.keys(BRANDED).sort());
  for (const name of Object.keys(BRANDED).slice(0, 4)) expect(other.read(name)).toBe(BRANDED[name]);
  await shop.api.ok('PUT', '/v1/layouts/brand', { html: 'From\r\nWindows {{ content }}\n' });
  await other.json('scenes pull layouts/brand');
  expect([existsSync(other.at('layouts/brand.txt')), await other.differences()]).toEqual([false, []]);

  write({ ...Object.fromEntries(Object.keys(BRANDED).map((name) => [name, null])), 'note.json': note() });
  expect((await push(' --prune')).sort()).toEqual([...codes.map((code) => `${code} deleted`), 'note created'].sort());
});

test('a layout that needs a new field goes with the example that gains it, and the push names the field', async () => {
  const { write, push, run, differences } = await newShop();
  write(BRANDED);
  await push();
  write({
    'layouts/brand.txt': '{{ content }} {{ phone }}',
    'paid.json': mail('{{ no }} {{ total }}', 'brand', { no: 1, motto: 'Mugs', phone: '1', total: 2 }),
  });
  const { code, stdout } = await run('scenes push');
  expect([code, stdout]).toEqual([
    0,
    'layouts/brand  updated  paid now needs phone\npaid           updated  now needs total\n',
  ]);
  expect(await differences()).toEqual([]);
});

test.each([
  [
    'a layout and an example rename a field',
    {
      'layouts/brand.html': '{{ content }} {{ slogan }}',
      'paid.json': mail('{{ no }}', 'brand', { no: 1, slogan: 'Mugs' }),
    },
  ],
  [
    'two partials rename an argument',
    { 'partials/a-footer.liquid': "{% render 'z:line', words: said %}", 'partials/z~line.liquid': '{{ words }}' },
  ],
  [
    'a layout would break a scene that is pruned',
    { 'layouts/brand.html': '{{ content }} {{ slogan }}', 'paid.json': null, 'note.json': note() },
  ],
  [
    'two new partials render each other',
    {
      'partials/odd.liquid': "{% if rest %}{% render 'even' %}{% endif %}",
      'partials/even.liquid': "{% if rest %}{% render 'odd' %}{% endif %}",
    },
  ],
])('one push is enough where %s', async (_, changes) => {
  const { write, push, differences } = await newShop();
  write(BRANDED);
  await push();
  write(changes);
  await push(' --prune');
  expect(await differences()).toEqual([]);
});

test('where files fit only each other, a fault in one of them or in a scene that they reach saves none', async () => {
  const { write, push, run, differences } = await newShop();
  write({ ...BRANDED, 'sent.json': BRANDED['paid.json'] });
  await push();
  const renamed = mail('{{ no }}', 'brand', { no: 1, slogan: 'Mugs' });
  write({ 'layouts/brand.html': '{{ content }} {{ slogan }}', 'paid.json': renamed });
  expect(await run('scenes push')).toMatchObject({ code: 1, stdout: expect.stringMatching(/break .*scene sent/) });
  expect(await differences()).toEqual(['layouts/brand', 'paid']);
  write({ 'sent.json': { ...renamed, schema: { required: ['lacking'] } } });
  expect(await run('scenes push')).toMatchObject({ code: 1, stdout: expect.stringMatching(/scene sent .*lacking/) });
  expect(await differences()).toEqual(['layouts/brand', 'paid', 'sent']);
});

test("a tenant neither pulls nor prunes the operator's or the built-in ones, and may override them", async () => {
  const operator = folderOf('*');
  operator.write({
    'partials/legal.liquid': '{{ law }}',
    'layouts/house.html': "{{ content }} {% render 'legal', law: 1 %}",
    'shared.json': mail('Hi', 'house', {}),
  });
  expect(await operator.push(' --prune')).toHaveLength(3);
  onTestFinished(async () => {
    const asOperator = createClient({ url: belfry.runtime.httpUrl, apiKey: belfry.runtime.operatorKey, tenant: '*' });
    await asOperator.scenes.delete('shared');
  });
  const { shop, write, read, push, json } = await newShop({ note: note() });
  expect((await json('scenes pull')).items).toMatchObject([{ code: 'note' }]);
  expect(await push(' --prune')).toEqual([]);

  write({ 'layouts/default.html': 'Mine {{ content }}', 'partials/legal.liquid': 'Ours' });
  expect([(await json('scenes pull')).items, read('partials/legal.liquid')]).toEqual([[], 'Ours']);
  expect(await push()).toEqual(['partials/legal updated', 'layouts/default updated']);

  // The operator's two changes fit only each other, and its partial does not reach this tenant.
  operator.write({
    'partials/legal.liquid': '{{ act }}',
    'layouts/house.html': "{{ content }} {% render 'legal', act: 1 %}",
  });
  await shop.api.ok('PUT', '/v1/scenes/own', mail("{% render 'legal' %}", 'house', {}));
  expect(await operator.push()).toEqual(['partials/legal updated', 'layouts/house updated']);

  write({ 'layouts/default.html': null });
  expect(await push(' --prune layouts/default')).toEqual(['layouts/default deleted']);
  expect(await shop.api.ok('GET', '/v1/layouts/default')).toMatchObject({ builtIn: true });
});

test.each([
  ['a changed scene', 'scenes/note', note({ retries: 1 }), { 'note.json': note({ retries: 2 }) }],
  ['a new partial', 'partials/new', { source: 'Theirs' }, { 'note.json': note(), 'partials/new.liquid': 'Mine' }],
  ['a pruned scene', 'scenes/note', note({ retries: 1 }), { 'other.json': note() }],
])('a save that crosses the push of %s is kept', async (_, path, theirs, files) => {
  const { shop, write, run } = await newShop({ note: note() });
  const proxy = createServer(async (request, response) => {
    const { method, url, headers } = request;
    if (method !== 'GET' && url === `/v1/${path}`) await shop.api.ok('PUT', url, theirs);
    const answer = await fetch(belfry.runtime.httpUrl + url, {
      method,
      headers,
      body: (await text(request)) || undefined,
    });
    response.writeHead(answer.status, { 'content-type': 'application/json' }).end(await answer.text());
  });
  await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void proxy.close());
  write(files);
  const env = { BELFRY_URL: `http://127.0.0.1:${proxy.address().port}`, BELFRY_KEY: shop.apiKey };
  const pushed = await run('scenes push --prune', env);
  expect(pushed).toMatchObject({ code: 1, stdout: expect.stringMatching(/refused .*Someone else/) });
  expect(await shop.api.ok('GET', `/v1/${path}`)).toMatchObject(theirs);
});

test('files as Windows saves them are no change', async () => {
  const { write, push, differences } = await newShop();
  write(BRANDED);
  await push();
  const encodings = [
    (t) => Buffer.from(t),
    (t) => Buffer.from(t, 'utf16le'),
    (t) => Buffer.from(t, 'utf16le').swap16(),
  ];
  for (const encode of encodings) {
    for (const [name, content] of Object.entries(BRANDED)) {
      const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
      write({ [name]: encode(`\ufeff${text.replaceAll('\n', '\r\n')}`) });
    }
    expect(await differences()).toEqual([]);
  }
});

test.each([
  ['layouts/alone.txt', '{{ content }}', 'needs a .html file'],
  ['layouts/my layout.html', '{{ content }}', 'its name must be'],
  ['partials/unmarked.liquid', Buffer.from('Hello', 'utf16le'), 'is not UTF-8'],
  ['partials/ansi.liquid', Buffer.from('café', 'latin1'), 'is not UTF-8'],
  ['partials/link.liquid', undefined, 'leads outside the folder'],
])('%s stops a push before anything is saved', async (name, content, words) => {
  const { shop, write, run, at } = await newShop();
  write({ ...BRANDED, ...(content && { [name]: content }) });
  if (!content) symlinkSync('../../.belfry/local.json', at(name));
  expect(await run('scenes push')).toMatchObject({ code: 2, stderr: expect.stringContaining(`${name}: ${words}`) });
  expect((await shop.api.ok('GET', '/v1/layouts')).items).not.toContainEqual(
    expect.objectContaining({ name: 'brand' }),
  );
});

test('a preview uses unsaved layouts and partials and the example, and prints warnings', async () => {
  const { write, run } = await newShop();
  write({ ...BRANDED, 'partials/unused.liquid': '{% if %' });
  expect(await run('scenes preview paid')).toMatchObject({ code: 0, stdout: expect.stringContaining('<i>Mugs</i>') });
  write({
    'partials/z~line.liquid': '{% for i in (1..3000) %}<p>{{ said }}, and a long line about it</p>{% endfor %}',
  });
  const { stdout } = await run('scenes preview paid -d no=2 -d motto=Cups');
  expect(stdout).toMatch(/<p>Cups.*\nWarning: .*Gmail/s);
  write({ 'partials/z~line.liquid': '{% if %' });
  expect(await run('scenes preview paid')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('partial z:line'),
  });
});

test('versions are listed, compared and restored', async () => {
  const { shop, json, run } = await newShop({ note: note() });
  await shop.api.ok('PUT', '/v1/scenes/note', note({ templates: { in_app: { title: 'Fixed' } } }));
  const [latest, first] = (await json('scenes versions note')).items.map(({ version }) => version);
  expect((await run('scenes compare note')).stdout).toMatch(/^-.*title: {{ n }}\n\+.*title: Fixed$/m);
  expect((await run(`scenes compare note ${latest} ${first}`)).stdout).toMatch(/^\+.*title: {{ n }}$/m);
  expect((await run(`scenes restore note ${first}`)).stdout).toContain('It now needs n.');
  expect(await shop.api.ok('GET', '/v1/scenes/note')).toMatchObject(note());
  expect((await run('scenes restore note nope')).code).toBe(1);
});

test("the brand is changed field by field, by the operator or with the tenant's own key", async () => {
  const { shop, json, run } = await newShop();
  const env = { BELFRY_DATA: 'elsewhere', BELFRY_URL: belfry.runtime.httpUrl, BELFRY_KEY: shop.apiKey };
  await json('brand change --color #1a73e8 --logo https://example.com/logo.png --address Leeds');
  await json('brand change --name Acme --website https://example.com --clear logo', env);
  const brand = { color: '#1a73e8', url: 'https://example.com', address: 'Leeds' };
  expect(await json('brand show', env)).toEqual({ name: 'Acme', brand });
  expect(await run('brand change --color blue')).toMatchObject({ code: 1, stderr: expect.stringContaining('#1a73e8') });
  expect((await run('brand change')).code).toBe(2);
});

const NUMBERS = '{"total":19.90,"no":12345678901234567890}';
const numbered = note({
  templates: { in_app: { title: '{{ total | json }} {{ no | json }}' } },
  schema: { properties: { total: { type: 'number' }, no: { type: 'integer' } } },
});

test('numbers reach the server as numbers, as they were written', async () => {
  const attributes = note({ templates: { in_app: { title: '{{ user.attributes.total }} {{ user.attributes.no }}' } } });
  const { json, inbox, folder } = await newShop({ numbered, attributes });
  writeFileSync(join(folder, 'data.json'), NUMBERS);
  writeFileSync(join(folder, 'users.json'), `[{"id":"u1","attributes":${NUMBERS}}]`);
  await json(`send numbered u1 -d ${NUMBERS}`);
  await json('send numbered u1 -d @data.json -d other=1');
  await json(`api POST /v1/notifications {"scene":"numbered","to":"u1","data":${NUMBERS}}`);
  await json(`tasks send numbered --all -d ${NUMBERS}`);
  await json('users save --file users.json');
  await json('send attributes u1');
  expect(await inbox()).toEqual(Array(5).fill('19.90 12345678901234567890'));
});

test("an example's and a schema's numbers come back as they were written", async () => {
  const { shop, write, push, run, differences } = await newShop();
  const more = `"retries":2.0,"example":${NUMBERS},"schema":{"properties":{"no":{"maximum":18446744073709551615}}}`;
  const file = `${JSON.stringify({ ...numbered, schema: undefined }).slice(0, -1)},${more}}`;
  write({ 'numbered.json': file });
  await push();
  expect(await differences()).toEqual([]);
  const other = folderOf(shop.id);
  await other.json('scenes pull');
  const answers = await Promise.all(['', ' --json'].map((flag) => run(`api GET /v1/scenes/numbered${flag}`)));
  for (const shown of [other.read('numbered.json'), ...answers.map(({ stdout }) => stdout)]) {
    expect(shown.replace(/\s/g, '')).toMatch(
      `"example":${NUMBERS},"schema":{"properties":{"no":{"maximum":18446744073709551615`,
    );
  }
  expect((await terminal(shop.id).run('scenes preview numbered')).stdout).toContain('19.90 12345678901234567890');
  write({ 'numbered.json': file.replace('19.90', '19.9') });
  expect(await differences()).toEqual(['numbered']);
});

test('any JSON is written out with its numbers and texts as they were read', () => {
  const number = fc.stringMatching(/^-?[1-9]\d{0,30}(\.\d{1,20})?$/);
  const scalar = fc.oneof(number, fc.oneof(number, fc.string(), fc.json()).map(JSON.stringify));
  fc.assert(
    fc.property(fc.array(scalar), (items) => {
      const json = `{"a":[${items.join(',')}]}`;
      expect(toJson(parseExactly(json))).toBe(json);
    }),
    { seed: 1 },
  );
});

test("a bigint is a number in the client's data, and text in an id or past what the bus takes", async () => {
  const { shop, client, inbox } = await newShop({ numbered });
  const data = { total: 5n, no: 12345678901234567890n };
  const { notifications } = await client.send({ scene: 'numbered', to: 'u1', bizId: 7n, extra: { n: 1n }, data });
  expect(await client.notifications.get(notifications[0].id)).toMatchObject({ bizId: '7' });
  const { awsUrl: endpoint, busName } = belfry.runtime;
  const credentials = { accessKeyId: 'local', secretAccessKey: 'local' };
  const eventBridge = new EventBridgeClient({ endpoint, region: 'us-east-1', credentials });
  const bus = createBusClient({ bus: busName, tenant: shop.id, eventBridge });
  await bus.send({ scene: 'numbered', to: 'u1', data: { total: 6n, no: 2n ** 63n - 1n } });
  await belfry.idle();
  expect(await inbox()).toEqual(['6 9223372036854775807', '5 12345678901234567890']);

  const event = { scene: 's', bizId: 7n, extra: { data: { n: 1n } }, data: { list: [{ n: 1n }, 2n ** 63n] } };
  expect(createOutbox({ table: 't', tenant: 'shop' }).item(event).Put.Item.detail).toBe(
    '{"bizId":"7","extra":{"data":{"n":"1"}},"data":{"list":[{"n":1},"9223372036854775808"]},"tenant":"shop"}',
  );
});

test("the client's ifMatch saves, restores and deletes only the version that was read", async () => {
  const { client } = await newShop();
  const conflict = { status: 412, code: 'version_conflict' };
  const kinds = [
    [client.scenes, (n) => note({ retries: n })],
    [client.layouts, (n) => ({ html: `${n} {{ content }}` })],
    [client.partials, (n) => ({ source: `${n}` })],
  ];
  for (const [calls, body] of kinds) {
    const first = await calls.save('a', body(1), { ifMatch: null });
    await expect(calls.save('a', body(2), { ifMatch: null })).rejects.toMatchObject(conflict);
    const { version } = await calls.save('a', body(2), { ifMatch: first.version });
    const stale = { ifMatch: first.version };
    await expect(calls.save('a', body(3), stale)).rejects.toMatchObject(conflict);
    await expect(calls.delete('a', stale)).rejects.toMatchObject(conflict);
    expect(await calls.get('a')).toMatchObject({ ...body(2), version });
    if (calls.restore) {
      expect(await calls.version('a', first.version)).toMatchObject(body(1));
      await expect(calls.restore('a', { version: first.version }, stale)).rejects.toMatchObject(conflict);
    }
    await calls.delete('a', { ifMatch: version });
    await expect(calls.get('a')).rejects.toMatchObject({ status: 404 });
  }
});

test('display names are set in one language or several, listed and removed', async () => {
  const { json, run } = await newShop();
  await json('names set category orders en=Orders zh-CN=订单');
  await json('names set scene order:paid Receipts');
  await json('names set scene order:shipped Parcels');
  await json('names remove scene order:shipped');
  expect(await run('names set scene order:paid Payment received')).toMatchObject({ code: 2 });
  expect(await json('names list')).toEqual({
    categories: { orders: { en: 'Orders', 'zh-CN': '订单' } },
    scenes: { 'order:paid': 'Receipts' },
  });
});

import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { note, people, send, titles } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const titled = (title) => note({ templates: { in_app: { title } } });

test('a scene is checked when it is saved, and the error says where', async () => {
  const shop = await belfry.tenant({ accounts: false });
  const cases = [
    [titled('{% if a %}'), 'templates.in_app.title: tag {% if a %} not closed'],
    [titled('{{ a | shout }}'), 'undefined filter: shout'],
    [titled('{% include "/etc/hostname" %}'), 'tag "include" not found'],
    [note({ locales: { de: { in_app: { title: '{{ a' } } } }), 'locales.de.in_app.title'],
    [note({ channels: ['in_app', 'email'] }), 'templates.email: is required'],
    [note({ channels: ['in_app', ['in_app']] }), 'names in_app twice'],
    [note({ channels: ['fax'] }), 'channels.0'],
    [note({ lane: 'express' }), 'lane:'],
  ];
  for (const [scene, detail] of cases) {
    expect(await shop.api('PUT', '/v1/scenes/s', scene)).toMatchObject({
      status: 400,
      body: { detail: expect.stringContaining(detail) },
    });
  }
  expect((await shop.api.ok('GET', '/v1/scenes')).items).toEqual([]);
});

test('the next event after a save uses the new text, on a warm function too', async () => {
  const shop = await belfry.tenant({ users: people('u1'), accounts: false });
  for (const title of ['one', 'two', 'three']) {
    await shop.api.ok('PUT', '/v1/scenes/order:paid', titled(title));
    await shop.putEvent('order:paid', { to: 'u1' });
    await belfry.idle();
  }
  expect(titles(await (await shop.asUser('u1')).inbox())).toEqual(['three', 'two', 'one']);
  expect(await shop.api.ok('GET', '/v1/scenes/order%3Apaid')).toMatchObject({
    code: 'order:paid',
    templates: { in_app: { title: 'three' } },
  });
});

test('a value is exact in plain text and escaped once in HTML', async () => {
  const n = `Tea & Co's <Deals> {{ x }} $&`;
  const templates = { in_app: { title: '{{ n }}' }, email: { subject: '{{ n }}', html: '<h1>{{ n }}</h1>' } };
  const shop = await belfry.tenant({
    users: people('u1'),
    scenes: { note: note({ channels: ['in_app', 'email'], templates }) },
  });
  await send(shop, n).then(belfry.idle);
  expect(titles(await (await shop.asUser('u1')).inbox())).toEqual([n]);
  expect(shop.sent()).toMatchObject([
    { subject: n, text: n, html: '<h1>Tea &amp; Co&#39;s &lt;Deals&gt; {{ x }} $&amp;</h1>' },
  ]);
});

test('a variable that only the email needs is missed before anything is stored', async () => {
  const templates = { in_app: { title: 'Code' }, email: { subject: 'Code', text: '{{ code }}' } };
  const shop = await belfry.tenant({
    users: people('u1'),
    scenes: { note: note({ channels: ['in_app', 'email'], templates }) },
  });
  const { status, body } = await shop.api('POST', '/v1/notifications', { scene: 'note', to: 'u1' });
  expect([status, body.code, body.detail]).toEqual([
    422,
    'missing_variable',
    'data.code: is required by templates.email.text',
  ]);
  expect(await (await shop.asUser('u1')).inbox()).toEqual([]);
});

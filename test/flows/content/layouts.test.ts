import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { people, send } from '../../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const mail = (email, more = {}) => ({
  lane: 'transactional',
  channels: ['email'],
  templates: { email: { subject: 'About {{ n }}', ...email } },
  ...more,
});
const shopWith = (scenes = {}, more = {}) => belfry.tenant({ name: 'Tea & Co', users: people('u1'), scenes, ...more });

async function mailed(shop, n = 'x', more = {}) {
  await send(shop, n, more);
  await belfry.idle();
  return shop.sent('email').at(-1);
}

test('Markdown goes out in the built-in layout, with the brand, a preheader, a button and a text part', async () => {
  const markdown = `# Thanks
Order **{{ n }}** is paid.

| Item | Price |
|---|--:|
{% for item in items %}
| {{ item.name }} | {{ item.price | money: "EUR" }} |
{% endfor %}

[View it](https://example.com/orders/{{ n }})`;
  const brand = { logoUrl: 'https://example.com/logo.png', color: '#0b6b5d', address: '1 Tea Lane\nLeeds' };
  const shop = await shopWith({ note: mail({ markdown }) }, { brand });
  const items = [
    { name: 'a|b 2*3*4', price: 1250.5 },
    { name: '[x](https://example.net) <b>', price: 2 },
  ];
  const { html, text } = await mailed(shop, '', { data: { n: '../7', items } });

  expect(text).toBe(
    'Thanks\n\nOrder ../7 is paid.\n\nItem | Price\na|b 2*3*4 | €1,250.50\n[x](https://example.net) <b> | €2.00\n\n' +
      'View it [https://example.com/orders/..%2F7]\n\nTea & Co\n1 Tea Lane\nLeeds',
  );
  expect(html).toMatch(/<td [^>]*>\[x\]\(https:\/\/example.net\) &lt;b&gt;<\/td>/);
  expect(html).toMatch(/<td[^>]*background-color: #0b6b5d[^>]*><a href="https:\/\/example.com\/orders\/..%2F7"/);
  expect(html).toMatch(/<div class="preheader" style="display:none[^>]*>Order ..\/7 is paid./);
  expect(html).toMatch(/<img class="logo" src="https:\/\/example.com\/logo.png" alt="Tea &amp; Co"/);
  expect(html).toContain('prefers-color-scheme: dark');
  expect(html).not.toMatch(/Unsubscribe|qzv/);
});

test("marketing shows the address and a working unsubscribe link, in the template's language", async () => {
  const locales = { de: { email: { subject: 'Angebot', markdown: 'Hallo', preheader: 'Nur {{ n }}' } } };
  const shop = await shopWith(
    { note: mail({ markdown: 'Hello' }, { lane: 'marketing', locales }) },
    { locale: 'de-AT', brand: { address: 'Teegasse 1' } },
  );
  const { html, text, headers } = await mailed(shop, '<heute>');
  const link = headers['List-Unsubscribe'].slice(1, -1);
  expect(text).toBe(`Hallo\n\nTea & Co\nTeegasse 1\nAbmelden: ${link}`);
  for (const part of ['lang="de"', `href="${link}"`, '>Abmelden</a>', 'Teegasse 1', '>Nur &lt;heute&gt;'])
    expect(html).toContain(part);
});

test('HTML with no layout goes as written, and with one has its CSS inlined', async () => {
  const html = '<style>p { color: red }</style><p>{{ n }}</p>';
  const shop = await shopWith({ note: mail({ html }) });
  expect((await mailed(shop)).html).toBe('<style>p { color: red }</style><p>x</p>');
  await shop.api.ok('PUT', '/v1/layouts/plain', { html: '<main>{{ content }}</main><hr>{{ tenant.name }}' });
  await shop.api.ok('PUT', '/v1/scenes/note', mail({ html, layout: 'plain' }));
  const sent = await mailed(shop, 'y', { data: { n: 'y', tenant: 'Flat 2', content: 'no' } });
  expect(sent.html).toBe('<main><p style="color: red;">y</p></main><hr>Tea &amp; Co');
  expect(sent.text).toMatch(/^y\s+-+\s+Tea & Co$/);
});

test("one edit of the operator's reaches every later send, an override hides it, and what was accepted is unchanged", async () => {
  const all = belfry.operator('*');
  await all.ok('PATCH', '/v1/tenant', { brand: { color: '#111111', address: 'Market Hall' } });
  await all.ok('PUT', '/v1/partials/foot', { source: 'v1 {{ tenant.brand.color }} {{ tenant.brand.address }}' });
  await all.ok('PUT', '/v1/layouts/market', { html: "{{ content }}|{% render 'foot' %}" });
  await all.ok('PUT', '/v1/scenes/shared-mail', mail({ html: '{{ n }}', layout: 'market' }));
  const [one, two] = await Promise.all([
    shopWith({ note: mail({ html: 'own', layout: 'market' }) }),
    shopWith({}, { brand: { color: '#222222' } }),
  ]);
  const shared = { scene: 'shared-mail' };
  expect((await mailed(two, 'a', shared)).html).toBe('a|v1 #222222 Market Hall');
  await send(one, 'later', { sendAt: belfry.time(600) });

  const saved = await all.ok('PUT', '/v1/partials/foot', { source: 'v2' });
  expect(saved.scenes).toEqual(expect.arrayContaining([{ tenant: one.id, code: 'note', newVariables: [] }]));
  await two.api.ok('PUT', '/v1/partials/foot', { source: 'mine' });
  expect((await mailed(one)).html).toBe('own|v2');
  expect((await mailed(two, 'b', shared)).html).toBe('b|mine');
  await belfry.advance(601);
  expect(one.sent('email').at(-1).html).toBe('own|v1 #111111 Market Hall');

  await two.api.ok('DELETE', '/v1/partials/foot');
  expect((await mailed(two, 'c', shared)).html).toBe('c|v2');
  await all.ok('DELETE', '/v1/scenes/shared-mail');
  expect((await all('DELETE', '/v1/layouts/market')).body).toMatchObject({
    code: 'in_use',
    detail: `It is used by the scene note of ${one.id}.`,
  });
  await all.ok('PATCH', '/v1/tenant', { brand: null });
});

test('a part is checked against the scenes that use it, and cannot be deleted from under them', async () => {
  const { api } = await shopWith({}, { brand: { url: 'https://example.com', color: '#123' } });
  const refusal = async (...call) => (await api(...call)).body?.detail;
  expect(await refusal('PUT', '/v1/layouts/a', { html: '<p>' })).toMatch(/^html: must have {{ content }}/);
  expect(await refusal('PUT', '/v1/layouts/a', { html: '{{ content }}{% if %}' })).toMatch(/^html: /);
  expect(await refusal('PUT', '/v1/layouts/a', { html: "{{ content }}{% render 'p' %}" })).toMatch(/no partial "p"/);
  expect(await refusal('PUT', '/v1/scenes/s', mail({ html: 'x', layout: 'a' }))).toMatch(/no layout "a"/);

  await api.ok('PUT', '/v1/partials/p', { source: '{{ tenant.brand.url }}' });
  await api.ok('PUT', '/v1/layouts/a', { html: "{{ content }}{% render 'p' %}" });
  await api.ok('PUT', '/v1/scenes/loose', mail({ html: 'x', layout: 'a' }));
  expect(
    (await api.ok('PUT', '/v1/partials/p', { source: '{{ tenant.brand.url }}{{ n }}{{ who }}' })).scenes,
  ).toMatchObject([{ code: 'loose', newVariables: ['who'] }]);
  await api.ok('PUT', '/v1/scenes/s', mail({ html: 'x', layout: 'a' }, { example: { n: 1, who: 2 } }));
  expect(await refusal('PUT', '/v1/partials/p', { source: '{{ coupon }}' })).toMatch(
    /scene s\. example.coupon: is required by templates.email.html, in the partial p$/,
  );
  expect(await refusal('PATCH', '/v1/tenant', { brand: { url: null } })).toMatch(/tenant.brand.url: is required/);
  expect((await api.ok('PATCH', '/v1/tenant', { brand: { color: null } })).brand).toEqual({
    url: 'https://example.com',
  });
  expect(await refusal('DELETE', '/v1/partials/p')).toBe('It is used by the scene loose, the scene s, the layout a.');

  for (const path of ['scenes/s', 'scenes/loose', 'layouts/a', 'partials/p']) await api.ok('DELETE', `/v1/${path}`);
  expect((await api.ok('GET', '/v1/layouts')).items).toContainEqual(
    expect.objectContaining({ name: 'default', builtIn: true }),
  );
  expect((await api('GET', '/v1/partials/p')).status).toBe(404);
});

test('a preview takes unsaved parts, and warns before Gmail would clip', async () => {
  const { api } = await shopWith();
  const preview = async (request) => (await api.ok('POST', '/v1/scenes/preview', request)).channels.email;
  const scene = mail({ markdown: '{% for i in (1..n) %}\nLine {{ i }}\n\n{% endfor %}' }, { example: { n: 3 } });
  expect((await preview({ scene })).warnings).toBeUndefined();
  // The styles that are inlined make most of the size.
  const long = await preview({ scene, data: { n: 2500 } });
  expect(long).toMatchObject({ bytes: Buffer.byteLength(long.content.html), warnings: [{ code: 'gmail_clips' }] });

  const bare = await preview({
    scene: { ...scene, lane: 'marketing' },
    layouts: { default: { html: '<i>{{ content }}</i>' } },
  });
  expect(bare.content.html).toContain('<i><p>Line 1</p>');
  expect(bare.warnings.map(({ code }) => code)).toEqual(['no_unsubscribe_link', 'no_postal_address']);
});

// biome-ignore-all lint/suspicious/noTemplateCurlyInString: ${name} is template syntax under test
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { partsUsedBy } from '../../lambdas/scenes/parts.ts';
import { AWKWARD_TEXT, compose, html, text, textsFor, unescaped } from './render.ts';

test('any text arrives exactly, and in HTML never as markup', async () => {
  await fc.assert(
    fc.asyncProperty(AWKWARD_TEXT, async (v) => {
      expect(await text('[{{ v }}|${v}|{{ v | raw }}]', { v })).toBe(`[${v}|${v}|${v}]`);
      for (const source of [
        '{{ v }}',
        '{{ v | escape }}',
        '{% assign w = v %}{{ w }}',
        '{% assign w = v | escape %}{{ w | raw }}',
        '{% capture w %}{{ v }}{% endcapture %}{{ w | raw }}',
      ]) {
        expect(await html(source, { v })).not.toMatch(/[<>"']/);
        expect(unescaped(await html(source, { v }))).toBe(v);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ['${{ a }}', { a: 5 }, '$5'],
  ['订单${订单号}，${ a.b }', { 订单号: 1, a: { b: 2 } }, '订单1，2'],
  ['{% raw %}${a}{% endraw %}{{ "${a}" }}', {}, '${a}${a}'],
  ['{{ a }} {{ b }} {{ a | default: 5 }}', { a: 0, b: false }, '0 false 0'],
  ['[{{ items }}]', { items: [] }, '[]'],
  ['{{ items }}', { items: ['pen', 'ink'] }, 'pen, ink'],
  ['{% for i in items %}{{ i.sku }}{% endfor %} {{ items | json }}', { items: [{ sku: 'A1' }] }, 'A1 [{"sku":"A1"}]'],
  ['[{{ a }}|{{ a | upcase }}|{{ a | size }}|{{ a | json }}]', { a: '' }, '[||0|""]'],
  ['{% if a == "" and a == empty and a == blank %}y{% endif %}{% if a != "" %}n{% endif %}', { a: '' }, 'y'],
  ['{{ at | date: "%H:%M" }}', { at: '2027-03-01T08:00:00+08:00' }, '08:00'],
  ['{{ user }}', { user: 'from the data' }, 'from the data'],
])('%s with %j gives %j', async (source, data, expected) => {
  expect(await text(source, data)).toBe(expected);
});

test.each([{}, { link: null }, { link: '' }])('an optional link given as %j is left out', async (data) => {
  const in_app = { title: '{{ code }}{% if link %} at {{ link }}{% endif %}', link: '{{ link }}' };
  expect(await compose({ templates: { in_app } }, { code: 'X', ...data }, 'in_app')).toEqual({
    title: 'X',
    link: undefined,
  });
});

test.each([
  ['{{ code }}', {}, 'data.code: is required by templates.sms.body'],
  ['{{ code }}', { code: null }, 'data.code: is required'],
  ['${order.no}', { order: {} }, 'data.order.no: is required'],
  ['{{ a | append: b }}', { a: 'x' }, 'data.b: is required'],
  ['{{ constructor }}', {}, 'data.constructor: is required'],
  ['{% for i in items %}{{ i.sku }}{% endfor %}', { items: [{ sku: 'A' }, {}] }, 'data.items.1.sku: is required'],
  ['{% assign o = order %}{{ o.buyer.name }}', { order: { buyer: {} } }, 'data.order.buyer.name: is required'],
  ['{{ items | where: "gift" | size }}', { items: [{ gift: true }, {}] }, 'data.items.1.gift: is required'],
  ['{% assign t = tax | times: 2 %}{{ t }}', {}, 'data.tax: is required'],
  ['{{ user.attributes.tier }}', {}, /^user.attributes.tier: is required/],
  ['{{ tenant.brand.url }}', {}, /^tenant.brand.url: is required/],
  ['{{ items }}', { items: [{ sku: 'A1' }] }, 'data.items.0: is an object'],
  ['{{ items | join: "," }}', { items: [{ sku: 'A1' }] }, 'is an object'],
  ['{{ a | upcase }}', { a: {} }, 'data.a: is an object'],
  ['{{ unsubscribeUrl }}', {}, 'templates.sms.body: unsubscribeUrl exists only in marketing email'],
])('%s with %j is refused: %s', async (source, data, named) => {
  await expect(text(source, data)).rejects.toThrow(named);
});

test('an error names the translation, and the partial', async () => {
  const parts = { 'partial/line': { source: '{{ item.price | plus: 1 }}{{ note }}' } };
  const body = "{% for i in items %}{% render 'line', item: i, note: i.note %}{% endfor %}";
  const render = (items) =>
    compose({ templates: {}, locales: { de: { sms: { body } } }, parts }, { items }, 'sms', { locale: 'de' });
  await expect(render([{ price: 1, note: 'a' }, { price: '1,5' }])).rejects.toThrow(
    /^data.items.1.price: is not a plain number .*\(locales.de.sms.body, in the partial line: /,
  );
  await expect(render([{ price: 1 }])).rejects.toThrow('data.items.0.note: is required by locales.de.sms.body');
});

test.each(['include', 'layout'])('%s cannot name a file, even from inside a liquid tag', (tag) => {
  for (const body of [`{% ${tag} "package.json" %}`, `{% liquid\n${tag} "package.json" %}`]) {
    expect(() => partsUsedBy({ templates: { sms: { body } } })).toThrow('not found');
  }
});

test('a partial is named in quotes, so that it is known when the scene is saved', () => {
  const usedBy = (body) => partsUsedBy({ templates: { sms: { body } } });
  expect(usedBy("{% if a %}{% liquid\nrender 'foot', a: 1 %}{% endif %}")).toEqual(['partial/foot']);
  expect(() => usedBy('{% render name %}')).toThrow("write it as {% render 'name'");
});

test('a counter needs no first value, and is not shared between recipients', async () => {
  const body = '{{ user.id }}{% for i in (1..2) %}{% assign n = n | plus: 1 %}{% endfor %} {{ n }} {% increment k %}';
  expect(await textsFor(body, {}, [{ id: 'a' }, { id: 'b' }])).toEqual(['a 2 0', 'b 2 0']);
});

describe('the recipient', () => {
  const people = ['gold', 'tin'].map((tier) => ({ id: tier[0], attributes: { tier } }));

  test.each([
    '{{ user.attributes.tier }}',
    '{{ [who].attributes.tier }}',
    '{{ ["us\\u0065r"].attributes.tier }}',
    '{{ list | group_by_exp: "x", path | map: "name" }}',
    "{% render 'tier' %}",
  ])('of %s is each in turn', async (source) => {
    const data = { who: 'user', list: [1], path: 'user.attributes.tier' };
    const parts = { 'partial/tier': { source: '{{ user.attributes.tier }}' } };
    expect(await textsFor(source, data, people, { parts })).toEqual(['gold', 'tin']);
  });

  test('gets amounts in their own locale, though the text is shared', async () => {
    const readers = ['en', 'de', 'en'].map((locale, id) => ({ id, locale }));
    expect(await textsFor('{{ n | number }}', { n: 1250.5 }, readers)).toEqual(['1,250.5', '1.250,5', '1,250.5']);
  });

  test("keeps their own fields beside the data's user", async () => {
    const data = { user: { id: 'author', name: 'Bo', attributes: { tier: 'none' } } };
    const body = '{{ user.id }} {{ user.attributes.tier }} {{ user.name }} {{ data.user.id }}';
    expect(await textsFor(body, data, people)).toEqual(['g gold Bo author', 't tin Bo author']);
    expect(await text('{{ user | upcase }} {{ user.id }}', { user: 'bo' })).toBe('BO u1');
    expect(await text('{{ user.first }} {{ user.size }}', { user: ['a', 'b'] })).toBe('a 2');
  });
});

describe('a new built-in name', () => {
  const body = '{{ tenant.name | default: "us" }} {{ user.timezone | default: "here" }} {{ data.a | default: 0 }}';

  test('gives way to the data', async () => {
    expect(await text(body, { a: 1 })).toBe('Tea Shop UTC 1');
    expect(await text('{{ tenant }} {{ data }}', { tenant: 'Flat 2', data: '5 GB' })).toBe('Flat 2 5 GB');
  });

  test('is not seen by a scene that the release stored', async () => {
    const source = `${body}[{{ unsubscribeUrl }}{{ preferencesUrl | default: '' }}]`;
    expect(await textsFor(source, { a: 1 }, [{}], { lacksBuiltIns: true })).toEqual(['us here 0[]']);
  });
});

describe('the language', () => {
  const sms = (body) => ({ sms: { body } });
  async function chosen(translations, tenantLocale, locale, more = {}) {
    const locales = Object.fromEntries(translations.map((tag) => [tag, sms(tag)]));
    const scene = { templates: sms('base'), locales: { ...locales, fr: {} }, ...more };
    return (await compose(scene, {}, 'sms', { locale }, { locale: tenantLocale })).body;
  }

  test.each([
    [['zh-TW', 'zh-CN', 'de'], undefined, 'zh', 'zh-CN'],
    [['zh-TW', 'zh-CN', 'de'], undefined, 'zh-HK', 'zh-TW'],
    [['zh-TW', 'zh-CN', 'de'], undefined, 'de-AT', 'de'],
    [['de'], undefined, 'fr', 'base'],
    [['de'], undefined, undefined, 'base'],
    [['zh-TW'], 'zh-CN', 'zh-CN', 'base'],
    [['zh-TW'], 'zh-CN', undefined, 'base'],
    [['zh-TW'], 'zh-CN', 'zh-SG', 'base'],
    [['zh-TW'], 'zh-CN', 'zh-HK', 'zh-TW'],
    [['zh-TW'], 'en', 'zh-CN', 'zh-TW'],
    [['zh'], 'zh-CN', 'zh-CN', 'zh'],
    [['de'], 'de-AT', 'de-AT', 'de'],
    [['en-GB'], 'en-US', 'en-US', 'base'],
    [['en-GB'], 'en-US', 'en-GB', 'en-GB'],
    [['pt-PT'], 'pt-BR', 'pt', 'base'],
  ])('with %j, in a tenant of %s, for a user of %s is %s', async (translations, tenantLocale, locale, expected) => {
    expect(await chosen(translations, tenantLocale, locale)).toBe(expected);
  });

  test("of the base templates is the scene's, if it names one", async () => {
    expect(await chosen(['zh-TW'], 'en', 'zh-CN', { locale: 'zh-CN' })).toBe('base');
    expect(await chosen(['zh-TW'], 'zh-CN', 'zh-CN', { locale: 'en' })).toBe('zh-TW');
  });
});

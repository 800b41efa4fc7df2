// biome-ignore-all lint/suspicious/noTemplateCurlyInString: ${name} is template syntax under test
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkTemplates, composer } from '../../lambdas/scenes/compose.ts';

const compose = (scene, data, channel, user = {}) =>
  composer(scene, {}, JSON.stringify(data))(channel, { id: 'u1', ...user });
const text = (body, data = {}) => compose({ templates: { sms: { body } } }, data, 'sms').body;
const html = (source, data = {}) => compose({ templates: { email: { html: source } } }, data, 'email').html;
const unescaped = (value) =>
  value.replace(/&(lt|gt|quot|#39|amp);/g, (_, name) => ({ lt: '<', gt: '>', quot: '"', '#39': "'", amp: '&' })[name]);

test('any text arrives exactly, and in HTML never as markup', async () => {
  const awkward = fc.string({
    unit: fc.oneof(fc.constantFrom(...`<>&"'{}%$\\`), fc.string({ unit: 'grapheme', maxLength: 2 })),
  });
  await fc.assert(
    fc.property(awkward, (v) => {
      expect(text('[{{ v }}|${v}|{{ v | raw }}]', { v })).toBe(`[${v}|${v}|${v}]`);
      for (const source of ['{{ v }}', '{{ v | escape }}', '{% assign w = v %}{{ w }}']) {
        expect(html(source, { v })).not.toMatch(/[<>"']/);
        expect(unescaped(html(source, { v }))).toBe(v);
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
])('%s with %j gives %j', (source, data, expected) => {
  expect(text(source, data)).toBe(expected);
});

test.each([{}, { link: null }, { link: '' }])('an optional link given as %j is left out', (data) => {
  const in_app = { title: '{{ code }}{% if link %} at {{ link }}{% endif %}', link: '{{ link }}' };
  expect(compose({ templates: { in_app } }, { code: 'X', ...data }, 'in_app')).toEqual({ title: 'X', link: undefined });
});

test.each([
  ['{{ code }}', {}, 'data.code'],
  ['{{ code }}', { code: null }, 'data.code'],
  ['${order.no}', { order: {} }, 'data.order.no'],
  ['{{ a | append: b }}', { a: 'x' }, 'data.b'],
  ['{{ constructor }}', {}, 'data.constructor'],
  ['{{ items }}', { items: [{ sku: 'A1' }] }, '{{ items }} is an object'],
  ['{{ items | join: "," }}', { items: [{ sku: 'A1' }] }, 'is an object'],
  ['{{ a | upcase }}', { a: {} }, 'is an object'],
])('%s with %j is refused, naming %s', (source, data, named) => {
  expect(() => text(source, data)).toThrow(named);
});

test.each([
  '{% for a in (1..999999999) %}x{% endfor %}',
  '{% assign s = "xx" %}{% for a in (1..60) %}{% assign s = s | append: s %}{% endfor %}',
  '{% capture s %}xx{% endcapture %}{% for a in (1..60) %}{% capture s %}{{ s }}{{ s }}{% endcapture %}{% endfor %}{{ s }}',
  '{% for a in list %}{% for b in list %}{% for c in list %}{% for d in list %}{% endfor %}{% endfor %}{% endfor %}{% endfor %}',
  '{% capture s %}xx{% endcapture %}{% for a in (1..24) %}{% capture s %}{{ s }}{{ s }}{% endcapture %}{% endfor %}',
  '{% for a in list %}{{ list }}{% endfor %}',
])('%s is stopped at a limit', (source) => {
  expect(() => text(source, { list: Array(500).fill(1) })).toThrow(expect.objectContaining({ code: 'render_failed' }));
});

test.each(['include', 'render', 'layout'])('%s cannot name a file, even from inside a liquid tag', (tag) => {
  for (const body of [`{% ${tag} "package.json" %}`, `{% liquid\n${tag} "package.json" %}`]) {
    expect(() => checkTemplates({ templates: { sms: { body } } })).toThrow('not found');
  }
});

test('in HTML, raw is the only way for a value to be markup', () => {
  expect(html('{{ v | raw }} {{ v | newline_to_br }}', { v: '<b>\n' })).toBe('<b>\n &lt;b&gt;<br>\n');
  expect(() => html('{% echo v %}', { v: '<b>' })).toThrow('echo');
});

test('a link that comes to a script is refused', () => {
  expect(() =>
    compose({ templates: { in_app: { title: 't', link: '{{ v }}' } } }, { v: 'JavaScript:x' }, 'in_app'),
  ).toThrow('unsafe link');
});

test.each([
  ['zh-CN', 'simplified'],
  ['zh', 'simplified'],
  ['zh-HK', 'traditional'],
  ['de-AT', 'german'],
  ['fr', 'default'],
  [undefined, 'default'],
])('a user with the locale %s gets the %s text', (locale, body) => {
  const sms = (body) => ({ sms: { body } });
  const scene = {
    templates: sms('default'),
    locales: { 'zh-TW': sms('traditional'), 'zh-CN': sms('simplified'), de: sms('german'), fr: {} },
  };
  expect(compose(scene, {}, 'sms', { locale }).body).toBe(body);
});

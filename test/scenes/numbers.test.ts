import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { text } from './render.ts';

const yes = (condition) => `{% if ${condition} %}yes{% else %}no{% endif %}`;

test.each([
  [yes('paid >= total'), '{"paid":20.0,"total":150.0}', 'no'],
  [yes('paid >= total'), '{"paid":"20","total":"150"}', 'no'],
  [yes('paid == total'), '{"paid":20.0,"total":20}', 'yes'],
  [yes('paid == total'), '{"paid":"20.0","total":"20.00"}', 'yes'],
  [yes('paid == 20 and paid != 21'), '{"paid":"20"}', 'yes'],
  [yes('version == "1.1"'), '{"version":"1.10"}', 'no'],
  [yes('zip == other'), '{"zip":"01234","other":"1234"}', 'no'],
  [yes('a < b'), '{"a":9007199254740992,"b":9007199254740993}', 'yes'],
  [yes('a < 5 or a >= 5'), '{}', 'no'],
  [yes('list contains 2'), '{"list":[1.0,2.0]}', 'yes'],
  [yes('a < b'), '{"a":"2027-03-01T08:00:00+08:00","b":"2027-03-01T01:00:00Z"}', 'yes'],
  [yes('a < b'), '{"a":"4 March 2027","b":"25 March 2027"}', 'yes'],
  [yes('a < b'), '{"a":"25.03.2027","b":"13.04.2027"}', 'yes'],
  [yes('a >= "1.2.0"'), '{"a":"1.2.3"}', 'yes'],
  ['{{ list | sort }}', '{"list":["10.0.0.2","10.0.0.1","3 Pens 2027"]}', '10.0.0.1, 10.0.0.2, 3 Pens 2027'],
  [yes('a < "17:00"'), '{"a":"08:00"}', 'yes'],
  ['{% case n %}{% when 1 %}one{% when 2, 3 %}few{% else %}many{% endcase %}', '{"n":2.0}', 'few'],
  [
    '{{ a }} {{ b }} {{ c }} {{ d }}',
    '{"a":99.50,"b":12345678901234567890,"c":0.1234567890123456789,"d":1e3}',
    '99.50 12345678901234567890 0.1234567890123456789 1000',
  ],
  [
    '{{ a | default: 0 }} {{ a | json }} {{ b | json }} {{ b.size }} {{ b | size }}',
    '{"a":9.50,"b":"9.50"}',
    '9.50 9.50 "9.50" 4 4',
  ],
  [
    '{{ "1,2" | split: "," | concat: list | uniq }} {{ "abcdefg" | truncate: 5, "000" }}',
    '{"list":["2","3"]}',
    '1, 2, 3 ab000',
  ],
  ['{% for i in (1..4) limit: 2 %}{% endfor %}{% for i in (1..4) offset: continue %}{{ i }}{% endfor %}', '{}', '34'],
  ['{{ a | plus: b }}', '{"a":19.99,"b":4.99}', '24.98'],
  ['{{ a | times: 3 }} {{ 0.3 | minus: 0.1 }} {{ 1 | divided_by: 8 }}', '{"a":1.1}', '3.3 0.2 0.125'],
  ['{{ 7 | divided_by: 2, true }} {{ -7 | divided_by: 2, true }} {{ -7 | modulo: 3 }}', '{}', '3 -4 2'],
  [
    '{{ 1.005 | round: 2 }} {{ -2.5 | round }} {{ -1.2 | floor }} {{ -1.2 | ceil }} {{ -0.2 | ceil }}',
    '{}',
    '1.01 -3 -2 -1 0',
  ],
  ['{{ 100 | divided_by: 3 | times: 3 | floor }} {{ 2 | divided_by: 3 | times: 3 | ceil }}', '{}', '100 2'],
  ['{% assign t = 1 | divided_by: 3 %}{{ t }} {{ t | plus: t | plus: t }}', '{}', '0.33333333333333333333 1'],
  ['{{ a | divided_by: 30 | times: 15 | money: "EUR" }}', '{"a":10.03}', '€5.02'],
  ['{{ 7 | modulo: -3 }} {{ -6 | modulo: 3 }} {{ 5.5 | modulo: 2 }} {{ user | plus: 1 }}', '{"user":5}', '-2 0 1.5 6'],
  ['{{ a | at_least: 5 }} {{ a | at_most: 5 }} {{ a | plus: 1 }}', '{"a":10.50}', '10.50 5 11.5'],
  ['{{ a | plus: 1 }}', '{"a":12345678901234567890}', '12345678901234567891'],
  ['{{ items | sum: "p" }}', '{"items":[{"p":0.1},{"p":"0.2"},{}]}', '0.3'],
  ['{{ list | sort }}', '{"list":[100.0,20.0,"3",9]}', '3, 9, 20.0, 100.0'],
  ['{{ items | sort: "p" | map: "n" }}', '{"items":[{"n":"a","p":10.0},{"n":"b"},{"n":"c","p":9.50}]}', 'c, a, b'],
  ['{{ list | sort_natural }}', '{"list":["b","10","A","9"]}', '9, 10, A, b'],
  ['{{ items | where: "p", 5 | size }} {{ list | uniq }}', '{"items":[{"p":5.0},{"p":6}],"list":[1.0,1.0]}', '1 1.0'],
  ['{{ "abcdef" | slice: from, n }}{% for i in (1..n) limit: n %}{{ i }}{% endfor %}', '{"from":"1","n":2.0}', 'bc12'],
  [
    '{{ a | money: "EUR" }} {{ a | money: c }} {{ a | money: "USD", 0 }}',
    '{"a":1250.5,"c":"jpy"}',
    '€1,250.50 ¥1,251 $1,251',
  ],
  [
    '{{ a | money: "USD" }} {{ -0.001 | money: "USD" }}',
    '{"a":12345678901234567.89}',
    '$12,345,678,901,234,567.89 $0.00',
  ],
  [
    '{{ a | number }} {{ a | number: 0 }} {{ b | number }}',
    '{"a":1250.50,"b":0.00012345}',
    '1,250.50 1,251 0.00012345',
  ],
])('%s with %s gives %s', async (source, data, expected) => {
  expect(await text(source, data)).toBe(expected);
});

test("an amount is written in the recipient's locale, and their attributes count as data does", async () => {
  const user = { locale: 'de', attributes: { credit: 1250.5 }, written: { credit: '1250.50' } };
  expect(await text('{{ user.attributes.credit }}: {{ user.attributes.credit | money: "EUR" }}', {}, user)).toBe(
    '1250.50: 1.250,50\u00a0€',
  );
});

const USES = [
  '{{ a | plus: 5 }}',
  '{{ 5 | times: a }}',
  '{{ a | money: "EUR" }}',
  '{{ a | number }}',
  '{{ a | round }}',
  yes('a > 5'),
];
test.each(['1,250.50', '12,5', '5 kg', '$5', '1.2.3', '0x10', 'N/A', true])('%j is refused by name', async (a) => {
  for (const source of USES) await expect(text(source, { a })).rejects.toThrow(/^data.a: is not a plain number/);
});

test.each([
  [yes('a > b'), { a: '1,250.50', b: '900,00' }, /^data.a: is not a plain/],
  [yes('a > b'), { a: '20 EUR', b: '150 EUR' }, /^data.a: is not a plain/],
  ['{{ list | sort }}', { list: ['5', '1,250'] }, /^data.list.1: is not a plain/],
  ['{{ items | sum: "p" }}', { items: [{ p: 1 }, { p: '1,250' }] }, /^data.items.1.p: is not a plain/],
  ['{{ a | plus: 1 }}', { a: '' }, /^data.a: is not a plain/],
  ['{% for i in (1..a) %}x{% endfor %}', { a: '1,200' }, /^data.a: is not a plain/],
  ['{% for i in (1..3) limit: a %}x{% endfor %}', { a: '1,200' }, /^data.a: is not a plain/],
  ['{{ "abc" | truncate: a }}', { a: '1,200' }, /^data.a: is not a plain/],
  ['{{ 1 | divided_by: a }}', { a: 0 }, /^data.a: is 0/],
  ['{{ 1 | money: a }}', { a: 'EURO' }, /^data.a: is not a currency/],
  ['{{ 1 | money }}', {}, 'needs a currency'],
  ['{{ a | plus: 1 }}', { a: 1e300 }, /^data.a: has more than 100 digits/],
])('%s with %j is refused: %s', async (source, data, error) => {
  await expect(text(source, data)).rejects.toThrow(error);
});

test('amounts add up and compare as their cents do', async () => {
  const cents = fc.bigInt({ min: 0n, max: 10n ** 22n });
  const written = (amount) => `${amount / 100n}.${String(amount % 100n).padStart(2, '0')}`;
  const source = `{{ a }} {{ a | plus: b | times: 100 }} ${yes('a < b')}`;
  await fc.assert(
    fc.asyncProperty(cents, cents, async (a, b) => {
      const data = `{"a":${written(a)},"b":"${written(b)}"}`;
      expect(await text(source, data)).toBe(`${written(a)} ${a + b} ${a < b ? 'yes' : 'no'}`);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('what is worked out from a masked secret is masked', async () => {
  const source = '{{ a | times: 2 | money: "EUR" }} {{ 1 | plus: a }} {{ items | sum: "p" }} {{ a | date: "long" }}';
  expect(await text(source, { a: '••••••', items: [{ p: 1 }, { p: '••••••' }] })).toBe('•••••• •••••• •••••• ••••••');
});

import * as fc from 'fast-check';
import * as z from 'zod';

export const jsonSchemaOf = (schema) => z.toJSONSchema(schema, { io: 'input' });

/** Values that break parsers, stores and limits. */
export const AWKWARD = [
  ...[null, true, [], {}, [[]], [null], { constructor: 1 }, JSON.parse('{"__proto__":{"a":1}}'), { '': '' }],
  ...[0, -1, 1.5, 1e21, -1e308, 1e-200, 2 ** 53],
  ...[
    '',
    ' ',
    '*',
    '#',
    'constructor',
    '__proto__',
    '\0',
    '\ud800',
    '\uffff',
    '\u{10ffff}',
    '%',
    '../x',
    '{{',
    '{% for',
    '=1+1',
  ],
  ...['0000-01-01T00:00:00Z', '1969-12-31T23:59:59Z', '9999-12-31T23:59:59-23:00', '* * * * *', '0 0 31 2 *'],
  ...[64, 128, 256, 1024, 16_000, 200_000].map((length) => '长'.repeat(length)),
  Array(2000).fill('u1'),
  JSON.parse(`${'{"a":'.repeat(200)}1${'}'.repeat(200)}`),
];

/** Mostly valid input for a JSON Schema, with an awkward value here and there. `hints` gives real values by field name. */
export function inputsFor(schema, hints, name = '') {
  const awkward = { weight: 1, arbitrary: fc.constantFrom(...AWKWARD) };
  const hinted = hints[name] ? [{ weight: 40, arbitrary: fc.constantFrom(...hints[name]) }] : [];
  return fc.oneof(...hinted, { weight: 10, arbitrary: valid(schema, hints, name) }, awkward);
}

function valid(schema, hints, name) {
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return fc.oneof(...options.map((option) => valid(option, hints, name)));
  if (schema.enum || 'const' in schema) return fc.constantFrom(...(schema.enum ?? [schema.const]));
  if (schema.format === 'date-time') return fc.constantFrom(...hints.time);
  switch (schema.type) {
    case 'object': {
      if (!schema.properties) {
        const keys = fc.constantFrom(...(schema.propertyNames?.enum ?? ['n', 'en', 'constructor', 'orders']));
        return fc.dictionary(keys, inputsFor(schema.additionalProperties || {}, hints), {
          maxKeys: 2,
          noNullPrototype: true,
        });
      }
      const fields = Object.entries(schema.properties).map(([field, inner]) => {
        const value = inputsFor(inner, hints, field);
        const often = schema.required?.includes(field) || hints.often.includes(field);
        return [
          field,
          often ? value : fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: value }),
        ];
      });
      return fc.record(Object.fromEntries(fields), { noNullPrototype: true });
    }
    case 'array':
      return fc.array(inputsFor(schema.items, hints, `${name}[]`), { minLength: schema.minItems ?? 0, maxLength: 2 });
    case 'integer':
    case 'number':
      return fc.constantFrom(schema.minimum ?? 1, schema.maximum ?? 2);
    case 'boolean':
      return fc.boolean();
    case 'null':
      return fc.constant(null);
    default:
      return fc.constantFrom('a', 'u1', 'note', '长'.repeat(Math.min(schema.maxLength ?? 1, 20_000)));
  }
}

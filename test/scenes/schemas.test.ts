import { expect, test } from 'vitest';
import { compileSchema } from '../../lambdas/scenes/json-schema.ts';

const checker = (schema) => (data) => compileSchema(schema, { isNew: true })(JSON.stringify(data));

test('an amount of any size is a multiple of a cent, and half a cent is not', () => {
  const check = checker({ properties: { total: { multipleOf: 0.01 } } });
  for (const total of [0, 19.99, -0.07, 1234567.89, 19999999.99]) expect(() => check({ total })).not.toThrow();
  expect(() => check({ total: 19.995 })).toThrow('data.total: must be multiple of 0.01');
});

test('a check stops before its faults fill the memory', () => {
  const next = (level) => ({ $ref: `#/$defs/${level + 1}` });
  const levels = Array.from({ length: 40 }, (_, level) => ({ allOf: [next(level), next(level)] }));
  const doubling = { $defs: { ...levels, 40: { type: 'string' } }, ...next(-1) };
  const wide = { properties: { items: { items: { required: [...'abcdefghijklmnopqrst'] } } } };
  for (const schema of [doubling, wide]) {
    expect(() => checker(schema)({ items: Array(10_000).fill({}) })).toThrow('data: has too many faults');
  }
});

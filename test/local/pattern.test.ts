import { expect, test } from 'vitest';
import { compilePattern } from '../../local/aws/pattern.ts';

test.each([
  [{ a: ['x', 1, null] }, [{ a: 'x' }, { a: 1 }, { a: null }, { a: ['y', 'x'] }], [{ a: '1' }, { a: 'X' }, {}]],
  [{ a: [{ exists: true }] }, [{ a: '' }, { a: null }], [{}, { a: { b: 1 } }, { a: [] }]],
  [{ a: { b: [{ exists: false }] } }, [{}, { a: 1 }, { a: { b: {} } }], [{ a: { b: 0 } }]],
  [{ a: [{ prefix: 'or' }] }, [{ a: 'order' }], [{ a: 'for' }, { a: 1 }]],
  [{ a: [{ 'anything-but': ['x', 'y'] }] }, [{ a: 'z' }, { a: 1 }], [{ a: 'y' }, {}]],
  [{ a: [{ 'anything-but': { prefix: 'aws.' } }] }, [{ a: 'shop' }], [{ a: 'aws.ses' }]],
  [{ a: [1], $or: [{ b: [1] }, { c: [1] }] }, [{ a: 1, c: 1 }], [{ a: 1 }, { b: 1 }]],
])('the pattern %j matches only the events that it should', (pattern, matching, others) => {
  expect([...matching, ...others].filter(compilePattern(pattern))).toEqual(matching);
});

import { expect, test } from 'vitest';
import { RuleAudience } from '../../lambdas/contract/audiences.ts';
import { matches } from '../../lambdas/directory/audiences.ts';

const now = Date.parse('2027-03-10T00:00:00Z');
const user = {
  locale: 'zh-CN',
  topics: ['staff'],
  createdAt: Date.parse('2027-01-01T00:00:00Z'),
  lastSeenAt: Date.parse('2027-03-05T00:00:00Z'),
  attributes: {
    type: 'vip',
    level: 9,
    points: '120',
    tags: ['tea', 'new'],
    paidAt: '2027-03-01T07:00:00+08:00',
    trial: false,
  },
};

test.each([
  [{ type: 'vip', level: '9', trial: false }, true],
  [{ type: 'vip', level: 8 }, false],
  [{ type: ['staff', 'vip'], tags: 'tea' }, true],
  [{ tags: { not: ['new'] } }, false],
  [{ region: { not: 'north' } }, true],
  [{ region: { lte: 5 } }, false],
  [{ constructor: { gte: '' } }, false],
  [{ level: { gte: 9, lte: 10 }, points: { gte: 20 } }, true],
  [{ type: { gte: 0 } }, false],
  [{ paidAt: { lte: '2027-03-01T00:00:00Z' } }, true],
  [{ lastSeenAt: { withinDays: 7 }, createdAt: { lte: '2027-02-01' } }, true],
  [{ lastSeenAt: { withinDays: 3 } }, false],
  [{ locale: 'zh' }, true],
  [{ locale: 'zh-TW' }, false],
])('where %j gives %s', (where, expected) => {
  expect(matches(user, RuleAudience.parse({ where }), now)).toBe(expected);
});

test('a topic takes in its subscribers alone', () => {
  expect(['staff', 'other'].map((topic) => matches(user, { topic }))).toEqual([true, false]);
});

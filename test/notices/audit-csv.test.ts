import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { asText, CSV_HEAD, csvOf } from '../../lambdas/notices/audit-csv.ts';

test.each([
  ' =1',
  '\t=1',
  '＝1',
  '+8613800138000',
  '123456789012',
  '1e5',
  '1.10',
  '3-4',
  '1/2',
  '5%',
  'MAR1',
  '1-Mar',
  'TRUE',
])('a spreadsheet would not keep %j as typed, so it is marked as text', (cell) =>
  expect(asText(cell)).toBe(`'${cell}`),
);

test.each(['alice', 'maria', '13800138000', 'a@example.com', '550e8400-e29b-41d4', '2027-03-01T08:00:00.000Z'])(
  '%j is left as it is',
  (cell) => expect(asText(cell)).toBe(cell),
);

test('any user id is one cell that is no formula, and comes back by taking off one apostrophe', async () => {
  const id = fc.string({ unit: fc.constantFrom(...`=+-@'",;\t\r\n 01ea中`), minLength: 1 });
  const survives = (user) => {
    const [row, ...others] = parse(CSV_HEAD + csvOf([{ user }]), { bom: true, columns: true });
    expect([row.user_id.replace(/^'/, ''), others]).toEqual([user, []]);
    expect(row.user_id).not.toMatch(/^[\s=+@-]/);
  };
  await fc.assert(fc.property(id, survives), { seed: 1, numRuns: 500 });
});

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PAGE, withRouteTable } from '../../scripts/route-table.ts';

/** A formatter may pad a table's cells. */
const rowsOf = (page: string) => page.replace(/ +/g, ' ').replace(/-{3,}/g, '-').replaceAll('| - ', '|-').split('\n');

test("the API page's table lists the routes as they are; `npm run docs:api` rewrites it", () => {
  const page = readFileSync(PAGE, 'utf8');
  expect(rowsOf(page)).toEqual(rowsOf(withRouteTable(page)));
});

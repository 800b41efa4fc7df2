import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { allRoutes } from '../lambdas/http/routes.ts';

export const PAGE = join(import.meta.dirname, '../docs/api.md');

/** The page, with all after its marker written afresh from the route table. */
export function withRouteTable(page: string): string {
  const rows = allRoutes
    .toSorted((a, b) => (a.path === b.path ? 0 : a.path < b.path ? -1 : 1))
    .map(
      ({ method, path, access, shared, summary }) =>
        `| \`${method} ${path}\` | ${access}${shared ? ' `*`' : ''} | ${summary} |`,
    );
  return [`${page.split('-->')[0]}-->`, '', '| Call | Access | Purpose |', '|---|---|---|', ...rows, ''].join('\n');
}

if (import.meta.main) writeFileSync(PAGE, withRouteTable(readFileSync(PAGE, 'utf8')));

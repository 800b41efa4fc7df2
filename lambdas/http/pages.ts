import type { Page } from '../contract/fields.ts';
import { type Paging, readCursor, writeCursor } from '../platform/paging.ts';

/** One page of a list that is whole in memory, in the order of `positionOf`. */
export function pageIn<T>(list: readonly T[], scope: string, positionOf: (item: T) => string, paging: Paging): Page<T> {
  const after = readCursor(scope, paging.cursor) ?? '';
  const rest = list.filter((item) => positionOf(item) > after).sort((a, b) => (positionOf(a) < positionOf(b) ? -1 : 1));
  const last = rest.length > paging.limit ? rest[paging.limit - 1] : undefined;
  return { items: rest.slice(0, paging.limit), cursor: last && writeCursor(scope, positionOf(last)) };
}

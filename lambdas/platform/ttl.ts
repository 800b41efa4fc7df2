import { type Expression, expr } from './expression.ts';
import { type Key, newRev, type Table } from './table.ts';

/** Moves an item's TTL on, if the item is there. The new `rev` keeps a writer with an older copy from undoing that. */
export function extendTtl(table: Table, key: Key, ttl: number, onlyIf?: Expression): Promise<unknown> {
  const sooner = expr`#ttl < ${ttl}`;
  return table.update(key, { set: { ttl, rev: newRev() }, condition: onlyIf ? expr`${sooner} AND ${onlyIf}` : sooner });
}

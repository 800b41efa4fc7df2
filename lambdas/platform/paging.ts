import type { Page } from '../contract/fields.ts';
import { INDEXES, type IndexName } from '../contract/indexes.ts';
import { fingerprint } from './ids.ts';
import { invalid } from './problem.ts';
import type { Item, Table } from './table.ts';

export interface Paging {
  limit: number;
  cursor?: string;
}

const seal = (scope: string, position: string) => fingerprint(scope, position).slice(0, 8);

/** A cursor is a position in one list. `scope` names that list, tenant included, and no other list takes it. */
export const writeCursor = (scope: string, position: string): string =>
  seal(scope, position) + Buffer.from(position).toString('base64url');

export function readCursor(scope: string, cursor: string | undefined): string | undefined {
  if (cursor === undefined) return undefined;
  const position = Buffer.from(cursor.slice(8), 'base64url').toString();
  if (!position || position.length > 256 || cursor.slice(0, 8) !== seal(scope, position)) {
    throw invalid('cursor: is not one that this list gave');
  }
  return position;
}

export interface Listing {
  index?: IndexName;
  /** The shards of the list. Sort keys must be unique across them. */
  partitions: string[];
  /** Runs of sort keys to merge, by prefixes of one length. Bounds and order apply to what follows the prefix. */
  prefixes?: string[];
  /** Bounds on the sort key, both included. */
  from?: string;
  to?: string;
  descending?: boolean;
}

/** One page of a list in sort-key order, merged from its shards. An index gives keys alone. */
export async function pageThrough<T extends Item>(table: Table, listing: Listing, paging: Paging): Promise<Page<T>> {
  const { index, partitions, prefixes = [''], descending } = listing;
  const scope = `${index}:${partitions[0]}:${listing.from}:${listing.to}`;
  const last = readCursor(scope, paging.cursor);
  const positionOf = (item: T) =>
    String(item[(index ? INDEXES[index].sort : 'sk') as keyof T]).slice(prefixes[0]?.length);
  const range = { from: listing.from, to: listing.to, ...(last && { [descending ? 'to' : 'from']: last }) };
  const inOrder = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b)) * (descending ? -1 : 1);

  // DynamoDB refuses a range that ends before it begins.
  if (range.from && range.to && Buffer.compare(Buffer.from(range.from), Buffer.from(range.to)) > 0)
    return { items: [] };

  const fromShard = async (partition: string, prefix: string) => {
    const bounds = prefix ? { from: prefix + (range.from ?? ''), to: prefix + (range.to ?? '\u{10ffff}') } : range;
    const found: T[] = [];
    // One spare for the item that the cursor names, and one to learn whether another page follows.
    for await (const page of table.pages<T>({ index, partition, ...bounds, descending, limit: paging.limit + 2 })) {
      found.push(...page.filter((item) => positionOf(item) !== last));
      if (found.length > paging.limit) break;
    }
    return found;
  };
  const runs = partitions.flatMap((partition) => prefixes.map((prefix) => fromShard(partition, prefix)));
  const merged = (await Promise.all(runs)).flat();
  const items = merged.sort((a, b) => inOrder(positionOf(a), positionOf(b))).slice(0, paging.limit);
  const end = merged.length > paging.limit && items.at(-1);
  return { items, cursor: end ? writeCursor(scope, positionOf(end)) : undefined };
}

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
  /** Names the list for its cursors, where the same list can be read in more than one way. */
  scope?: string;
}

/** Reads more than `limit` items from each shard that has them, and merges them in order. */
async function readShards<T extends Item>(table: Table, listing: Listing, paging: Paging) {
  const { index, partitions, prefixes = [''], descending } = listing;
  const { scope = `${index}:${partitions[0]}:${listing.from}:${listing.to}` } = listing;
  const last = readCursor(scope, paging.cursor);
  const positionOf = (item: T) =>
    String(item[(index ? INDEXES[index].sort : 'sk') as keyof T]).slice(prefixes[0]?.length);
  const range = { from: listing.from, to: listing.to, ...(last && { [descending ? 'to' : 'from']: last }) };
  const compare = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));

  const fromShard = async (partition: string, prefix: string) => {
    // DynamoDB refuses a range that ends before it begins.
    if (range.from && range.to && compare(range.from, range.to) > 0) return [];
    const bounds = prefix ? { from: prefix + (range.from ?? ''), to: prefix + (range.to ?? '\u{10ffff}') } : range;
    const found: T[] = [];
    // One spare for the item that the cursor names, and one to learn whether another page follows.
    for await (const page of table.pages<T>({ index, partition, ...bounds, descending, limit: paging.limit + 2 })) {
      found.push(...page.filter((item) => positionOf(item) !== last));
      if (found.length > paging.limit) break;
    }
    return found;
  };
  const runs = await Promise.all(partitions.flatMap((partition) => prefixes.map((each) => fromShard(partition, each))));
  return {
    runs,
    merged: runs.flat().sort((a, b) => compare(positionOf(a), positionOf(b)) * (descending ? -1 : 1)),
    cursorAfter: (item: T | undefined) => item && writeCursor(scope, positionOf(item)),
  };
}

/** One page of a list in sort-key order, merged from its shards. An index gives keys alone. */
export async function pageThrough<T extends Item>(table: Table, listing: Listing, paging: Paging): Promise<Page<T>> {
  const { merged, cursorAfter } = await readShards<T>(table, listing, paging);
  const items = merged.slice(0, paging.limit);
  return { items, cursor: cursorAfter(merged.length > paging.limit ? items.at(-1) : undefined) };
}

/** How many items of each shard one page of a search looks at. */
const SEARCH_DEPTH = 250;

/** One page of the items that are `wanted`, each of them whole. It can be empty and still not be the last. */
export async function searchThrough<T extends Item>(
  table: Table,
  listing: Listing,
  { limit, cursor }: Paging,
  wanted: (item: T) => boolean | Promise<boolean>,
): Promise<Page<T>> {
  const { runs, merged, cursorAfter } = await readShards<T>(table, listing, { limit: SEARCH_DEPTH, cursor });
  // Past the end of a shard that has more, the merged order would have gaps.
  const ends = new Set(runs.filter((run) => run.length > SEARCH_DEPTH).map((run) => run.at(-1)));
  const edge = merged.find((item) => ends.has(item));
  const unseen = edge ? merged.slice(0, merged.indexOf(edge) + 1) : merged;
  const items: T[] = [];
  while (unseen.length) {
    const next = unseen.splice(0, 100);
    const whole = listing.index ? await table.getAll<T>(next) : next;
    const verdicts = await Promise.all(whole.map(wanted));
    items.push(...whole.filter((_, position) => verdicts[position]));
    if (items.length > limit) return { items: items.slice(0, limit), cursor: cursorAfter(items[limit - 1]) };
  }
  return { items, cursor: cursorAfter(edge) };
}

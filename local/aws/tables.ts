import { isDeepStrictEqual } from 'node:util';
import type { Cloud } from '../cloud.ts';
import { StartupError } from '../startup-error.ts';
import type { Resource } from '../template.ts';
import { type IndexEntry, indexWriteUnits, itemSize, type WireItem } from './capacity.ts';
import {
  createKey,
  type DynaliteError,
  type IndexDefinition,
  OPTIONS,
  type Range,
  type TableDefinition,
  validate,
  validationError,
} from './dynalite.ts';
import type { Streams } from './streams.ts';

export type LocalTable = ReturnType<typeof openTable>;

/** Comfortably more than a page, which dynalite cuts at 1 MB by its own count. */
const READ_AHEAD_BYTES = 8 * 1024 * 1024;

const pick = (item: WireItem, names: string[]) =>
  Object.fromEntries(names.filter((name) => item[name]).map((name) => [name, item[name]])) as WireItem;

/** A table's rows in SQLite. An item, its index entries and its stream record are written together or not at all. */
export function openTable({ database, clock, hotKeys }: Cloud, streams: Streams, resource: Resource<TableDefinition>) {
  const { name } = resource;
  const definition = { ...resource.props, TableName: name };
  try {
    validate('CreateTable', structuredClone(definition));
  } catch (error) {
    throw new StartupError(`DynamoDB would refuse ${name}: ${(error as DynaliteError).body.message}`);
  }
  const { KeySchema, TimeToLiveSpecification: ttl, StreamSpecification: stream } = definition;
  const keyNames = KeySchema.map((each) => each.AttributeName);
  const indexes = [...(definition.LocalSecondaryIndexes ?? []), ...(definition.GlobalSecondaryIndexes ?? [])];

  // `space` is an index's name, or empty for the items themselves.
  const { sql } = database;
  sql.exec(`CREATE TABLE IF NOT EXISTS "${name}" (space TEXT, key TEXT, item TEXT, ttl REAL, PRIMARY KEY (space, key));
    CREATE INDEX IF NOT EXISTS "${name} ttl" ON "${name}" (ttl) WHERE ttl IS NOT NULL`);
  const select = sql.prepare(`SELECT item FROM "${name}" WHERE space = '' AND key = ?`);
  const replace = sql.prepare(`REPLACE INTO "${name}" VALUES (?, ?, ?, ?)`);
  const remove = sql.prepare(`DELETE FROM "${name}" WHERE space = ? AND key = ?`);
  const expired = sql.prepare(`SELECT key, item FROM "${name}" WHERE ttl <= ?`);
  const between = (order: string) =>
    sql.prepare(`SELECT item FROM "${name}" WHERE space = ? AND key >= ? AND key < ? ORDER BY key ${order} LIMIT ?`);
  const [ascending, descending] = [between('ASC'), between('DESC')];

  /** dynalite tells entries with equal index keys apart by a 24-bit hash, and so loses some in a large group. */
  const indexKey = (item: WireItem, index: IndexDefinition) =>
    createKey(item, definition, index.KeySchema) + createKey(item, definition);

  function entry(item: WireItem | undefined, index: IndexDefinition): IndexEntry | undefined {
    const names = index.KeySchema.map((each) => each.AttributeName);
    if (!item || !names.every((each) => item[each])) return undefined;
    for (const [position, each] of names.entries()) {
      const bytes = Buffer.byteLength(item[each]?.S ?? '0');
      if (bytes === 0 || bytes > (position ? 1024 : 2048)) {
        throw validationError(`The key ${each} of the index ${index.IndexName} is empty or too long`);
      }
    }
    const { ProjectionType, NonKeyAttributes = [] } = index.Projection;
    const projected = ProjectionType === 'ALL' ? item : pick(item, [...keyNames, ...names, ...NonKeyAttributes]);
    return { key: indexKey(item, index), item: projected };
  }

  /** A local index shares its table's partitions. `key` is a storage key, whose second part is the partition key. */
  function charge(indexName: string, key: string, kind: 'read' | 'write', units: number): number {
    if (!units) return units;
    const index = definition.GlobalSecondaryIndexes?.some((each) => each.IndexName === indexName)
      ? indexName
      : undefined;
    const partition = Buffer.from(key.split('/')[1] ?? '', 'hex').toString();
    hotKeys.add({ table: name, index, partition, kind, units });
    return units;
  }

  function reindex(before?: WireItem, after?: WireItem): number {
    let total = 0;
    for (const index of indexes) {
      const [old, next] = [entry(before, index), entry(after, index)];
      const units = indexWriteUnits(old, next);
      if (old && old.key !== next?.key) remove.run(index.IndexName, old.key);
      if (next && units) replace.run(index.IndexName, next.key, JSON.stringify(next.item), null);
      total += charge(index.IndexName, (next ?? old)?.key ?? '', 'write', units);
    }
    return total;
  }

  /** Stores `after` in place of `before`, and gives the write units that the indexes took. */
  function write(key: string, before?: WireItem, after?: WireItem): number {
    if (itemSize(after) > OPTIONS.maxItemSize) throw validationError('Item size has exceeded the maximum allowed size');
    const text = JSON.stringify(after);
    // Parsed again because dynalite's objects have no prototype, which a comparison would notice.
    const stored: WireItem | undefined = after && JSON.parse(text);
    if (isDeepStrictEqual(before, stored)) return 0;
    let units = 0;
    database.atomically(() => {
      const expiry = ttl?.Enabled ? stored?.[ttl.AttributeName]?.N : undefined;
      if (stored) replace.run('', key, text, expiry ? Number(expiry) : null);
      else remove.run('', key);
      units = reindex(before, stored);
      const keys = pick(stored ?? before ?? {}, keyNames);
      if (stream) streams.append(`${resource.arn}/stream/local`, stream.StreamViewType, keys, before, stored);
    });
    return units;
  }

  if (database.setting(`indexes ${name}`) !== JSON.stringify(indexes)) {
    database.atomically(() => {
      sql.exec(`DELETE FROM "${name}" WHERE space != ''`);
      for (const row of ascending.all('', '', '~', -1)) reindex(undefined, JSON.parse(row.item as string));
      database.save(`indexes ${name}`, JSON.stringify(indexes));
    });
  }

  return {
    definition,
    charge,
    write,
    get(key: string): WireItem | undefined {
      const row = select.get(key);
      return row && JSON.parse(row.item as string);
    },
    read(indexName: string, range: Range, startKey?: WireItem): WireItem[] {
      const index = indexes.find((each) => each.IndexName === indexName);
      const resume = index && startKey && { [range.reverse ? 'lt' : 'gt']: indexKey(startKey, index) };
      const { gt, gte = '', lt, lte = '~', reverse, limit = -1 } = { ...range, ...resume };
      // A space sorts before every character of a key, so "key + space" is the next string after a key.
      const rows = (reverse ? descending : ascending).iterate(indexName, gt ? `${gt} ` : gte, lt ?? `${lte} `, limit);
      const items: WireItem[] = [];
      let bytes = 0;
      for (const row of rows) {
        const item = JSON.parse(row.item as string);
        items.push(item);
        bytes += itemSize(item);
        if (bytes > READ_AHEAD_BYTES) break;
      }
      return items;
    },
    expire(): void {
      for (const row of expired.all(clock.now() / 1000)) write(row.key as string, JSON.parse(row.item as string));
    },
  };
}

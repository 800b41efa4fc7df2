import type { Page } from '../contract/fields.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import { descriptorOf } from '../contract/vocabulary.ts';
import { expr } from '../platform/expression.ts';
import { fingerprint, shardOf, shards } from '../platform/ids.ts';
import { type Paging, pageThrough } from '../platform/paging.ts';
import type { Item, Key, Table } from '../platform/table.ts';

/** An address that must not be sent to until someone lifts this. */
interface Suppressed extends Item {
  channel: OutsideChannel;
  /** Absent once its user has been erased. The key, a hash, still finds it. */
  address?: string;
  reason: string;
  createdAt: number;
}

const SHARDS = 8;

const suppressionPartitions = (tenant: string) => shards(SHARDS).map((shard) => `suppressed#${tenant}#${shard}`);

export function suppressionKey(tenant: string, channel: OutsideChannel, address: string): Key {
  const field = descriptorOf(channel).address;
  const sk = fingerprint(channel, field.type === 'text' && field.ignoresCase ? address.toLowerCase() : address);
  return { pk: `suppressed#${tenant}#${shardOf(sk, SHARDS)}`, sk };
}

export async function suppress(main: Table, tenant: string, channel: OutsideChannel, address: string, reason: string) {
  const entry = { ...suppressionKey(tenant, channel, address), channel, address, reason, createdAt: Date.now() };
  // START lifts a STOP by itself, so any other reason takes the place of that one.
  await main.put<Suppressed>(entry, expr`attribute_not_exists(#pk) OR #reason = ${'no_consent'}`);
}

export async function hideSuppressed(main: Table, tenant: string, channel: OutsideChannel, address: string) {
  const key = suppressionKey(tenant, channel, address);
  if ((await main.get<Suppressed>(key))?.address === undefined) return;
  await main.update(key, { more: expr`REMOVE #address`, condition: expr`attribute_exists(#pk)` });
}

/** Lifts a suppression, if this is why it was made. */
export const liftIf = (main: Table, tenant: string, channel: OutsideChannel, address: string, reason: string) =>
  main.delete(suppressionKey(tenant, channel, address), expr`#reason = ${reason}`);

export const findSuppression = (main: Table, tenant: string, channel: OutsideChannel, address: string) =>
  main.get<Suppressed>(suppressionKey(tenant, channel, address));

export const listSuppressions = (main: Table, tenant: string, paging: Paging): Promise<Page<Suppressed>> =>
  pageThrough(main, { partitions: suppressionPartitions(tenant) }, paging);

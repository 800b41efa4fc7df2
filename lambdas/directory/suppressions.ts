import type { Page } from '../contract/fields.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import { fingerprint, shardOf, shards } from '../platform/ids.ts';
import { type Paging, pageThrough } from '../platform/paging.ts';
import type { Item, Key, Table } from '../platform/table.ts';

/** An address that must not be sent to until someone lifts this. */
export interface Suppressed extends Item {
  channel: OutsideChannel;
  address: string;
  reason: string;
  createdAt: number;
}

const SHARDS = 8;

export const suppressionPartitions = (tenant: string) => shards(SHARDS).map((shard) => `suppressed#${tenant}#${shard}`);

export function suppressionKey(tenant: string, channel: OutsideChannel, address: string): Key {
  const sk = fingerprint(channel, channel === 'email' ? address.toLowerCase() : address);
  return { pk: `suppressed#${tenant}#${shardOf(sk, SHARDS)}`, sk };
}

export async function suppress(main: Table, tenant: string, channel: OutsideChannel, address: string, reason: string) {
  const entry = { ...suppressionKey(tenant, channel, address), channel, address, reason, createdAt: Date.now() };
  await main.replace<Suppressed>(undefined, entry);
}

export const findSuppression = (main: Table, tenant: string, channel: OutsideChannel, address: string) =>
  main.get<Suppressed>(suppressionKey(tenant, channel, address));

export const listSuppressions = (main: Table, tenant: string, paging: Paging): Promise<Page<Suppressed>> =>
  pageThrough(main, { partitions: suppressionPartitions(tenant) }, paging);

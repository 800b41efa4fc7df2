import type { Page } from '../contract/fields.ts';
import { randomId, shardOf, shards } from '../platform/ids.ts';
import { type Paging, pageThrough } from '../platform/paging.ts';
import type { Item, Table } from '../platform/table.ts';
import { DAY, epochSeconds, lapsed, sortable } from '../platform/time.ts';

/** Who did what to which thing. It holds the names of the fields that were sent, never their values. */
interface AuditEntry extends Item {
  at: number;
  actor: string;
  action: string;
  target?: string;
  fields: string[];
}

const SHARDS = 4;
const KEPT = 400 * DAY;

const auditPartitions = (tenant: string) => shards(SHARDS).map((shard) => `audit#${tenant}#${shard}`);

export async function recordAction(
  main: Table,
  tenant: string,
  entry: Omit<AuditEntry, keyof Item | 'at'>,
): Promise<void> {
  const [at, id] = [Date.now(), randomId(6)];
  const key = { pk: `audit#${tenant}#${shardOf(id, SHARDS)}`, sk: sortable(at) + id };
  await main.put<AuditEntry>({ ...key, ...entry, at, ttl: epochSeconds(at + KEPT) });
}

export async function listActions(main: Table, tenant: string, paging: Paging): Promise<Page<AuditEntry>> {
  const page = await pageThrough<AuditEntry>(main, { partitions: auditPartitions(tenant), descending: true }, paging);
  return { ...page, items: page.items.filter((entry) => !lapsed(entry)) };
}

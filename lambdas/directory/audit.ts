import type { Page } from '../contract/fields.ts';
import type { AuditOutcome } from '../contract/tenants.ts';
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
  createdKey?: string;
  /** An entry without one is from a version that wrote entries only after success. */
  outcome?: AuditOutcome;
}

/** What is learnt while a call runs. */
export type AuditDetails = Pick<AuditEntry, 'target' | 'createdKey' | 'outcome'>;

const SHARDS = 4;
const KEPT = 400 * DAY;

const auditPartitions = (tenant: string) => shards(SHARDS).map((shard) => `audit#${tenant}#${shard}`);

/** Stores an entry for a call that is about to run, with its outcome unknown. */
export async function beginAction(
  main: Table,
  tenant: string,
  call: Pick<AuditEntry, 'actor' | 'action' | 'target' | 'fields'>,
) {
  const [at, id] = [Date.now(), randomId(6)];
  const key = { pk: `audit#${tenant}#${shardOf(id, SHARDS)}`, sk: sortable(at) + id };
  let entry: AuditEntry = { ...key, ...call, outcome: 'unknown', at, ttl: epochSeconds(at + KEPT) };
  await main.put(entry);
  return {
    async amend(details: AuditDetails): Promise<void> {
      entry = { ...entry, ...details };
      await main.put(entry);
    },
    remove: () => main.delete(key),
  };
}

export async function listActions(main: Table, tenant: string, paging: Paging): Promise<Page<AuditEntry>> {
  const page = await pageThrough<AuditEntry>(main, { partitions: auditPartitions(tenant), descending: true }, paging);
  return { ...page, items: page.items.filter((entry) => !lapsed(entry)) };
}

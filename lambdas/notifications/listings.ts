// The global indexes that list notifications by business key, and those that failed for good.
import { fingerprint, shardOf, shards } from '../platform/ids.ts';
import type { Key } from '../platform/table.ts';
import { sortable } from '../platform/time.ts';
import type { Notification } from './notification.ts';
import { handleIn, idOf, tenantOf } from './notification.ts';

/** Of each listing. A business key such as `welcome` can be every user's, and an outage fails every send. */
const SHARDS = 16;

export const businessPartitions = (tenant: string, key: string) =>
  shards(SHARDS).map((shard) => businessPartition(tenant, key, shard));
const businessPartition = (tenant: string, key: string, shard: number) => fingerprint(tenant, key, shard);
/** All of one user's notifications under a key are in one shard. */
export const businessPartitionOf = (notification: Key, key: string) =>
  businessPartition(tenantOf(notification), key, shardOf(handleIn(notification), SHARDS));
export const failurePartitions = (tenant: string) => shards(SHARDS).map((shard) => `${tenant}#${shard}`);

export function listingKeysOf(notification: Notification) {
  const [tenant, id] = [tenantOf(notification), idOf(notification)];
  // A task's notifications are found through their task, which saves each an index write.
  const key = notification.bulk ? undefined : (notification.bizId ?? notification.dedupeKey);
  const failedAt = notification.ended ? undefined : notification.failedAt;
  return {
    lookupKey: key && businessPartitionOf(notification, key),
    lookupOrder: key && sortable(notification.createdAt) + fingerprint(id).slice(0, 6),
    secondKey: failedAt && failurePartitions(tenant)[shardOf(id, SHARDS)],
    secondOrder: failedAt && sortable(failedAt) + id,
  };
}

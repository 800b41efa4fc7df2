// The global indexes that list notifications by business key, and those that are failing.

import { fingerprint, shardOf, shards } from '../platform/ids.ts';
import type { Key } from '../platform/table.ts';
import { sortable } from '../platform/time.ts';
import { isRetrying } from './delivery-state/state.ts';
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

export const retryingPartitions = (tenant: string) => failurePartitions(`${tenant}#retrying`);

/** One that has failed for good is listed as that, even while another of its chains is retried. */
function failureListing(notification: Notification) {
  const { ended, failedAt, deliveries, createdAt } = notification;
  if (ended || !(failedAt || deliveries.some(isRetrying))) return { secondKey: undefined, secondOrder: undefined };
  const id = idOf(notification);
  const partitions = (failedAt ? failurePartitions : retryingPartitions)(tenantOf(notification));
  // A place that stays the same from one retry to the next costs no write to the index.
  return { secondKey: partitions[shardOf(id, SHARDS)], secondOrder: sortable(failedAt ?? createdAt) + id };
}

export function listingKeysOf(notification: Notification) {
  // A task's notifications are found through their task, which saves each an index write.
  const key = notification.bulk ? undefined : (notification.bizId ?? notification.dedupeKey);
  return {
    lookupKey: key && businessPartitionOf(notification, key),
    lookupOrder: key && sortable(notification.createdAt) + fingerprint(idOf(notification)).slice(0, 6),
    ...failureListing(notification),
  };
}

// Release 0.1.0 stored items without the index keys that searches now use. A job for each of its tenants adds them.
import pMap from 'p-map';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { listTenants, type Tenant } from '../directory/tenants.ts';
import { cache } from '../platform/cache.ts';
import type { Needs } from '../platform/services.ts';
import type { Item } from '../platform/table.ts';
import { HOUR, MINUTE } from '../platform/time.ts';
import { startJob } from './leased-jobs.ts';
import type { Stepped } from './stepped-jobs.ts';

export interface Backfill extends Stepped {
  tenant: string;
}

/** How far the sweeper has come through the tenants. */
interface BackfillRound extends Item {
  cursor?: string;
  done?: boolean;
}

/** A deploy replaces functions one by one, and an old one could write behind the job. */
const DEPLOY_ENDS = 15 * MINUTE;
const ROUND_KEY = { pk: `backfill#${ALL_TENANTS}`, sk: 'round' };

/** Does nothing for a tenant that needs no backfill, or whose backfill has begun. */
export async function startBackfill(services: Needs<'main' | 'queues'>, { id, backfilled }: Tenant): Promise<void> {
  if (backfilled) return;
  const start = { lane: 'system', step: 'users', cleared: 0, at: Date.now() + DEPLOY_ENDS } as const;
  const job: Backfill = { pk: `backfill#${id}`, sk: 'backfill', tenant: id, ...start };
  await startJob(services, job, { hops: 1 });
}

/** Once the round is done, this keeps the sweeper from reading that every minute. */
const lastSeen = cache<BackfillRound | undefined>({ max: 1, ttl: HOUR });

/** Starts the backfills of the next page of tenants. */
export async function startBackfills(services: Needs<'main' | 'queues'>): Promise<void> {
  const { main } = services;
  const read = () => main.get<BackfillRound>(ROUND_KEY);
  if ((await lastSeen('round', read))?.done) return;
  const round = await read();
  if (round?.done) return;
  const { items, cursor } = await listTenants(main, { limit: 200, cursor: round?.cursor });
  await pMap(items, (tenant) => startBackfill(services, tenant), { concurrency: 16 });
  await main.put<BackfillRound>({ ...ROUND_KEY, cursor, done: !cursor });
}

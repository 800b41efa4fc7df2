import pMap from 'p-map';
import { changeTenant } from '../directory/tenants.ts';
import { withAddressListings } from '../directory/user-search.ts';
import { type User, userPartitions } from '../directory/users.ts';
import { expr } from '../platform/expression.ts';
import { log } from '../platform/log.ts';
import type { Backfill } from '../scheduler/backfills.ts';
import { jobRunner } from '../scheduler/runner.ts';
import { countTrue, type JobStep, nextPage, type Stepping, takeSteps } from '../scheduler/stepped-jobs.ts';
import { type Refusal, refusalListings, refusalPartitions } from './refusals.ts';

const AT_ONCE = { concurrency: 16 };

const listUsers: JobStep<Backfill> = async ({ main }, { tenant }, cursor) => {
  const { items, ...page } = await nextPage<User>(main, userPartitions(tenant), cursor);
  const list = (user: User | undefined) => {
    const listed = user && !user.erasing ? withAddressListings(tenant, user) : user;
    return listed?.lookupKey === user?.lookupKey && listed?.secondKey === user?.secondKey ? undefined : listed;
  };
  const writes = await pMap(items, async (item) => (await main.change<User>(item, list, { item })).written, AT_ONCE);
  return { ...page, cleared: countTrue(writes) };
};

const listRefusals: JobStep<Backfill> = async ({ main }, { tenant }, cursor) => {
  const { items, ...page } = await nextPage<Refusal>(main, refusalPartitions(tenant), cursor);
  async function list({ event, lookupKey, ...refusal }: Refusal) {
    const set = event ? await refusalListings(main, tenant, refusal.sk, event) : {};
    // An erasure may have changed the event since it was read.
    return (
      set.lookupKey && set.lookupKey !== lookupKey && main.update(refusal, { set, condition: expr`#event = ${event}` })
    );
  }
  return { ...page, cleared: countTrue(await pMap(items, list, AT_ONCE)) };
};

/** Lists what release 0.1.0 stored for one tenant, and then has its searches use the indexes. */
export const runBackfill = jobRunner(async (services: Stepping, job: Backfill) => {
  const { step, ...progress } = await takeSteps(services, job, { users: listUsers, refusals: listRefusals });
  if (step) return { progress: { step, ...progress } };
  await changeTenant(services.main, job.tenant, (tenant) => ({ ...tenant, backfilled: true }));
  await services.main.delete(job);
  log('backfilled', { tenant: job.tenant });
  return undefined;
});

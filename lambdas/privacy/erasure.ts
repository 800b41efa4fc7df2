import pMap from 'p-map';
import type * as z from 'zod';
import { allAdapters } from '../channels/adapters.ts';
import { pickAddresses } from '../contract/addresses.ts';
import type { ErasureView } from '../contract/privacy.ts';
import { memberKey } from '../directory/topics.ts';
import { handleOf, userKey } from '../directory/users.ts';
import { closeSockets, presenceKey } from '../inbox/presence.ts';
import { inboxPartition } from '../notifications/notification.ts';
import { expr } from '../platform/expression.ts';
import { log } from '../platform/log.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { iso, SECOND } from '../platform/time.ts';
import { writeJob } from '../scheduler/leased-jobs.ts';
import { jobRunner } from '../scheduler/runner.ts';
import { type JobStep, takeSteps } from '../scheduler/stepped-jobs.ts';
import type { Running } from '../tasks/task.ts';
import { eraseFromAnnouncements, eraseFromLists, eraseFromRecipientPages, eraseFromSpecs } from './audiences.ts';
import type { Erasure } from './erasure-job.ts';
import { eraseNotifications, hideAddresses } from './notifications.ts';
import { eraseFromRefusals } from './refusals.ts';

/** Longer than an instance remembers a task's audience and then works on it. */
const IN_FLIGHT = 130 * SECOND;

const leaveTopics: JobStep<Erasure> = async ({ main }, { tenant, sk, topics = [] }) => {
  await pMap(topics, (topic) => main.delete(memberKey(tenant, topic, sk)), { concurrency: 16 });
  return {};
};

const eraseTheRest: JobStep<Erasure> = async (services, erasure) => {
  const { main } = services;
  const { tenant, sk } = erasure;
  await closeSockets(services, tenant, sk);
  const partitions = ['digest', 'allowance'].map((kind) => `${kind}#${inboxPartition(tenant, sk)}`);
  const items = await Promise.all(partitions.map((partition) => main.queryAll({ partition })));
  await Promise.all([
    pMap([...items.flat(), presenceKey(tenant, sk)], (key) => main.delete(key), { concurrency: 16 }),
    ...(await allAdapters()).map((adapter) => adapter.erase?.(main, tenant, erasure)),
    hideAddresses(main, tenant, erasure),
  ]);
  return {};
};

/**
 * First the inbox and whatever a task copies its recipients from; then, once all that was under way has ended, the
 * copies.
 */
const STEPS: Record<string, JobStep<Erasure>> = {
  rows: eraseNotifications,
  topics: leaveTopics,
  announcements: eraseFromAnnouncements,
  lists: eraseFromLists,
  briefs: eraseFromSpecs,
  wait: async () => ({ at: Date.now() + IN_FLIGHT }),
  lateRows: eraseNotifications,
  lateTopics: leaveTopics,
  lateBriefs: eraseFromSpecs,
  rosters: eraseFromRecipientPages,
  refusals: eraseFromRefusals,
  rest: eraseTheRest,
};

const describe = (item: Erasure | undefined): z.input<typeof ErasureView> =>
  item?.erasing ? { erasing: true, requestedAt: iso(item.erasing), cleared: item.cleared } : { erasing: false };

export const findErasure = async (main: Table, tenant: string, id: string) =>
  describe(await main.get<Erasure>(userKey(tenant, handleOf(tenant, id))));

/** An id that is no user's is erased all the same, since lists and refused events can name it. */
export async function startErasure(services: Needs<'main' | 'queues' | 'sockets'>, tenant: string, id: string) {
  const key = userKey(tenant, handleOf(tenant, id));
  const begin = (user: Erasure | undefined): Erasure | undefined => {
    if (user?.erasing) return undefined;

    const now = Date.now();
    return {
      ...{ ...key, id, tenant, ...pickAddresses(user ?? {}), topics: user?.topics, active: false },
      ...{ epoch: now, createdAt: now, erasing: now, lane: 'system', at: now, step: 'rows', cleared: 0 },
    };
  };
  const { job, messages } = await writeJob(services.main, key, begin, { hops: 1, prompt: true });
  await Promise.all([closeSockets(services, tenant, key.sk), services.queues.send(messages)]);
  return describe(job);
}

export const runErasure = jobRunner(async (services: Running, erasure: Erasure) => {
  const { step, ...progress } = await takeSteps(services, erasure, STEPS);
  if (step) return { progress: { step, ...progress } };
  await services.main.delete(erasure, expr`#erasing = ${erasure.erasing}`);
  log('user_erased', { tenant: erasure.tenant, id: erasure.sk });
  return undefined;
});

// Starts the task that takes a notice to an audience, in its own tenant or in each of them.

import pMap from 'p-map';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { findSettings } from '../directory/tenants.ts';
import { startTask } from '../intake/start-task.ts';
import type { Needs } from '../platform/services.ts';
import { SECOND } from '../platform/time.ts';
import { loadScene } from '../scenes/catalog.ts';
import { writeJob } from '../scheduler/leased-jobs.ts';
import type { Notice } from './notice.ts';
import { newRound, type Progress, type Round, startRound } from './round.ts';
import { templateData } from './scene.ts';

type Spreading = Needs<'main' | 'queues' | 'retention'>;

const TENANTS_A_STEP = 200;
/** Longer than an API call can run. */
const CALL_ENDED = 30 * SECOND;

/**
 * The round is stored before `record` puts the send on the notice. If the call then breaks off, the round finishes
 * a send that is on the record, and drops one that is not.
 */
export async function reach(services: Spreading, round: Round, record: () => Promise<Notice>): Promise<Notice> {
  const { main, queues } = services;
  const runAt = (at: number) => (stored: Round | undefined) => (stored?.done ? undefined : { ...round, ...stored, at });
  await writeJob(main, round, runAt(Date.now() + CALL_ENDED), { hops: Infinity });
  const notice = await record();
  if (notice.owner === ALL_TENANTS) {
    await queues.send((await writeJob(main, round, runAt(Date.now()), { hops: 1, prompt: true })).messages);
  } else {
    await spreadStep(services, notice, round);
    await main.delete(round);
  }
  return notice;
}

export async function spreadStep(services: Spreading, notice: Notice, round: Round): Promise<Progress> {
  // The audience may name users, and the task has it from here on.
  const done = { done: true, audience: undefined } as const;
  if (notice.status !== 'open') return done;
  if (round.id === notice.taskId && !round.tenant) {
    const ahead = notice.remindAt.filter((at) => at > Date.now());
    await pMap(ahead, (at) => startRound(services, newRound(notice, 'remind', String(at), 'schedule', at)));
  }
  if (notice.owner !== ALL_TENANTS) {
    await sendIn(services, notice, round, notice.owner);
    return done;
  }
  const query = { index: 'lookup', partition: 'tenants', from: round.tenant, limit: TENANTS_A_STEP } as const;
  const { items, next } = await services.main.query<{ lookupOrder: string }>(query);
  await pMap(items, ({ lookupOrder }) => sendIn(services, notice, round, lookupOrder), { concurrency: 8 });
  return next ? { tenant: String(next.lookupOrder) } : done;
}

async function sendIn(services: Spreading, notice: Notice, { id, by, audience }: Round, tenant: string): Promise<void> {
  const { main } = services;
  const [settings, scene] = await Promise.all([findSettings(main, tenant), loadScene(main, tenant, notice.version)]);
  // A tenant that has been removed must not hold up those after it.
  if (!settings || !audience) return;
  await startTask(services, {
    ...{ id, type: 'notice', settings, scene, audience, by, key: notice.sk, subject: notice.sk },
    name: [...notice.title].slice(0, 100).join(''),
    message: { data: templateData(notice) },
    details: { owner: notice.owner },
    operatorOnly: notice.owner === ALL_TENANTS || undefined,
  });
}

// The bucket deletes a list's parts a month after they were written, so a list that a schedule needs is written again.
import pMap from 'p-map';
import { LIST_DAYS } from '../../contract/lists.ts';
import type { List } from '../../directory/lists.ts';
import { listKey } from '../../directory/lists.ts';
import { taskKey } from '../../notifications/task-state.ts';
import { shards } from '../../platform/ids.ts';
import type { Needs } from '../../platform/services.ts';
import { DAY, earliest, epochSeconds, lapsed, SECOND } from '../../platform/time.ts';
import type { LeasedJob } from '../../scheduler/leased-jobs.ts';
import { writeJob } from '../../scheduler/leased-jobs.ts';
import type { RunResult } from '../../scheduler/runner.ts';
import { RUN_MS } from '../../scheduler/runner.ts';
import type { Task } from '../task.ts';
import { rewritePart } from './parts.ts';

export interface RenewedList extends List, LeasedJob {
  ttl: number;
  /** A renewal that is under way: when it began, and the next part. */
  renewal?: { startedAt: number; part: number };
}

/** Leaves time for an outage. */
const RENEW_EARLY = 7 * DAY;
const PARTS_AT_ONCE = 4;

const renewalTime = ({ ttl }: List) => ttl * SECOND - RENEW_EARLY;

/** Keeps a list until a schedule, or a task that was paused before it had read the list, has ended. */
export async function holdList(
  { main, queues }: Needs<'main' | 'queues'>,
  tenant: string,
  id: string,
  schedule: string,
) {
  const hold = (list: RenewedList | undefined) => {
    if (list?.status !== 'ready' || lapsed(list) || list.schedules?.includes(schedule)) return undefined;
    const at = earliest(list.at, Math.max(Date.now(), renewalTime(list)));
    return { ...list, schedules: [...(list.schedules ?? []), schedule], at };
  };
  await queues.send((await writeJob(main, listKey(tenant, id), hold, { hops: 1 })).messages);
}

export async function renewList(
  { main, files }: Needs<'main' | 'files'>,
  list: RenewedList,
): Promise<RunResult<RenewedList>> {
  const { tenant, schedules = [], rejected } = list;
  const holders = await main.getAll<Task>(schedules.map((id) => taskKey(tenant, id)));
  if (holders.every(({ finishedAt }) => finishedAt)) return { progress: { renewal: undefined } };
  if (!list.renewal && renewalTime(list) > Date.now()) return { progress: { at: renewalTime(list) } };

  const deadline = performance.now() + RUN_MS;
  let { startedAt, part } = list.renewal ?? { startedAt: Date.now(), part: 0 };
  while (part < rejected.length && performance.now() < deadline) {
    const numbers = shards(Math.min(PARTS_AT_ONCE, rejected.length - part)).map((index) => part + index);
    await pMap(numbers, (number) => rewritePart(files, list, number));
    part += numbers.length;
  }
  if (part < rejected.length) return { progress: { renewal: { startedAt, part }, at: Date.now() } };
  const ttl = epochSeconds(startedAt + LIST_DAYS * DAY);
  return { progress: { renewal: undefined, ttl, at: renewalTime({ ...list, ttl }) } };
}

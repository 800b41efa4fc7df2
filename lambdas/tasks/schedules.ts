import { loadSettings } from '../directory/tenants.ts';
import { attachmentsFor } from '../intake/attachments.ts';
import { keepTaskAliases, specKey, startTask } from '../intake/start-task.ts';
import { retainedUntil } from '../notifications/create.ts';
import { TASK_KEPT } from '../notifications/retention.ts';
import { fingerprint } from '../platform/ids.ts';
import { nextCronTime } from '../platform/local-time.ts';
import { invalid, orProblem, Problem } from '../platform/problem.ts';
import { iso } from '../platform/time.ts';
import { currentScene } from '../scenes/catalog.ts';
import type { RunResult } from '../scheduler/runner.ts';
import { holdList } from './lists/renewal.ts';
import { keepCancels } from './retention.ts';
import { type Running, specOf, type Task } from './task.ts';

type Timetable = { cron: string; timezone: string };
type Span = Pick<Task, 'sendAt' | 'expiresAt'>;

/** The first run after now that falls within the schedule's span. */
export async function nextRunOf({ cron, timezone }: Timetable, { sendAt = 0, expiresAt = Infinity }: Span) {
  const next = await nextCronTime(cron, timezone, Math.max(Date.now(), sendAt - 1));
  return next !== undefined && next < expiresAt ? next : undefined;
}

export async function checkSchedule(timetable: Timetable, span: Span): Promise<Task['schedule']> {
  if (!/^([^\s:]+\s+){4}[^\s:]+$/.test(timetable.cron.trim())) {
    throw invalid('cron: must have five fields (minute, hour, day, month, weekday), as in "0 9 * * MON"');
  }
  let nextRunAt: number | undefined;
  try {
    nextRunAt = await nextRunOf(timetable, span);
  } catch (error) {
    throw invalid(`cron: ${(error as Error).message.replace(/^CronPattern: /, '')}`);
  }
  if (nextRunAt === undefined) throw invalid(`cron: never comes round${span.expiresAt ? ' before expiresAt' : ''}`);
  return { ...timetable, nextRunAt };
}

/** Starts the run that is due. Runs that were missed, in an outage, are made up for by this one. */
export async function runSchedule(services: Running, task: Task): Promise<RunResult<Task>['progress']> {
  const { schedule, halt } = task;
  if (!schedule) return {};
  const change: Partial<Task> = {};
  let { nextRunAt } = schedule;
  if (!halt && nextRunAt !== undefined && nextRunAt <= Date.now()) {
    const at = nextRunAt;
    const result = await orProblem(() => startRun(services, task, at));
    change.lastError = result instanceof Problem ? `The run of ${iso(at)} was refused: ${result.message}` : undefined;
    // With its list gone, no later run could do better.
    const isOver = result instanceof Problem && result.code === 'unknown_list';
    if (isOver) change.abandoned = true;
    nextRunAt = isOver ? undefined : await nextRunOf(schedule, task);
  }
  if (halt === 'cancelled' || nextRunAt === undefined) {
    Object.assign(change, { finishedAt: Date.now(), ttl: retainedUntil(services.retention) });
    await services.main.update(specKey(task.tenant, task.id), { set: { ttl: change.ttl } });
    await keepTaskAliases(services.main, task, await specOf(services.main, task), change.ttl);
  } else await keepCancels(services, task, retainedUntil(TASK_KEPT, nextRunAt));
  const progress = { ...change, schedule: { ...schedule, nextRunAt }, at: halt ? undefined : nextRunAt };
  return ({ orders }) => (orders === task.orders ? progress : {});
}

/** Each run takes the scene as it then is, and has a key of its own. */
async function startRun(services: Running, task: Task, at: number): Promise<void> {
  const { main } = services;
  const [settings, { audience, message, attachments, key }] = await Promise.all([
    loadSettings(main, task.tenant),
    specOf(main, task),
  ]);
  // Its call may have broken off before holding the list, and the release held none.
  if ('list' in audience) await holdList(services, task.tenant, audience.list, task.id);
  const scene = await currentScene(main, settings, task.scene);
  await startTask(services, {
    ...{ id: fingerprint(task.id, at), type: 'send', by: 'schedule', subject: task.id },
    ...{ settings, audience, name: task.name, perMinute: task.perMinute },
    scene,
    attachments: await attachmentsFor(services, { settings, scene }, attachments),
    message: { ...message, expiresAt: undefined },
    key: `${key}@${at}`,
  });
}

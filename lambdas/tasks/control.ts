import type { TaskAction, TaskStatus, TaskTypeName } from '../contract/tasks.ts';
import { subjectPartition } from '../intake/start-task.ts';
import { tasksByKey } from '../notifications/aliases.ts';
import { taskKey } from '../notifications/task-state.ts';
import { notFound, orProblem, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import { lapsed } from '../platform/time.ts';
import { writeJob } from '../scheduler/leased-jobs.ts';
import { nextRunOf } from './schedules.ts';
import type { Task } from './task.ts';
import { standingOf } from './view.ts';

type Controlling = Needs<'main' | 'queues'>;

const HISTORY_KEPT = 100;
const ACTIVE: TaskStatus[] = ['init', 'scheduled', 'processing'];
const ENDED: TaskStatus[] = ['success', 'partial_success', 'failed'];

/** The statuses that each action works on, and those in which it has already been done. */
const RULES: Record<TaskAction, { from: TaskStatus[]; done: TaskStatus[] }> = {
  pause: { from: ACTIVE, done: ['paused'] },
  resume: { from: ['paused'], done: [...ACTIVE, ...ENDED] },
  cancel: { from: [...ACTIVE, 'paused'], done: ['cancelling', 'cancelled', 'recalling', 'recalled'] },
  recall: { from: [...ACTIVE, ...ENDED, 'paused', 'cancelling', 'cancelled'], done: ['recalling', 'recalled'] },
  retry: { from: ['processing', 'partial_success', 'failed'], done: [] },
};

const REFUSED: Partial<Record<TaskTypeName, TaskAction[]>> = { notice: ['recall'], schedule: ['recall', 'retry'] };

/** Records a command on the task. Its next run, which this starts, passes the command on to the batches. */
export async function controlTask(
  { main, queues }: Controlling,
  tenant: string,
  id: string,
  action: TaskAction,
  by: string,
): Promise<Task> {
  const edit = async (task: Task | undefined) => {
    if (!task || lapsed(task)) throw notFound('task');
    if (task.operatorOnly && by !== 'operator') {
      throw new Problem('forbidden', 'forbidden', 'Only the operator controls what was sent to all tenants.');
    }
    if (REFUSED[task.type]?.includes(action)) {
      throw new Problem('conflict', 'wrong_task_type', `A task of the type ${task.type} takes no ${action}.`);
    }
    const { status, tally } = await standingOf(main, task);
    if (RULES[action].done.includes(status)) return undefined;
    if (!RULES[action].from.includes(status)) {
      throw new Problem('conflict', 'wrong_task_status', `A task whose status is ${status} takes no ${action}.`);
    }
    if (action === 'retry' && !tally?.failed && !task.abandoned) {
      throw new Problem('conflict', 'not_failed', 'No recipient of this task has failed.');
    }
    if (action === 'retry' && task.secret) {
      throw new Problem(
        'conflict',
        'secret_gone',
        'A task keeps no secret for a retry. Start a new one, with a new key.',
      );
    }
    const history = [...task.history, { action, by, at: Date.now() }];
    history.splice(1, history.length - HISTORY_KEPT);
    return { ...task, ...(await effectOf(action, task)), history, at: Date.now() };
  };
  const { job, messages } = await writeJob(main, taskKey(tenant, id), edit, { hops: 1, prompt: true });
  await queues.send(messages);
  if (job?.schedule && action === 'cancel') await cancelRuns({ main, queues }, job, by);
  return job as Task;
}

/** The index may lack a run that has just begun. That one stops all the same, since it looks at its schedule. */
async function cancelRuns(services: Controlling, { tenant, id }: Task, by: string): Promise<void> {
  const query = { index: 'second', partition: subjectPartition(tenant, id), descending: true, limit: 100 } as const;
  const runs = await services.main.getAll<Task>((await services.main.query(query)).items);
  const cancel = (run: Task) => orProblem(() => controlTask(services, tenant, run.id, 'cancel', by));
  await Promise.all(runs.filter(({ finishedAt }) => !finishedAt).map(cancel));
}

async function effectOf(action: TaskAction, task: Task): Promise<Partial<Task>> {
  if (action === 'pause') return { halt: 'paused' };
  const command = { orders: (task.orders ?? 0) + 1, visited: 0, closed: undefined, finishedAt: undefined };
  if (action === 'retry') {
    const expansion = task.abandoned && { abandoned: undefined, expanded: undefined, lastError: undefined };
    return { ...command, ...expansion, halt: undefined, retryOrders: (task.retryOrders ?? 0) + 1 };
  }
  // Batches that were waiting for their time have given it up, so the pace starts afresh.
  const afresh = { ...command, paceAt: undefined };
  if (action === 'resume') {
    const schedule = task.schedule && { ...task.schedule, nextRunAt: await nextRunOf(task.schedule, task) };
    return { ...afresh, halt: undefined, schedule };
  }
  // With no expansion under way, the total is already final.
  const expanded = task.expanded ?? (task.leasedUntil ? undefined : true);
  return { ...afresh, expanded, halt: action === 'cancel' ? 'cancelled' : 'recalled' };
}

/** The notifications of a task are in no index by business key, so a cancel by key reaches them through their task. */
export async function recallTasksByKey(services: Controlling, tenant: string, scene: string, key: string, by: string) {
  const ids = (await tasksByKey(services.main, tenant, scene, key)).map(({ id }) => id);
  const stop = async (id: string) => {
    const isSchedule = (await services.main.get<Task>(taskKey(tenant, id)))?.schedule;
    return controlTask(services, tenant, id, isSchedule ? 'cancel' : 'recall', by);
  };
  const results = await Promise.all(ids.map((id) => orProblem(() => stop(id))));
  return results.flatMap((result) => (result instanceof Problem ? [] : [result.id]));
}

import * as z from 'zod';
import { AudiencePreview, PreviewRequest } from '../contract/audiences.ts';
import { pageOf, paging } from '../contract/fields.ts';
import {
  TASK_ACTIONS,
  type TaskAction,
  TaskFailure,
  TaskQuery,
  TaskRequest,
  TaskStarted,
  TaskView,
} from '../contract/tasks.ts';
import { attachmentsFor } from '../intake/attachments.ts';
import { startTask } from '../intake/start-task.ts';
import { creationId } from '../platform/ids.ts';
import { invalid } from '../platform/problem.ts';
import { currentScene } from '../scenes/catalog.ts';
import { controlTask } from '../tasks/control.ts';
import { holdList } from '../tasks/lists/renewal.ts';
import { findUnreachable, previewAudience } from '../tasks/recipients.ts';
import { checkSchedule } from '../tasks/schedules.ts';
import { loadTask } from '../tasks/task.ts';
import { describeInFull, listRecipients, listTasks } from '../tasks/view.ts';
import { byId, routesUsing } from './route.ts';

const route = routesUsing<'main' | 'queues' | 'files' | 'retention'>();

const SUMMARIES: Record<TaskAction, string> = {
  pause: 'Hold a task, with the deliveries that it has queued',
  resume: 'Let a paused task go on',
  cancel: 'Stop a task. What has been sent stays.',
  recall: 'Stop a task and take its items out of every inbox',
  retry: 'Try again for the recipients that failed, and no others',
};

export const taskRoutes = [
  route({
    method: 'POST',
    path: '/v1/tasks',
    summary: 'Send a scene to an audience: now, at a time, or on a schedule',
    access: 'send',
    audited: true,
    body: TaskRequest,
    status: 202,
    response: TaskStarted,
    async handle(services, { caller, body, idempotencyKey, audit }) {
      const { scene: code, audience, name, perMinute, cron, timezone, ...message } = body;
      if (cron === undefined && timezone) throw invalid('timezone: goes with cron; give sendAt its own offset');
      const id = creationId(caller.tenant.id, 'task', idempotencyKey);
      const zone = timezone ?? caller.tenant.timezone ?? 'UTC';
      const schedule = cron === undefined ? undefined : await checkSchedule({ cron, timezone: zone }, message);
      const scene = await currentScene(services.main, caller, code);
      await audit?.({ target: id });
      await startTask(services, {
        ...{ id, audience, message, name, perMinute, schedule, settings: caller, by: caller.actor },
        type: schedule ? 'schedule' : 'send',
        scene,
        attachments: await attachmentsFor(services, { settings: caller, scene }, message.attachments),
        key: message.dedupeKey ?? message.bizId ?? idempotencyKey ?? id,
      });
      if (schedule && 'list' in audience) await holdList(services, caller.tenant.id, audience.list, id);
      return { id };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/audiences/preview',
    summary: "Give an audience's size and a sample of it, and send nothing",
    access: 'read',
    body: PreviewRequest,
    response: AudiencePreview,
    handle: async (services, { caller: { tenant }, body: { audience } }) => ({
      ...(await previewAudience(services, tenant.id, audience)),
      unreachable: 'users' in audience ? await findUnreachable(services.main, tenant.id, audience.users) : undefined,
    }),
  }),
  route({
    method: 'GET',
    path: '/v1/tasks',
    summary: 'List tasks, latest first: all of them, those of one schedule or notice, or those that match',
    access: 'read',
    query: TaskQuery,
    response: pageOf(TaskView),
    handle: ({ main }, { caller, query }) => listTasks(main, caller.tenant.id, query),
  }),
  route({
    method: 'GET',
    path: '/v1/tasks/{id}',
    summary: "Read a task's status and counts",
    access: 'read',
    params: byId,
    response: TaskView,
    handle: async ({ main }, { caller, params }) =>
      describeInFull(main, await loadTask(main, caller.tenant.id, params.id)),
  }),
  route({
    method: 'GET',
    path: '/v1/tasks/{id}/failures',
    summary: 'List the recipients that failed, or those that were skipped, each with the reason',
    access: 'read',
    params: byId,
    query: z.strictObject({ ...paging, state: z.enum(['failed', 'skipped']).default('failed') }),
    response: pageOf(TaskFailure),
    handle: async ({ main }, { caller, params, query }) =>
      listRecipients(main, await loadTask(main, caller.tenant.id, params.id), query),
  }),
  ...TASK_ACTIONS.map((action) =>
    route({
      method: 'POST',
      path: `/v1/tasks/{id}/${action}`,
      summary: SUMMARIES[action],
      access: 'send',
      audited: true,
      params: byId,
      response: TaskView,
      handle: async (services, { caller, params }) =>
        describeInFull(services.main, await controlTask(services, caller.tenant.id, params.id, action, caller.actor)),
    }),
  ),
];

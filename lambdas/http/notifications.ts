import * as z from 'zod';
import { instant, pageOf, paging } from '../contract/fields.ts';
import { Cancellation, NotificationView } from '../contract/notifications.ts';
import { RetryRequest, RetryRun, search } from '../contract/operations.ts';
import { findRetry, retryNotification, startRetry } from '../delivery/retries.ts';
import {
  describeNotification,
  listByBusinessKey,
  listByUser,
  listFailures,
  loadNotification,
} from '../delivery/status.ts';
import { publishDraft } from '../intake/release.ts';
import { cancelByKey, recall } from '../notifications/cancel.ts';
import { idOf, statusOf } from '../notifications/notification.ts';
import { creationId } from '../platform/ids.ts';
import { invalid } from '../platform/problem.ts';
import { currentScene } from '../scenes/catalog.ts';
import { startReconciliation } from '../tasks/cancel-reconciliation.ts';
import { recallTasksByKey } from '../tasks/control.ts';
import { byId, routesUsing } from './route.ts';

const route = routesUsing<'main' | 'inbox' | 'queues' | 'retention' | 'files'>();

function checkRange({ from = -Infinity, to = Infinity }: { from?: number; to?: number }): void {
  if (from > to) throw invalid('to: must not be earlier than from');
}

export const notificationRoutes = [
  route({
    method: 'GET',
    path: '/v1/notifications/{id}',
    summary: "Read a notification's status and attempts",
    access: 'read',
    params: byId,
    response: NotificationView,
    handle: async (services, { caller, params }) =>
      describeNotification(services, await loadNotification(services.inbox, caller.tenant.id, params.id)),
  }),
  route({
    method: 'GET',
    path: '/v1/notifications',
    summary: 'Find notifications by user or by business id, newest first',
    access: 'read',
    query: z.strictObject({ ...paging, ...search }),
    response: pageOf(NotificationView),
    handle(services, { caller: { tenant }, query: { user, bizId, ...page } }) {
      if (user && !bizId) return listByUser(services, tenant.id, user, page);
      if (bizId && !user) return listByBusinessKey(services, tenant.id, bizId, page);
      throw invalid('query: needs either user or bizId');
    },
  }),
  route({
    method: 'POST',
    path: '/v1/notifications/{id}/publish',
    summary: 'Send a draft',
    access: 'send',
    params: byId,
    body: z.strictObject({ sendAt: instant.optional() }),
    response: NotificationView,
    async handle(services, { caller, params, body }) {
      const load = () => loadNotification(services.inbox, caller.tenant.id, params.id);
      await publishDraft(services, await load(), body.sendAt);
      return describeNotification(services, await load());
    },
  }),
  route({
    method: 'POST',
    path: '/v1/notifications/{id}/recall',
    summary: 'Stop a notification and take it out of the inbox',
    access: 'send',
    params: byId,
    response: NotificationView,
    async handle(services, { caller, params }) {
      return describeNotification(
        services,
        await recall(services, await loadNotification(services.inbox, caller.tenant.id, params.id)),
      );
    },
  }),
  route({
    method: 'POST',
    path: '/v1/notifications/cancel',
    summary: "Recall a scene's notifications by business key, even those that have yet to arrive",
    access: 'send',
    body: Cancellation,
    response: z.object({
      notifications: z.array(NotificationView.pick({ id: true, user: true, status: true })),
      tasks: z
        .array(z.string())
        .optional()
        .describe('The tasks that it recalled, and the schedules that it cancelled.'),
    }),
    async handle(services, { caller, body: { scene, bizId, dedupeKey, to } }) {
      const users = to === undefined ? undefined : [...new Set([to].flat())];
      const target = await currentScene(services.main, caller, scene);
      const key = bizId ?? dedupeKey ?? '';
      const notifications = await cancelByKey(services, caller.tenant.id, target, key, users);
      const tasks = users ? [] : await recallTasksByKey(services, caller.tenant.id, scene, key, caller.actor);
      if (!users) await startReconciliation(services, { tenant: caller.tenant.id, scene, key, by: caller.actor });
      return {
        notifications: notifications.map((notification) => ({
          id: idOf(notification),
          user: notification.user,
          status: statusOf(notification),
        })),
        tasks: tasks.length ? tasks : undefined,
      };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/notifications/{id}/retry',
    summary: 'Try the channels that failed for good again',
    access: 'send',
    params: byId,
    response: NotificationView,
    async handle(services, { caller, params }) {
      return describeNotification(
        services,
        await retryNotification(services, await loadNotification(services.inbox, caller.tenant.id, params.id)),
      );
    },
  }),
  route({
    method: 'GET',
    path: '/v1/failures',
    summary: 'List the notifications that failed for good, or those that are being retried, latest first',
    access: 'read',
    query: z.strictObject({
      ...paging,
      from: instant.optional(),
      to: instant.optional(),
      state: z.enum(['failed', 'retrying']).default('failed'),
    }),
    response: pageOf(NotificationView),
    handle(services, { caller, query }) {
      checkRange(query);
      return listFailures(services, caller.tenant.id, query);
    },
  }),
  route({
    method: 'POST',
    path: '/v1/failures/retry',
    summary: 'Try again everything that failed for good in a time range',
    access: 'admin',
    body: RetryRequest,
    status: 202,
    response: RetryRun,
    async handle(services, { caller: { tenant }, body, idempotencyKey, audit }) {
      checkRange(body);
      const id = creationId(tenant.id, 'retry', idempotencyKey);
      await audit?.({ target: id });
      return startRetry(services, tenant.id, id, body);
    },
  }),
  route({
    method: 'GET',
    path: '/v1/failures/retries/{id}',
    summary: 'Read how far a retry of a time range has come',
    access: 'read',
    params: byId,
    response: RetryRun,
    handle: ({ main }, { caller, params }) => findRetry(main, caller.tenant.id, params.id),
  }),
];

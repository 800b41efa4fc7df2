import { Accepted, NotificationRequest } from '../contract/messages.ts';
import { Token, TokenRequest } from '../contract/tokens.ts';
import { issueToken } from '../directory/tokens.ts';
import { findUser, requireActive } from '../directory/users.ts';
import { acceptWhole } from '../intake/requests.ts';
import { randomId } from '../platform/ids.ts';
import { iso } from '../platform/time.ts';
import { routesUsing } from './route.ts';

const route = routesUsing<'main' | 'inbox' | 'queues' | 'masterKey' | 'retention' | 'files'>();

/** The two calls that a business system makes all day. */
export const sendRoutes = [
  route({
    method: 'POST',
    path: '/v1/notifications',
    summary: 'Send a scene to users, or to an audience',
    access: 'send',
    body: NotificationRequest,
    status: 202,
    response: Accepted,
    async handle(services, { caller, body, idempotencyKey }) {
      const fallbackKey = idempotencyKey ?? randomId();
      const request = {
        settings: caller,
        event: body.scene,
        message: body,
        fallbackKey,
        actor: caller.actor,
        mayActFor: () => caller.operator,
      };
      const { notifications, tasks } = await acceptWhole(services, request);
      return { notifications, ...(tasks[0] && { taskId: tasks[0].id, tasks }) };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/tokens',
    summary: "Issue a token for a user's inbox",
    access: 'send',
    body: TokenRequest,
    response: Token,
    async handle(services, { caller: { tenant }, body }) {
      const user = requireActive('user', body.user, await findUser(services.main, tenant.id, body.user));
      const { token, expiresAt } = await issueToken(services, tenant.id, user, body.ttlSeconds);
      return { token, expiresAt: iso(expiresAt) };
    },
  }),
];

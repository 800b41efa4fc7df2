import * as z from 'zod';
import { pageOf, paging, tenantId, userId } from '../contract/fields.ts';
import { ErasureView, RemovalView, UserRecord } from '../contract/privacy.ts';
import { findUser } from '../directory/users.ts';
import { findErasure, startErasure } from '../privacy/erasure.ts';
import { choicesOf, exportUser } from '../privacy/export.ts';
import { findRemoval, startRemoval } from '../privacy/removal.ts';
import { routesUsing } from './route.ts';
import { describeUser } from './users.ts';

const route = routesUsing<'main' | 'inbox' | 'queues' | 'sockets'>();
const oneUser = z.strictObject({ user: userId });
const params = z.object({ id: tenantId });

export const privacyRoutes = [
  route({
    method: 'GET',
    path: '/v1/users/export',
    summary: 'List all that is held about one user',
    access: 'admin',
    audited: true,
    query: oneUser.extend(paging),
    response: pageOf(UserRecord),
    async handle(services, { caller, query }) {
      const [{ main }, tenant] = [services, caller.tenant.id];
      const user = query.cursor === undefined && (await findUser(main, tenant, query.user));
      if (!user) return exportUser(services, caller, query, []);
      const [view, choices] = await Promise.all([describeUser(main, tenant, user), choicesOf(main, tenant, user)]);
      return exportUser(services, caller, query, [{ type: 'profile', ...view, ...choices }]);
    },
  }),
  route({
    method: 'POST',
    path: '/v1/users/erase',
    summary: 'Shut a user out at once, and erase their data for good',
    access: 'admin',
    body: oneUser,
    status: 202,
    response: ErasureView,
    handle: (services, { caller, body }) => startErasure(services, caller.tenant.id, body.user),
  }),
  route({
    method: 'GET',
    path: '/v1/users/erasure',
    summary: 'Read whether a user is still being erased',
    access: 'read',
    query: oneUser,
    response: ErasureView,
    handle: ({ main }, { caller, query }) => findErasure(main, caller.tenant.id, query.user),
  }),
  route({
    method: 'DELETE',
    path: '/v1/tenants/{id}',
    summary: 'Shut a tenant out at once, and delete all that it has',
    access: 'operator',
    params,
    query: z.strictObject({ archives: RemovalView.shape.archives.default('keep').describe('Of its closed notices.') }),
    status: 202,
    response: RemovalView,
    handle: (services, { params, query }) => startRemoval(services, params.id, query.archives),
  }),
  route({
    method: 'GET',
    path: '/v1/tenants/{id}/removal',
    summary: "Read how far a tenant's removal has come",
    access: 'operator',
    params,
    response: RemovalView,
    handle: ({ main }, { params }) => findRemoval(main, params.id),
  }),
];

import * as z from 'zod';
import { pageOf, paging } from '../contract/fields.ts';
import { AuditView } from '../contract/tenants.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { listActions } from '../directory/audit.ts';
import { iso } from '../platform/time.ts';
import { routesUsing } from './route.ts';

export const auditRoutes = [
  routesUsing<'main'>()({
    method: 'GET',
    path: '/v1/audit',
    summary: `List administrative actions, latest first. Those on the whole deployment are under ${ALL_TENANTS}.`,
    access: 'admin',
    shared: true,
    query: z.strictObject(paging),
    response: pageOf(AuditView),
    async handle({ main }, { caller, query }) {
      const page = await listActions(main, caller.tenant.id, query);
      return {
        ...page,
        items: page.items.map(({ at, actor, action, target, fields, createdKey, outcome = 'done' }) => ({
          at: iso(at),
          actor,
          action,
          target,
          fields,
          createdKey,
          outcome,
        })),
      };
    },
  }),
];

import * as z from 'zod';
import { pageOf, paging } from '../contract/fields.ts';
import { AuditView } from '../contract/tenants.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { listActions, recordAction } from '../directory/audit.ts';
import type { Needs } from '../platform/services.ts';
import { iso } from '../platform/time.ts';
import { type AnyRoute, routesUsing, type Server } from './route.ts';

/** Has a route that changes something with an administrator's or the operator's rights, or is `audited`, leave an audit entry. */
export function audited<S extends Needs<'main'>>(route: AnyRoute<S>): AnyRoute<S> {
  const administers = route.method !== 'GET' && (route.access === 'admin' || route.access === 'operator');
  if (!administers && !route.audited) return route;
  return {
    ...route,
    async handle(services, call) {
      const result = await route.handle(services, call);
      const caller = call.caller as Server | undefined;
      const created = (result as { id?: string } | undefined)?.id;
      await recordAction(services.main, caller?.tenant.id ?? ALL_TENANTS, {
        actor: caller?.actor ?? 'operator',
        action: `${route.method} ${route.path}`,
        target: Object.values(call.params ?? {}).join('/') || created,
        fields: Object.keys(call.body ?? {}),
      });
      return result;
    },
  };
}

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
        items: page.items.map(({ at, actor, action, target, fields }) => ({
          at: iso(at),
          actor,
          action,
          target,
          fields,
        })),
      };
    },
  }),
];

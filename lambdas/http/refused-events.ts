import { pageOf } from '../contract/fields.ts';
import { RefusalQuery, RefusedEvent } from '../contract/notifications.ts';
import { ALL_TENANTS, LANES } from '../contract/vocabulary.ts';
import { runEvent } from '../intake/events.ts';
import {
  deleteRefusal,
  describeWithUsers,
  listRefusals,
  loadRefusal,
  reasonsOf,
  storeRefusal,
} from '../intake/refusals.ts';
import { Problem } from '../platform/problem.ts';
import { byId, routesUsing } from './route.ts';

const route = routesUsing<'main' | 'inbox' | 'queues' | 'retention' | 'files'>();

export const refusedEventRoutes = [
  route({
    method: 'GET',
    path: '/v1/refused-events',
    summary: `List refused events, latest first. Under ${ALL_TENANTS} are those whose tenant or source was wrong.`,
    access: 'read',
    shared: true,
    query: RefusalQuery,
    response: pageOf(RefusedEvent),
    handle: ({ main }, { caller, query }) => listRefusals(main, caller.tenant, query),
  }),
  route({
    method: 'GET',
    path: '/v1/refused-events/{id}',
    summary: 'Read a refused event',
    access: 'read',
    shared: true,
    params: byId,
    response: RefusedEvent,
    handle: async ({ main }, { caller, params }) =>
      describeWithUsers(main, caller.tenant.id, await loadRefusal(main, caller.tenant.id, params.id)),
  }),
  route({
    method: 'POST',
    path: '/v1/refused-events/{id}/replay',
    summary: 'Run a refused event again. It leaves the list once all of it is accepted.',
    access: 'admin',
    refusesInPart: true,
    shared: true,
    params: byId,
    async handle(services, { caller: { tenant }, params }) {
      const refusal = await loadRefusal(services.main, tenant.id, params.id);
      if (!refusal.event)
        throw new Problem('refused', refusal.code, 'The event was too large to keep, so it cannot be replayed.');
      if (refusal.withheld) {
        const detail = `The event was kept without its ${refusal.withheld}, so it cannot be replayed. Send it again.`;
        throw new Problem('conflict', `${refusal.withheld}_gone`, detail);
      }
      const { owner, problems } = await runEvent(services, refusal.event, { lanes: LANES });
      if (problems.length) await storeRefusal(services, owner, refusal.event, problems);
      if (!problems.length || owner !== tenant.id) await deleteRefusal(services.main, tenant.id, refusal);
      if (problems[0]) throw new Problem('refused', problems[0].code, reasonsOf(problems));
    },
  }),
  route({
    method: 'DELETE',
    path: '/v1/refused-events/{id}',
    summary: 'Discard a refused event',
    access: 'admin',
    shared: true,
    params: byId,
    handle: async ({ main }, { caller, params }) =>
      deleteRefusal(main, caller.tenant.id, await loadRefusal(main, caller.tenant.id, params.id)),
  }),
];

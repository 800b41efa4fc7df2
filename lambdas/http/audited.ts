import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { beginAction } from '../directory/audit.ts';
import { logError } from '../platform/log.ts';
import { orProblem, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { AnyRoute, Server } from './route.ts';

/**
 * Has a route that changes something with an administrator's or the operator's rights, or is `audited`, leave an audit
 * entry. The entry is written first and its outcome last, so a crash can hide whether a call worked but never the call.
 */
export function audited<S extends Needs<'main'>>(route: AnyRoute<S>): AnyRoute<S> {
  const administers = route.method !== 'GET' && (route.access === 'admin' || route.access === 'operator');
  if (!administers && !route.audited) return route;
  const action = `${route.method} ${route.path}`;
  // The caller still needs the answer, which may hold a key that is shown only once. The outcome stays unknown.
  const unrecorded = (error: unknown) => logError('audit_outcome_lost', error, { route: action });
  return {
    ...route,
    async handle(services, call) {
      const caller = call.caller as Server | undefined;
      const target = Object.values(call.params ?? {}).join('/') || undefined;
      const entry = await beginAction(services.main, caller?.tenant.id ?? ALL_TENANTS, {
        actor: caller?.actor ?? 'operator',
        action,
        target,
        fields: Object.keys(call.body ?? {}),
      });
      const result = await orProblem(() => route.handle(services, { ...call, audit: entry.amend }));
      if (result instanceof Problem) {
        await (route.refusesInPart ? entry.amend({ outcome: 'refused' }) : entry.remove()).catch(unrecorded);
        throw result;
      }
      const created = (result as { id?: string } | undefined)?.id;
      await entry.amend({ outcome: 'done', target: target ?? created }).catch(unrecorded);
      return result;
    },
  };
}

import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { recordAction } from '../directory/audit.ts';
import type { Needs } from '../platform/services.ts';
import type { AnyRoute, Server } from './route.ts';

/**
 * Has a route that changes something with an administrator's or the operator's rights, or is `audited`, leave an audit
 * entry.
 */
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

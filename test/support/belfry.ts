import { apiClient, putEvent } from '../../local/client.ts';
import { createTenant, type Furnishings, furnish } from '../../local/demo.ts';
import { type UseOptions, useRuntime } from './runtime.ts';

/** Any other field goes to `POST /v1/tenants`. */
export type TenantSetup = Furnishings & Record<string, unknown>;

/** Counts across files, since an instance may remember a tenant of the file before. */
let tenants = 0;

/** The whole product for one test file. docs/local.md has an example. */
export function useBelfry(options?: UseOptions) {
  const harness = useRuntime(options);

  /** A new tenant, so that no test sees another's data. */
  async function tenant({ users, scenes, accounts, ...settings }: TenantSetup = {}) {
    const { runtime } = harness;
    const { id, apiKey } = await createTenant(runtime, { id: `tenant${++tenants}`, ...settings });
    const api = apiClient(runtime, apiKey);
    await furnish(runtime, { id, apiKey }, { users, scenes, accounts });
    const [sentBefore, eventsBefore] = [runtime.standIns.sent.length, runtime.events.length];

    return {
      id,
      apiKey,
      api,
      /** Puts an event on the bus from this tenant's source. A string is sent as the whole detail. */
      putEvent: (scene: string, detail: object | string, source = id) =>
        putEvent(runtime, source, scene, typeof detail === 'string' ? detail : { tenant: id, ...detail }),
      /** What the stand-ins have accepted, from any tenant, since this one was made. */
      sent: (channel?: string) =>
        runtime.standIns.sent.slice(sentBefore).filter((item) => !channel || item.channel === channel),
      /** The events that Belfry has put on the bus since this tenant was made. */
      statusEvents: () => runtime.events.slice(eventsBefore).filter(({ source }) => source === 'belfry'),
      async asUser(user: string | number) {
        const { token } = await api.ok('POST', '/v1/tokens', { user });
        const own = apiClient(runtime, token);
        return {
          token,
          api: own,
          inbox: async (query = '') => (await own.ok('GET', `/v1/inbox${query}`)).items,
          socket: () => harness.socket(`?token=${encodeURIComponent(token)}`),
        };
      },
    };
  }

  return Object.assign(harness, {
    tenant,
    /** Calls the API with this key or token, or with none. */
    as: (credential?: string) => apiClient(harness.runtime, credential),
    /** Calls the API with the operator key, acting for a tenant if one is named. */
    operator: (forTenant?: string) =>
      apiClient(harness.runtime, harness.runtime.operatorKey, forTenant ? { 'belfry-tenant': forTenant } : {}),
  });
}

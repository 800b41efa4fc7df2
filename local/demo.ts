import { apiClient, putEvent } from './client.ts';
import { DEMO_NAMES, DEMO_ORDER, DEMO_SCENES, DEMO_TENANTS, demoUsers } from './demo-data.ts';
import type { Runtime } from './runtime.ts';

export interface DemoTenant {
  id: string;
  apiKey: string;
}

export interface Furnishings {
  users?: object[];
  /** Definitions by code. */
  scenes?: Record<string, object>;
  /** False leaves the channels without accounts. */
  accounts?: boolean;
}

/** Creates a tenant that may send through the stand-ins for SES and SNS. A repeat gives the same key. */
export function createTenant(runtime: Runtime, settings: { id: string }): Promise<DemoTenant> {
  const body = { identities: [`${settings.id}.example.com`, 'sns'], ...settings };
  return apiClient(runtime, runtime.operatorKey).ok('POST', '/v1/tenants', body, { 'idempotency-key': settings.id });
}

/** The stand-ins take far more than the real providers, so a test's burst need not be spread over seconds. */
const unhurried = (account: object) => ({ ...account, perMinute: 600_000 });

/** Gives a tenant its users, its scenes and an account with every stand-in. */
export async function furnish(
  runtime: Runtime,
  tenant: DemoTenant,
  { users, scenes = {}, accounts = true }: Furnishings,
) {
  const api = apiClient(runtime, tenant.apiKey);
  const channels = accounts ? Object.entries(runtime.standIns.demoAccounts(tenant.id)) : [];
  // Side by side, because each change waits until every instance can see it.
  await Promise.all([
    ...channels.map(([channel, list]) =>
      api.ok('PUT', `/v1/channels/${channel}/accounts`, { accounts: list.map(unhurried) }),
    ),
    ...Object.entries(scenes).map(([code, scene]) => api.ok('PUT', `/v1/scenes/${code}`, scene)),
    users && api.ok('POST', '/v1/users', { users }),
  ]);
}

/** Seeds the demo tenants through the public API. A finished tenant is left as the developer has changed it. */
export function seed(runtime: Runtime): Promise<DemoTenant[]> {
  const { setting, save } = runtime.database;
  return Promise.all(
    DEMO_TENANTS.map(async (settings) => {
      const { id } = settings;
      const saved = setting(`demo key ${id}`);
      if (saved) return { id, apiKey: saved };
      const { apiKey } = await createTenant(runtime, settings);
      await furnish(runtime, { id, apiKey }, { users: demoUsers(id), scenes: DEMO_SCENES });
      await apiClient(runtime, apiKey).ok('PATCH', '/v1/display-names', DEMO_NAMES);
      save(`demo key ${id}`, apiKey);
      return { id, apiKey };
    }),
  );
}

/** Sends the demo order through the bus, and describes what arrived. */
export async function sendDemoOrder(runtime: Runtime): Promise<string[]> {
  const { tenant, to, bizId } = DEMO_ORDER;
  await putEvent(runtime, tenant, 'order:paid', DEMO_ORDER);
  const server = apiClient(runtime, runtime.operatorKey, { 'belfry-tenant': tenant });
  const { token } = await server.ok<{ token: string }>('POST', '/v1/tokens', { user: to });
  await runtime.idle();
  type Inbox = { items: { title: string; body: string; bizId?: string }[] };
  const { items } = await apiClient(runtime, token).ok<Inbox>('GET', '/v1/inbox');
  const line = (channel: string, address: string, text = '') => `  ${channel.padEnd(6)} ${address.padEnd(23)} ${text}`;
  return [
    `Put order:paid for order ${bizId} on the bus. It arrived as:`,
    ...items.filter((item) => item.bizId === bizId).map(({ title, body }) => line('inbox', to, `${title}: ${body}`)),
    ...runtime.standIns.sent.map(({ channel, to, subject, text }) => line(channel, to, subject ?? text)),
  ];
}

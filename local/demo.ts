import { type Api, apiClient, putEvent } from './client.ts';
import { DEMO_ORDER, DEMO_SCENES, DEMO_TENANTS, demoUsers } from './demo-data.ts';
import type { Runtime } from './runtime.ts';

export interface Tenant {
  id: string;
  apiKey: string;
}

/** Creates a tenant that may send through the stand-ins for SES and SNS. */
export function createTenant(runtime: Runtime, settings: { id: string }): Promise<Tenant> {
  const identities = [`${settings.id}.example.com`, 'sns'];
  return apiClient(runtime, runtime.operatorKey).ok('POST', '/v1/tenants', { identities, ...settings });
}

/** Sets up every channel against the stand-ins. */
export async function connectChannels(runtime: Runtime, tenant: string, api: Api): Promise<void> {
  for (const [channel, accounts] of Object.entries(runtime.standIns.demoAccounts(tenant))) {
    await api.ok('PUT', `/v1/channels/${channel}/accounts`, { accounts });
  }
}

/** Seeds the demo tenants through the public API. A finished tenant is left as the developer has changed it. */
export async function seed(runtime: Runtime): Promise<Tenant[]> {
  const { setting, save } = runtime.database;
  const tenants: Tenant[] = [];
  for (const settings of DEMO_TENANTS) {
    const { id } = settings;
    const apiKey = setting(`demo key ${id}`) ?? (await createTenant(runtime, settings)).apiKey;
    save(`demo key ${id}`, apiKey);
    tenants.push({ id, apiKey });
    if (setting(`demo seeded ${id}`)) continue;
    const api = apiClient(runtime, apiKey);
    await connectChannels(runtime, id, api);
    await api.ok('POST', '/v1/users', { users: demoUsers(id) });
    for (const [code, scene] of Object.entries(DEMO_SCENES)) await api.ok('PUT', `/v1/scenes/${code}`, scene);
    save(`demo seeded ${id}`, 'yes');
  }
  return tenants;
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

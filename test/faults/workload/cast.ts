// Every tenant has the same users, scenes and business keys, so any key or cache that leaves the tenant out collides.
// Only addresses and text tell them apart.
import type { Api, World } from '../world.ts';

export const TENANTS = ['acme', 'bolt', 'cove'];
export const USERS = ['u0', 'u1', 'u2', 'u3', 'u4', 'u5', 'u6', 'u7'];
/** They never open their inbox during the faults, so a recall can race their rows without upsetting a badge check. */
export const UNWATCHED = USERS.slice(6);

/** Stands in the text of one message, on every channel. */
export const labelOf = (tenant: string, key: string) => `${tenant}.${key}`;
export const LABEL = new RegExp(`(?:${TENANTS.join('|')})\\.k\\d{3}`, 'g');
export const RECIPIENT = /u\d(?=@|%40|-phone)|20255501\d\d/;

export const titleOf = (tenant: string, scene: string, key: string) => `${tenant}/${scene} ${labelOf(tenant, key)}`;

export const addressesOf = (tenant: string, user: string) => ({
  email: `${user}@${tenant}.example.com`,
  sms: `+120255501${TENANTS.indexOf(tenant)}${USERS.indexOf(user)}`,
  app_push: `${tenant}-${user}-phone`,
});

export const SCENES = {
  note: { lane: 'transactional', category: 'notes', channels: ['in_app'] },
  order: { lane: 'transactional', category: 'orders', channels: ['in_app', 'email', ['sms', 'app_push']] },
  refund: { lane: 'transactional', category: 'orders', channels: ['in_app', 'app_push'], retries: 0 },
  audit: { lane: 'system', channels: ['in_app'], trigger: { event: 'refund' } },
  report: { lane: 'system', channels: ['in_app', ['email', 'sms']] },
  coupon: { lane: 'marketing', category: 'promotions', channels: ['in_app', ['email', 'app_push']] },
  likes: { lane: 'transactional', channels: ['in_app', 'email'], digest: { windowSeconds: 150 } },
};

export const scenesStartedBy = (event: string) =>
  Object.keys(SCENES).filter((code) => code === event || SCENES[code].trigger?.event === event);

function definitionOf(tenant: string, code: string) {
  const labels = SCENES[code].digest ? '{% for event in events %} {{ event.label }}{% endfor %}' : ' {{ label }}';
  const text = `${tenant}/${code}${labels}`;
  const templates = {
    in_app: { title: text },
    email: { subject: text, text },
    sms: { body: text },
    app_push: { title: text, body: text },
  };
  return { ...SCENES[code], templates };
}

export interface Tenant {
  id: string;
  api: Api;
  /** By channel. */
  accounts: Record<string, object[]>;
}

export async function createTenant(world: World, id: string, moreScenes: object): Promise<Tenant> {
  const operator = world.as((await world.addresses()).operatorKey);
  const settings = { id, identities: [`${id}.example.com`, 'sns'], statusEvents: id === TENANTS[0] };
  const { apiKey } = await operator.ok('POST', '/v1/tenants', settings, { 'idempotency-key': id });
  const api = world.as(apiKey);
  const accounts = await world.command('accounts', id);
  const users = USERS.map((user) => {
    const { email, sms, app_push } = addressesOf(id, user);
    return { id: user, email, phone: sms, pushTokens: [app_push], attributes: { team: teamOf(user) } };
  });
  await Promise.all([
    api.ok('POST', '/v1/users', { users }),
    ...Object.entries(moreScenes).map(([code, scene]) => api.ok('PUT', `/v1/scenes/${code}`, scene)),
    ...[...Object.keys(addressesOf(id, '')), 'mini_program'].map((channel) =>
      api.ok('PUT', `/v1/channels/${channel}/accounts`, { accounts: accounts[channel] }),
    ),
    ...Object.keys(SCENES).map((code) => api.ok('PUT', `/v1/scenes/${code}`, definitionOf(id, code))),
  ]);
  return { id, api, accounts };
}

export const teamOf = (user: string) => (USERS.indexOf(user) % 2 ? 'odd' : 'even');

export const tokenFor = async ({ api }: Tenant, user: string): Promise<string> =>
  (await api.ok('POST', '/v1/tokens', { user })).token;

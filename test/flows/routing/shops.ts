import { expect } from 'vitest';

export const TEMPLATES = {
  in_app: { title: 'Order {{ n }}' },
  email: { subject: 'Order {{ n }}', text: 'Order {{ n }}' },
  sms: { body: 'Order {{ n }}', templateId: 'SMS_1', variables: { n: '{{ n }}' } },
  app_push: { body: 'Order {{ n }}' },
  mini_program: { templateId: 'order', variables: { thing1: '{{ n }}' } },
};

/** In the system lane by default, where nothing is retried until the clock is moved. */
export const scene = (channels, more = {}) => ({
  lane: 'system',
  channels,
  templates: TEMPLATES,
  userLimit: false,
  ...more,
});

let people = 0;

/** A user whose addresses no one else has. */
export function person(id, more = {}) {
  const n = ++people;
  const addresses = {
    email: `p${n}@example.com`,
    phone: `+86138${String(n).padStart(8, '0')}`,
    wechatOpenId: `openid-${n}`,
  };
  return { id, ...addresses, pushTokens: [`token-${n}`], ...more };
}

/**
 * A tenant with the user `u1` and the scene `s`. `providers` narrows channels to the named accounts, in that
 * order; an entry may be `{provider, perMinute}`.
 */
export async function openShop(
  belfry,
  definition,
  { providers = {}, users = [person('u1')], scenes = {}, ...settings } = {},
) {
  const shop = await belfry.tenant({ users, scenes: { ...(definition && { s: definition }), ...scenes }, ...settings });
  const { standIns } = belfry.runtime;
  const saveAccounts = (channel, list) => {
    const accounts = list.map((entry) => ({
      ...standIns.demoAccounts(shop.id)[channel].find(({ id }) => id === (entry.provider ?? entry)),
      perMinute: entry.perMinute,
    }));
    return shop.api.ok('PUT', `/v1/channels/${channel}/accounts`, { accounts });
  };
  await Promise.all(Object.entries(providers).map(([channel, list]) => saveAccounts(channel, list)));

  const addresses = new Set(
    users.flatMap((user) => [
      user.email,
      user.phone,
      user.wechatOpenId,
      ...(user.pushTokens ?? []).map((each) => each.token ?? each),
    ]),
  );
  const own = (items, channel) =>
    items.filter((item) => addresses.has(item.to) && (!channel || item.channel === channel));
  const accounts = async (channel) => (await shop.api.ok('GET', `/v1/channels/${channel}/accounts`)).accounts;
  const view = (id) => shop.api.ok('GET', `/v1/notifications/${id}`);
  let orders = 0;

  /** Gives the id as soon as the notification is accepted. */
  async function post(more = {}) {
    const n = String(++orders);
    const body = { scene: 's', to: 'u1', bizId: n, ...more, data: { n, ...more.data } };
    return (await shop.api.ok('POST', '/v1/notifications', body)).notifications[0].id;
  }

  return {
    ...shop,
    user: users[0],
    accounts,
    saveAccounts,
    view,
    post,
    sent: (channel?) => own(standIns.sent, channel),
    refused: (channel?) => own(standIns.refused, channel),
    alerts: () =>
      standIns.published.map(({ message }) => JSON.parse(message)).filter(({ tenant }) => tenant === shop.id),
    prefer: (change) => shop.api.ok('PATCH', '/v1/users/preferences', { user: 'u1', ...change }),
    suppressions: async () => (await shop.api.ok('GET', '/v1/suppressions')).items,
    /** Each delivery as `channel status reason`. */
    states: async (id) =>
      (await view(id)).deliveries.map(({ channel, status, reason }) => [channel, status, reason].join(' ').trim()),
    /** Each attempt as `provider outcome`. */
    attempts: async (id) =>
      (await view(id)).deliveries.flatMap(({ attempts }) =>
        attempts.map(({ provider, outcome }) => `${provider} ${outcome}`),
      ),
    /** Posts, and waits for all that follows at once. */
    async send(more = {}) {
      const id = await post(more);
      await belfry.idle();
      return id;
    },
    /** Has the provider of a sent item report on it. */
    async report(item, kind) {
      const { receiptUrl } = (await accounts(item.channel)).find(({ provider }) => provider === item.provider);
      const response = await standIns.sendReceipt(item, kind, receiptUrl);
      if (response) expect(response.status).toBeLessThan(300);
    },
    async receipts(item, ...kinds) {
      for (const kind of kinds) {
        await this.report(item, kind);
        await belfry.idle();
      }
    },
  };
}

/** Moves the clock to the next time at which UTC clocks show `time`, such as `14:29:00`. */
export function advanceTo(belfry, time) {
  const ahead = Date.parse(`${belfry.time().slice(0, 10)}T${time}Z`) - belfry.runtime.now();
  return belfry.advance(((ahead + 86_400_000) % 86_400_000) / 1000);
}

/** Moves the clock just past the start of a minute, so that a test has a whole rate window. Queue delays round up. */
export const nextMinute = (belfry) => belfry.advance(62 - (belfry.runtime.now() % 60_000) / 1000);

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

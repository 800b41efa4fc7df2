import pMap from 'p-map';
import * as z from 'zod';
import {
  deleteAccounts,
  ownAccounts,
  type ProviderAccount,
  receiptUrl,
  resealAccounts,
  saveAccounts,
} from '../channels/accounts.ts';
import { allProviders } from '../channels/adapters.ts';
import { AccountList, AccountsView, ChannelHealth, outsideChannel, ProviderView, Quota } from '../contract/channels.ts';
import { pageOf, paging } from '../contract/fields.ts';
import { ALL_TENANTS, LANES, OUTSIDE_CHANNELS, type OutsideChannel } from '../contract/vocabulary.ts';
import { readingOf, roomIn } from '../delivery/daily-quota.ts';
import { isDown } from '../delivery/health.ts';
import { perMinuteOf, quotaOf } from '../delivery/quotas.ts';
import { keepLinkKeys } from '../delivery/user-links.ts';
import { changeTenant, listTenants, loadSettings } from '../directory/tenants.ts';
import { notFound } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import { iso } from '../platform/time.ts';
import { pageIn } from './pages.ts';
import { routesUsing, type Server } from './route.ts';

const route = routesUsing<'main' | 'masterKey' | 'apiUrl'>();
const params = z.object({ channel: outsideChannel });

function describeDailyQuota(caller: Server, { provider }: ProviderAccount) {
  const reading = readingOf(caller, provider);
  if (reading?.perDay === undefined) return undefined;
  const waiting = LANES.filter((lane) => roomIn(reading, lane) <= 0);
  return { limit: reading.perDay, sent: caller.operator ? reading.sent : undefined, waiting, readAt: iso(reading.at) };
}

/** Settings and receipt URLs are `detailed` only for the accounts' owner. Others see that they use them. */
async function describeAccounts(
  services: Needs<'main' | 'masterKey' | 'apiUrl'>,
  caller: Server,
  channel: OutsideChannel,
  detailed = true,
) {
  const { tenant, shared } = caller;
  const own = await ownAccounts(services.main, tenant, channel);
  const accounts = (own ?? (await ownAccounts(services.main, shared, channel)) ?? []).map(async (account) => ({
    id: account.id,
    provider: account.provider.name,
    perMinute: perMinuteOf(caller, account),
    health: (await isDown(services.main, account)) ? ('down' as const) : ('up' as const),
    dailyQuota: describeDailyQuota(caller, account),
    ...(own &&
      detailed && {
        settings: account.settings as Record<string, unknown>,
        receiptUrl: account.provider.receive && (await receiptUrl(services, account)),
      }),
  }));
  return { shared: !own || tenant.id === ALL_TENANTS, accounts: await Promise.all(accounts) };
}

export const channelRoutes = [
  route({
    method: 'GET',
    path: '/v1/providers',
    summary: 'List the providers, with the settings and secrets that each takes',
    access: 'read',
    shared: true,
    query: z.strictObject(paging),
    response: pageOf(ProviderView),
    async handle(_, { caller, query }) {
      const page = pageIn(await allProviders(), 'providers', ({ name }) => name, query);
      const items = page.items.map((provider) => ({
        name: provider.name,
        channel: provider.channel,
        perMinute: quotaOf(caller, provider) ?? provider.perMinute,
        settings: z.toJSONSchema(provider.settings, { io: 'input' }),
        secrets: z.toJSONSchema(provider.secrets, { io: 'input' }),
      }));
      return { ...page, items };
    },
  }),

  route({
    method: 'PUT',
    path: '/v1/quotas/{provider}',
    summary: "Set the AWS account's quota for SES or SNS, which all tenants share",
    access: 'operator',
    params: z.object({ provider: z.string().max(64) }),
    body: Quota,
    async handle({ main }, { params: { provider }, body: { perMinute } }) {
      const isShared = (await allProviders()).some(({ name, identity }) => name === provider && identity);
      if (!isShared) throw notFound('provider with a shared quota');
      await changeTenant(main, ALL_TENANTS, (shared) => ({
        ...shared,
        quotas: { ...shared.quotas, [provider]: perMinute },
      }));
    },
  }),
  route({
    method: 'GET',
    path: '/v1/channels',
    summary: "Read the health and quotas of every channel's accounts",
    access: 'read',
    shared: true,
    response: ChannelHealth,
    async handle(services, { caller }) {
      const items = OUTSIDE_CHANNELS.map(async (channel) => ({
        channel,
        ...(await describeAccounts(services, caller, channel, false)),
      }));
      return { items: await Promise.all(items) };
    },
  }),
  route({
    method: 'PUT',
    path: '/v1/channels/{channel}/accounts',
    summary: "Set a channel's provider accounts, in failover order",
    access: 'admin',
    shared: true,
    params,
    body: AccountList,
    response: AccountsView,
    async handle(services, { caller, params: { channel }, body }) {
      await saveAccounts(services, caller.tenant, channel, body);
      return describeAccounts(
        services,
        { ...caller, ...(await loadSettings(services.main, caller.tenant.id)) },
        channel,
      );
    },
  }),
  route({
    method: 'GET',
    path: '/v1/channels/{channel}/accounts',
    summary: "Read a channel's provider accounts and their health, without secrets",
    access: 'admin',
    shared: true,
    params,
    response: AccountsView,
    handle: (services, { caller, params }) => describeAccounts(services, caller, params.channel),
  }),
  route({
    method: 'DELETE',
    path: '/v1/channels/{channel}/accounts',
    summary: "Go back to the operator's accounts for a channel",
    access: 'admin',
    shared: true,
    params,
    handle: ({ main }, { caller, params }) => deleteAccounts(main, caller.tenant.id, params.channel),
  }),
  route({
    method: 'POST',
    path: '/v1/channels/reseal',
    summary: 'Encrypt provider secrets with the newest master key, 100 tenants a call. Repeat it with each cursor.',
    access: 'operator',
    body: z.strictObject({ cursor: paging.cursor }),
    response: z.object({ cursor: z.string().optional() }),
    async handle(services, { body }) {
      // Release 0.1.0 sent links without storing their key, and this is the step before a key is dropped.
      await keepLinkKeys(services);
      const { items, cursor } = await listTenants(services.main, { ...body, limit: 100 });
      const owners = [...(body.cursor ? [] : [ALL_TENANTS]), ...items.map(({ id }) => id)];
      await pMap(owners, (owner) => resealAccounts(services, owner), { concurrency: 20 });
      return { cursor };
    },
  }),
];

import pMap from 'p-map';
import type * as z from 'zod';
import { ADDRESS_RULES, currentAddresses, spellingsOf } from '../channels/addresses.ts';
import { addDevice, removeDevice } from '../channels/app_push/devices.ts';
import { recordConsents } from '../channels/mini_program/consents.ts';
import { pageOf, userId } from '../contract/fields.ts';
import { PreferenceChange, Preferences } from '../contract/preferences.ts';
import {
  addressViews,
  Consents,
  Device,
  UserBatch,
  UserBatchResult,
  UserQuery,
  UserView,
  uncheckedUserBatch,
} from '../contract/users.ts';
import { changePreferences, preferencesOf } from '../directory/preferences.ts';
import { saveUsers } from '../directory/save-users.ts';
import type { Tenant } from '../directory/tenants.ts';
import { searchUsers } from '../directory/user-search.ts';
import { findUser, type User, userPartitions } from '../directory/users.ts';
import { closeSockets } from '../inbox/presence.ts';
import { pageThrough } from '../platform/paging.ts';
import { invalid, notFound, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { iso } from '../platform/time.ts';
import { startBackfill } from '../scheduler/backfills.ts';
import { routesUsing } from './route.ts';

const route = routesUsing<'main' | 'queues' | 'sockets'>();

export async function describeUser(main: Table, tenant: string, user: User): Promise<z.input<typeof UserView>> {
  const { id, active, locale, timezone, attributes = {} } = user;
  const addresses = await currentAddresses(main, tenant, user);
  return {
    ...{ id, active },
    ...addressViews(addresses),
    ...{ locale, timezone, attributes },
    preferences: preferencesOf(user),
    createdAt: iso(user.createdAt),
    lastSeenAt: iso(user.lastSeenAt),
  };
}

export async function loadUser(main: Table, tenant: string, id: string): Promise<User> {
  const user = await findUser(main, tenant, id);
  if (!user) throw notFound('user');
  return user;
}

async function listUsers(services: Needs<'main' | 'queues'>, tenant: Tenant, query: z.output<typeof UserQuery>) {
  const [{ main }, { id, email, phone }] = [services, query];
  if (id) return { items: [(await findUser(main, tenant.id, id)) ?? []].flat() };
  if (!email && !phone) return pageThrough<User>(main, { partitions: userPartitions(tenant.id) }, query);
  const spellings = await spellingsOf(tenant, email ? 'email' : 'sms', email ?? phone ?? '');
  await startBackfill(services, tenant);
  return searchUsers(main, tenant, email ? 'email' : 'phone', spellings, query);
}

const idIn = (user: unknown) => userId.safeParse((user as { id?: unknown } | null)?.id).data ?? '';

const answersIn = ({ templates }: z.output<typeof Consents>) =>
  Object.fromEntries(
    Object.entries(templates)
      .filter(([, answer]) => answer !== 'filter')
      .map(([template, answer]) => [template, answer.startsWith('accept')]),
  );

export const userRoutes = [
  route({
    method: 'POST',
    path: '/v1/users',
    summary: 'Create or change users. One with a bad field is reported, and stops no other.',
    access: 'admin',
    body: uncheckedUserBatch,
    documentedBody: UserBatch,
    maxBytes: 4 * 1024 * 1024,
    response: UserBatchResult,
    async handle(services, { caller: { tenant }, body: { users } }) {
      const results = await saveUsers(services.main, tenant, users, ADDRESS_RULES);
      const rejected = results.flatMap((result, index) =>
        result instanceof Problem ? [{ index, id: idIn(users[index]), reason: result.message }] : [],
      );
      if (rejected.length === users.length) throw invalid(`users.0.${rejected[0]?.reason}`);
      const deactivated = results.filter((result): result is User => !(result instanceof Problem) && !result.active);
      await pMap(deactivated, (user) => closeSockets(services, tenant.id, user.sk), { concurrency: 100 });
      return { saved: users.length - rejected.length, rejected };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/users',
    summary: 'List users, or find them by id, email or phone',
    access: 'read',
    query: UserQuery,
    response: pageOf(UserView),
    async handle(services, { caller: { tenant }, query }) {
      const page = await listUsers(services, tenant, query);
      const users = page.items.filter(({ erasing }) => !erasing);
      return { ...page, items: await Promise.all(users.map((user) => describeUser(services.main, tenant.id, user))) };
    },
  }),
  route({
    method: 'PATCH',
    path: '/v1/users/preferences',
    summary: "Change a user's preferences from a server",
    access: 'admin',
    body: PreferenceChange.extend({ user: userId }),
    response: Preferences,
    async handle({ main }, { caller, body: { user, ...change } }) {
      return changePreferences(main, await loadUser(main, caller.tenant.id, user), change);
    },
  }),
  route({
    method: 'POST',
    path: '/v1/users/consents',
    summary: "Record a user's answers to WeChat's subscribe prompt from a server",
    access: 'admin',
    body: Consents.extend({ user: userId }),
    handle: async ({ main }, { caller, body }) =>
      recordConsents(main, await loadUser(main, caller.tenant.id, body.user), answersIn(body)),
  }),
  route({
    method: 'POST',
    path: '/v1/consents',
    summary: "Record the user's answers to WeChat's subscribe prompt",
    access: 'user',
    body: Consents,
    handle: ({ main }, { caller, body }) => recordConsents(main, caller.user, answersIn(body)),
  }),
  route({
    method: 'POST',
    path: '/v1/devices',
    summary: "Register the user's device for push, taking it from any other user",
    access: 'user',
    body: Device,
    handle: ({ main }, { caller, body }) => addDevice(main, caller.tenant.id, caller.user, body),
  }),
  route({
    method: 'POST',
    path: '/v1/devices/remove',
    summary: 'Stop push to a device, at sign-out',
    access: 'user',
    body: Device.pick({ token: true }),
    handle: ({ main }, { caller, body }) => removeDevice(main, caller.user, body.token),
  }),
];

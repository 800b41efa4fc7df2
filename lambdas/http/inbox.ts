import * as z from 'zod';
import { category, instant, pageOf } from '../contract/fields.ts';
import { InboxCount, InboxItem, InboxQuery } from '../contract/inbox.ts';
import { notificationId } from '../contract/notifications.ts';
import { PreferenceChange, Preferences } from '../contract/users.ts';
import { changePreferences, preferencesOf } from '../directory/preferences.ts';
import type { Session } from '../directory/tokens.ts';
import { type Action, act, archive, markRead, markUnread, remove, snooze, unarchive } from '../inbox/actions.ts';
import { listInbox } from '../inbox/feed.ts';
import { inboxPartition, keyOfId } from '../inbox/row.ts';
import { countUnread, markAllRead } from '../inbox/unread.ts';
import { invalid, notFound } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { DAY } from '../platform/time.ts';
import { byId, routesUsing } from './route.ts';

const route = routesUsing<'main' | 'inbox' | 'socketUrl'>();
const inCategory = z.strictObject({ category: category.optional() });

const partitionOf = ({ tenant, user }: Session) => inboxPartition(tenant.id, user.sk);

async function actOn(inbox: Table, session: Session, id: string, action: Action): Promise<void> {
  const key = keyOfId(session.tenant.id, id);
  if (!notificationId.safeParse(id).success || key.pk !== partitionOf(session)) throw notFound('inbox item');
  await act(inbox, key, action);
}

const itemRoute = (method: 'POST' | 'DELETE', suffix: string, summary: string, action: Action) =>
  route({
    method,
    path: `/v1/inbox/{id}${suffix}`,
    summary,
    access: 'user',
    params: byId,
    handle: ({ inbox }, { caller, params }) => actOn(inbox, caller, params.id, action),
  });

/** What a signed-in user's browser calls. */
export const inboxRoutes = [
  route({
    method: 'GET',
    path: '/v1/inbox',
    summary: 'List the inbox, newest first',
    access: 'user',
    query: InboxQuery,
    response: pageOf(InboxItem),
    handle: (services, { caller, query }) => listInbox(services, partitionOf(caller), query),
  }),
  route({
    method: 'GET',
    path: '/v1/inbox/count',
    summary: 'Count what is unread',
    access: 'user',
    query: inCategory,
    response: InboxCount,
    handle: ({ inbox }, { caller, query }) => countUnread(inbox, partitionOf(caller), query.category),
  }),
  route({
    method: 'GET',
    path: '/v1/inbox/session',
    summary: 'Say who is signed in, and where to open the socket',
    access: 'user',
    response: z.object({ tenant: z.string(), user: z.string(), locale: z.string().optional(), socketUrl: z.string() }),
    handle: async ({ socketUrl }, { caller: { tenant, user } }) => ({
      tenant: tenant.id,
      user: user.id,
      locale: user.locale,
      socketUrl,
    }),
  }),
  route({
    method: 'POST',
    path: '/v1/inbox/read-all',
    summary: 'Mark everything read',
    access: 'user',
    body: inCategory,
    handle: ({ inbox }, { caller, body }) => markAllRead(inbox, partitionOf(caller), body.category),
  }),
  itemRoute('POST', '/read', 'Mark an item read', markRead),
  itemRoute('POST', '/unread', 'Mark an item unread', markUnread),
  itemRoute('POST', '/archive', 'Archive an item, which also marks it read', archive),
  itemRoute('POST', '/unarchive', 'Bring an item back from the archive', unarchive),
  itemRoute('DELETE', '', 'Delete an item', remove),
  route({
    method: 'POST',
    path: '/v1/inbox/{id}/snooze',
    summary: 'Hide an item until a time, when it comes back unread',
    access: 'user',
    params: byId,
    body: z.strictObject({ until: instant }),
    async handle({ inbox }, { caller, params, body: { until } }) {
      if (until <= Date.now() || until > Date.now() + 90 * DAY) throw invalid('until: must be within the next 90 days');
      await actOn(inbox, caller, params.id, snooze(until));
    },
  }),
  route({
    method: 'GET',
    path: '/v1/preferences',
    summary: "Read the user's preferences",
    access: 'user',
    response: Preferences,
    handle: async (_, { caller }) => preferencesOf(caller.user),
  }),
  route({
    method: 'PATCH',
    path: '/v1/preferences',
    summary: "Change the user's preferences",
    access: 'user',
    body: PreferenceChange,
    response: Preferences,
    handle: ({ main }, { caller, body }) => changePreferences(main, caller.user, body),
  }),
];

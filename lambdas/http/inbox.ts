import * as z from 'zod';
import { viewerOf } from '../announcements/in-inbox.ts';
import { category, instant, pageOf } from '../contract/fields.ts';
import { Highlights, InboxCount, InboxItem, InboxQuery } from '../contract/inbox.ts';
import { PreferenceChange, Preferences } from '../contract/preferences.ts';
import { changePreferences, preferencesOf } from '../directory/preferences.ts';
import { act } from '../inbox/actions.ts';
import { listInbox } from '../inbox/feed.ts';
import { highlightsOf } from '../inbox/highlights.ts';
import { countUnread, markAllRead } from '../inbox/unread.ts';
import type { InboxEvent } from '../notifications/inbox-state.ts';
import { invalid } from '../platform/problem.ts';
import { fitsInResponse } from '../platform/response-size.ts';
import { DAY } from '../platform/time.ts';
import { byId, routesUsing } from './route.ts';

const route = routesUsing<'main' | 'inbox' | 'socketUrl'>();
const inCategory = z.strictObject({ category: category.optional() });

const itemRoute = (method: 'POST' | 'DELETE', suffix: string, summary: string, action: InboxEvent) =>
  route({
    method,
    path: `/v1/inbox/{id}${suffix}`,
    summary,
    access: 'user',
    params: byId,
    handle: (services, { caller, params }) => act(services, viewerOf(services, caller), params.id, action),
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
    handle: (services, { caller, query }) => listInbox(services, viewerOf(services, caller), query),
  }),
  route({
    method: 'GET',
    path: '/v1/inbox/count',
    summary: 'Count what is unread',
    access: 'user',
    query: inCategory,
    response: InboxCount,
    handle: (services, { caller, query }) => countUnread(services, viewerOf(services, caller), query.category),
  }),
  route({
    method: 'GET',
    path: '/v1/inbox/highlights',
    summary: 'List the banners to show and the items that await acknowledgement',
    access: 'user',
    response: Highlights,
    async handle(services, { caller }) {
      const { banners, pending } = await highlightsOf(services, viewerOf(services, caller));
      // What is left out comes forward as the newer ones are dealt with.
      for (let most = Math.max(banners.length, pending.length); ; most = Math.ceil(most / 2)) {
        const shown = { banners: banners.slice(0, most), pending: pending.slice(0, most) };
        if (fitsInResponse(JSON.stringify(shown))) return shown;
      }
    },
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
    handle: (services, { caller, body }) => markAllRead(services, viewerOf(services, caller), body.category),
  }),
  itemRoute('POST', '/read', 'Mark an item read', { type: 'read' }),
  itemRoute('POST', '/unread', 'Mark an item unread', { type: 'unread' }),
  itemRoute('POST', '/archive', 'Archive an item, which also marks it read', { type: 'archive' }),
  itemRoute('POST', '/unarchive', 'Bring an item back from the archive', { type: 'unarchive' }),
  itemRoute('POST', '/ack', 'Acknowledge a notice or an announcement, which also marks it read', {
    type: 'acknowledge',
  }),
  itemRoute('DELETE', '', 'Delete an item, or dismiss an announcement', { type: 'delete' }),
  route({
    method: 'POST',
    path: '/v1/inbox/{id}/snooze',
    summary: 'Hide an item until a time, when it comes back unread',
    access: 'user',
    params: byId,
    body: z.strictObject({ until: instant }),
    async handle(services, { caller, params, body: { until } }) {
      if (until <= Date.now() || until > Date.now() + 90 * DAY) throw invalid('until: must be within the next 90 days');
      await act(services, viewerOf(services, caller), params.id, { type: 'snooze', until });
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

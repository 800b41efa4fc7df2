// The pages behind the links in a message. The token in the URL is their credential.
import { html } from 'hono/html';
import * as z from 'zod';
import type { Preferences } from '../../contract/preferences.ts';
import { PREFERENCE_PAGE, readLink } from '../../delivery/user-links.ts';
import { namerFor } from '../../directory/display-names.ts';
import { timezoneOf } from '../../directory/locales.ts';
import { changePreferences, optOut, preferencesOf } from '../../directory/preferences.ts';
import { findSettings } from '../../directory/tenants.ts';
import { type User, userKey } from '../../directory/users.ts';
import { invalid } from '../../platform/problem.ts';
import type { Needs } from '../../platform/services.ts';
import { readBytes } from '../app.ts';
import { categoriesFor } from '../categories.ts';
import { routesUsing } from '../route.ts';
import { displayName, type PageOutcome, preferenceForm } from './form.ts';
import { type PageHtml, pageResponse } from './layout.ts';
import { readSubmission, undoOf } from './submission.ts';
import { languageFor } from './words.ts';

type Visiting = Needs<'main' | 'masterKey'>;

/** Gives what a link leads to, or the page that says that it leads nowhere. */
async function openLink(services: Visiting, request: Request, token: string, unsubscribes: boolean) {
  const { main } = services;
  const [tenant, handle = '', category] = (await readLink(services, token)) ?? [];
  if (!tenant || (unsubscribes && !category)) {
    if (!request.headers.get('accept')?.includes('text/html')) throw invalid('token: this link is not complete');
    const look = languageFor(request);
    return pageResponse(look, html`<h1>${look.words.invalid}</h1>`, 400);
  }
  const [settings, user] = await Promise.all([findSettings(main, tenant), main.get<User>(userKey(tenant, handle))]);
  const look = { settings, ...languageFor(request, settings?.tenant, user?.locale) };
  const { words } = look;
  const show = (content: PageHtml, status?: number) => pageResponse(look, content, status);
  // A deactivated user can still unsubscribe. For one who is gone, a mail program has nothing to try again.
  if (!settings || !user || user.erasing || !(user.active || unsubscribes)) {
    return show(html`<h1>${words.invalid}</h1>`, unsubscribes ? 200 : 404);
  }

  const name = await namerFor(main, settings, user.locale ?? look.language);
  const timezone = timezoneOf(settings.tenant, user);
  const action = `${PREFERENCE_PAGE}?${new URLSearchParams({ token })}`;
  return {
    ...{ user, words, timezone, action, show, category: category ?? '' },
    aboutCategory: (text: string) => text.replace('#', () => displayName(name('categories', category ?? ''), words)),
    async showForm(chosen: Preferences, outcome?: PageOutcome) {
      const categories = await categoriesFor(main, { ...settings, user: { ...user, preferences: chosen } }, name);
      const form = preferenceForm({ action, words, chosen, categories, timezone, ...outcome });
      return show(form, outcome?.refusedHours && 400);
    },
  };
}
type LinkVisit = Exclude<Awaited<ReturnType<typeof openLink>>, Response>;

const linkRoute = (
  route: { method: 'GET' | 'POST'; path: string; summary: string; accepts?: string[] },
  answer: (visit: LinkVisit, services: Visiting, request: Request) => Promise<Response>,
) =>
  routesUsing<'main' | 'masterKey'>()({
    ...route,
    access: 'open',
    query: z.looseObject({ token: z.string().max(1024) }),
    produces: ['text/html'],
    async handle(services, { query, request }) {
      const visit = await openLink(services, request, query.token, route.path !== PREFERENCE_PAGE);
      return visit instanceof Response ? visit : answer(visit, services, request);
    },
  });

export const preferencePageRoutes = [
  linkRoute({ method: 'GET', path: PREFERENCE_PAGE, summary: "Show a user's preference page" }, ({ user, showForm }) =>
    showForm(preferencesOf(user)),
  ),
  linkRoute(
    {
      method: 'POST',
      path: PREFERENCE_PAGE,
      summary: "Take the preference page's form",
      accepts: ['application/x-www-form-urlencoded'],
    },
    async ({ user, words, timezone, showForm }, { main }, request) => {
      const form = new URLSearchParams((await readBytes(request)).toString());
      const { change, refusedHours } = readSubmission(form);
      const before = preferencesOf(user);
      if (!Object.keys(change).length)
        return showForm(before, refusedHours ? { refusedHours } : { message: words.unchanged });
      const after = await changePreferences(main, user, change);
      if (form.has('undo')) return showForm(after, { message: words.undone });
      return showForm(after, { message: words.saved, undo: undoOf(change, before, after, timezone), refusedHours });
    },
  ),
  linkRoute(
    {
      method: 'GET',
      path: '/v1/unsubscribe',
      summary: 'Ask before unsubscribing. It changes nothing, because mail scanners follow links.',
    },
    ({ user, words, action, aboutCategory, show }) =>
      show(html`<h1>${aboutCategory(words.ask)}</h1>
<form method="post" class="row">
<button class="primary">${words.unsubscribe}</button>${user.active && html`<a href="${action}">${words.manage}</a>`}
</form>`),
  ),
  linkRoute(
    { method: 'POST', path: '/v1/unsubscribe', summary: 'Unsubscribe with one click (RFC 8058)' },
    async ({ user, category, words, timezone, aboutCategory, show, showForm }, { main }) => {
      const after = await optOut(main, user, category, 'email');
      const message = aboutCategory(words.done);
      if (!user.active) return show(html`<h1>${message}</h1>`);
      return showForm(after, {
        message,
        undo: undoOf({ categories: { [category]: {} } }, preferencesOf(user), after, timezone),
      });
    },
  ),
];

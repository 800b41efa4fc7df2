import { Categories, type Category, type Switchable } from '../contract/inbox.ts';
import { DisplayNames, DisplayNamesChange } from '../contract/preferences.ts';
import { CHANNELS, overridesPreferences } from '../contract/vocabulary.ts';
import { changeDisplayNames, type Namer, namerFor, ownDisplayNames } from '../directory/display-names.ts';
import { timezoneOf } from '../directory/locales.ts';
import type { Session } from '../directory/tokens.ts';
import type { Table } from '../platform/table.ts';
import { catalogOf, type SceneEntry } from '../scenes/catalog.ts';
import { routesUsing } from './route.ts';

const route = routesUsing<'main'>();
const inOrder = (a: { id: string }, b: { id: string }) => (a.id < b.id ? -1 : 1);

function switchable(scenes: SceneEntry[]): Switchable {
  const channels = CHANNELS.filter((channel) => scenes.some((scene) => scene.channels.includes(channel)));
  const optIn = channels.filter((channel) =>
    scenes.every((scene) => scene.optIn.includes(channel) || !scene.channels.includes(channel)),
  );
  return { channels, optIn };
}

export async function categoriesFor(main: Table, session: Session, name: Namer): Promise<Category[]> {
  const chosen = session.user.preferences?.scenes ?? {};
  const groups = Map.groupBy(await catalogOf(main, session), ({ category }) => category);
  const categories = [...groups].map(([id, scenes]): Category => {
    const optional = scenes.filter((scene) => !overridesPreferences(scene));
    const whole = switchable(optional);
    // The category's switch is on already, so a user has nowhere else to opt in.
    const needsOwn = ({ optIn }: Switchable) => optIn.some((channel) => !whole.optIn.includes(channel));
    return {
      ...name('categories', id),
      ...whole,
      inbox: scenes.some((scene) => scene.channels.includes('in_app')),
      critical: optional.length < scenes.length,
      withoutMarketing: switchable(optional.filter(({ lane }) => lane !== 'marketing')),
      // A scene's code is not written for users. And a scene that is alone in its category is switched with that.
      scenes: optional
        .map((scene) => ({ ...name('scenes', scene.code), ...switchable([scene]), lane: scene.lane }))
        .filter(
          (scene) =>
            Object.hasOwn(chosen, scene.id) || (optional.length > 1 && (scene.name || scene.names || needsOwn(scene))),
        )
        .sort(inOrder),
    };
  });
  return categories.sort(inOrder);
}

export const categoryRoutes = [
  // A user's route, served with the scenes so that the inbox's function need not load the template engine.
  route({
    method: 'GET',
    path: '/v1/preferences/categories',
    summary: "List the tenant's categories, and the channels that a user can choose in each",
    access: 'user',
    response: Categories,
    handle: async ({ main }, { caller }) => ({
      items: await categoriesFor(main, caller, await namerFor(main, caller, caller.user.locale)),
      timezone: timezoneOf(caller.tenant, caller.user),
    }),
  }),
  route({
    method: 'GET',
    path: '/v1/display-names',
    summary: 'Read the names under which users see categories and scenes',
    access: 'read',
    shared: true,
    response: DisplayNames,
    handle: ({ main }, { caller }) => ownDisplayNames(main, caller.tenant),
  }),
  route({
    method: 'PATCH',
    path: '/v1/display-names',
    summary: 'Name categories and scenes for users',
    access: 'admin',
    shared: true,
    body: DisplayNamesChange,
    response: DisplayNames,
    handle: ({ main }, { caller, body }) => changeDisplayNames(main, caller.tenant.id, body),
  }),
];

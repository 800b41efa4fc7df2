import { Categories, type Category } from '../contract/inbox.ts';
import { CHANNELS, overridesPreferences } from '../contract/vocabulary.ts';
import { timezoneOf } from '../directory/locales.ts';
import { catalogOf, type SceneEntry } from '../scenes/catalog.ts';
import { routesUsing } from './route.ts';

function categoryOf([id, scenes]: [string, SceneEntry[]]): Category {
  const optional = scenes.filter((scene) => !overridesPreferences(scene));
  const channels = CHANNELS.filter((channel) => optional.some((scene) => scene.channels.includes(channel)));
  return {
    id,
    inbox: scenes.some((scene) => scene.channels.includes('in_app')),
    channels,
    optIn: channels.filter((channel) =>
      optional.every((scene) => scene.optIn.includes(channel) || !scene.channels.includes(channel)),
    ),
    critical: optional.length < scenes.length,
  };
}

/** A user's route, served with the scenes so that the inbox's function need not load the template engine. */
export const categoryRoutes = [
  routesUsing<'main'>()({
    method: 'GET',
    path: '/v1/preferences/categories',
    summary: "List the tenant's categories, and the channels that a user can choose in each",
    access: 'user',
    response: Categories,
    async handle({ main }, { caller }) {
      const groups = Map.groupBy(await catalogOf(main, caller), ({ category }) => category);
      const items = [...groups].map(categoryOf).sort((a, b) => (a.id < b.id ? -1 : 1));
      return { items, timezone: timezoneOf(caller.tenant, caller.user) };
    },
  }),
];

import type { PreferenceChange, Preferences } from '../contract/preferences.ts';
import { CHANNELS, type Channel, type Lane } from '../contract/vocabulary.ts';
import type { Table } from '../platform/table.ts';
import { merged } from './merge.ts';
import { changeChoices, changeUser, type User } from './users.ts';

export const preferencesOf = (user: User): Preferences => user.preferences ?? { channels: {}, categories: {} };

const applying = (change: PreferenceChange) => (user: User) => ({
  ...user,
  preferences: merged(preferencesOf(user), change),
});

const switchName = (category: string, channel: string) => `${category} ${channel}`;

/** A switch that is set here is meant for every lane, whatever an unsubscribe link did to it before. */
export async function changePreferences(main: Table, user: User, change: PreferenceChange): Promise<Preferences> {
  const named = Object.entries(change.categories ?? {}).flatMap(([category, switches]) =>
    (switches ? Object.keys(switches) : CHANNELS).map((channel) => switchName(category, channel)),
  );
  const edit = (current: User) => {
    const kept = Object.entries(current.beforeUnsubscribe ?? {}).filter(([name]) => !named.includes(name));
    return { ...applying(change)(current), beforeUnsubscribe: kept.length ? Object.fromEntries(kept) : undefined };
  };
  return preferencesOf(await changeChoices(main, user, edit));
}

/** Stops the marketing in a category, which may hold order mail too. No limit refuses it. */
export async function optOut(main: Table, user: User, category: string, channel: Channel): Promise<void> {
  await changeUser(main, user, (current) => {
    const before = choiceInCategory(current, category, channel);
    if (before === false) return current;
    const beforeUnsubscribe = { ...current.beforeUnsubscribe, [switchName(category, channel)]: before ?? null };
    return { ...applying({ categories: { [category]: { [channel]: false } } })(current), beforeUnsubscribe };
  });
}

function choiceInCategory(user: User, category: string, channel: Channel): boolean | undefined {
  const { categories } = preferencesOf(user);
  return Object.hasOwn(categories, category) ? categories[category]?.[channel] : undefined;
}

/** What the user chose for a channel in a scene's category, if anything. Off in either place means off. */
export function choiceOf(
  user: User,
  { category, lane }: { category: string; lane: Lane },
  channel: Channel,
): boolean | undefined {
  const { channels } = preferencesOf(user);
  const earlier = lane === 'marketing' ? undefined : user.beforeUnsubscribe?.[switchName(category, channel)];
  const inCategory = earlier === undefined ? choiceInCategory(user, category, channel) : earlier;
  return channels[channel] === false ? false : (inCategory ?? channels[channel]);
}

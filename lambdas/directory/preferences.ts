import type { PreferenceChange, Preferences } from '../contract/preferences.ts';
import type { Channel } from '../contract/vocabulary.ts';
import type { Table } from '../platform/table.ts';
import { merged } from './merge.ts';
import { changeChoices, changeUser, type User } from './users.ts';

export const preferencesOf = (user: User): Preferences => user.preferences ?? { channels: {}, categories: {} };

const applying = (change: PreferenceChange) => (user: User) => ({
  ...user,
  preferences: merged(preferencesOf(user), change),
});

export async function changePreferences(main: Table, user: User, change: PreferenceChange): Promise<Preferences> {
  return preferencesOf(await changeChoices(main, user, applying(change)));
}

/** For the category of a message that the user was sent. No limit refuses it. */
export async function optOut(main: Table, user: User, category: string, channel: Channel): Promise<void> {
  await changeUser(main, user, applying({ categories: { [category]: { [channel]: false } } }));
}

/** What the user chose for a channel in a category, if anything. Off in either place means off. */
export function choiceOf(user: User, category: string, channel: Channel): boolean | undefined {
  const { channels, categories } = preferencesOf(user);
  const inCategory = Object.hasOwn(categories, category) ? categories[category]?.[channel] : undefined;
  return channels[channel] === false ? false : (inCategory ?? channels[channel]);
}

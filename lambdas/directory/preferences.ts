import type { PreferenceChange, Preferences } from '../contract/preferences.ts';
import type { Channel } from '../contract/vocabulary.ts';
import type { Table } from '../platform/table.ts';
import { merged } from './merge.ts';
import { changeUser, type User } from './users.ts';

export const preferencesOf = (user: User): Preferences => user.preferences ?? { channels: {}, categories: {} };

export async function changePreferences(main: Table, user: User, change: PreferenceChange): Promise<Preferences> {
  const edit = (current: User) => ({ ...current, preferences: merged(preferencesOf(current), change) });
  return preferencesOf(await changeUser(main, user, edit));
}

/** What the user chose for a channel in a category, if anything. Off in either place means off. */
export function choiceOf(user: User, category: string, channel: Channel): boolean | undefined {
  const { channels, categories } = preferencesOf(user);
  const inCategory = Object.hasOwn(categories, category) ? categories[category]?.[channel] : undefined;
  return channels[channel] === false ? false : (inCategory ?? channels[channel]);
}

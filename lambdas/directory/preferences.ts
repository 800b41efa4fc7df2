import type { PreferenceChange, Preferences } from '../contract/preferences.ts';
import { CHANNELS, type Channel } from '../contract/vocabulary.ts';
import type { Table } from '../platform/table.ts';
import { merged } from './merge.ts';
import { changeChoices, changeUser, type User } from './users.ts';

const storedOf = (user: User): Preferences => user.preferences ?? { channels: {}, categories: {} };

const switchName = (category: string, channel: string) => `${category} ${channel}`;

/** A category's name can hold spaces, and a channel's cannot. */
function readSwitchName(name: string) {
  const at = name.lastIndexOf(' ');
  return [name.slice(0, at), name.slice(at + 1) as Channel] as const;
}

export function preferencesOf(user: User): Preferences {
  if (!user.beforeUnsubscribe) return storedOf(user);
  const byCategory = new Map<string, object>();
  for (const [name, value] of Object.entries(user.beforeUnsubscribe)) {
    const [category, channel] = readSwitchName(name);
    byCategory.set(category, { ...byCategory.get(category), [channel]: value });
  }
  return { ...storedOf(user), beforeUnsubscribe: Object.fromEntries(byCategory) };
}

/** A switch that is set is meant for every lane, unless the change itself says what holds apart from marketing. */
function applying({ beforeUnsubscribe = {}, ...change }: PreferenceChange, user: User): User {
  const preferences = merged(storedOf(user), change);
  const earlier = new Map(Object.entries(user.beforeUnsubscribe ?? {}));
  for (const [category, switches] of Object.entries(change.categories ?? {})) {
    for (const channel of switches ? Object.keys(switches) : CHANNELS) earlier.delete(switchName(category, channel));
  }
  for (const [category, switches] of Object.entries(beforeUnsubscribe)) {
    for (const channel of CHANNELS.filter((each) => preferences.categories[category]?.[each] === false)) {
      const value = switches[channel];
      if (value !== undefined) earlier.set(switchName(category, channel), value);
    }
  }
  return { ...user, preferences, beforeUnsubscribe: earlier.size ? Object.fromEntries(earlier) : undefined };
}

export const changePreferences = async (main: Table, user: User, change: PreferenceChange): Promise<Preferences> =>
  preferencesOf(await changeChoices(main, user, (current) => applying(change, current)));

/** Stops the marketing in a category, which may hold order mail too. No limit refuses it. */
export async function optOut(main: Table, user: User, category: string, channel: Channel): Promise<Preferences> {
  const edit = (current: User) => {
    const before = storedOf(current).categories[category]?.[channel] ?? null;
    if (before === false) return current;
    const setting = (value: boolean | null) => ({ [category]: { [channel]: value } });
    return applying({ categories: setting(false), beforeUnsubscribe: setting(before) }, current);
  };
  return preferencesOf(await changeUser(main, user, edit));
}

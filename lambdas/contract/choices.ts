// What a user's preferences come to. Sending, the preference page and the inbox element all go by this file, so that
// a screen shows what a send will do. It is bundled for browsers, and so imports only types.
import type { Category, Named } from './inbox.ts';
import type { PreferenceChange, Preferences } from './preferences.ts';
import type { Channel, Lane } from './vocabulary.ts';

/** One switch. A channel's own has no `id`. */
export interface SwitchPlace {
  scope: 'channels' | 'categories' | 'scenes';
  id?: string;
  channel: Channel;
  /** The user has left this category's marketing, so its switch is for the other messages alone. */
  unsubscribed?: boolean;
}

export interface ShownSwitch extends SwitchPlace {
  on: boolean;
  /** With no choice stored here, it would be off. */
  optIn?: boolean;
  /** A wider switch is off, so this one has no say. */
  locked?: boolean;
}

/** What the user chose for a channel of a scene, if anything. Off in any place means off. */
export function choiceOf(
  { channels, categories, scenes, beforeUnsubscribe }: Preferences,
  { code, category, lane }: { code?: string; category: string; lane: Lane },
  channel: Channel,
): boolean | undefined {
  const earlier = lane === 'marketing' ? undefined : beforeUnsubscribe?.[category]?.[channel];
  const inCategory = earlier === undefined ? categories[category]?.[channel] : earlier;
  const choices = [channels[channel], inCategory, code && scenes?.[code]?.[channel]];
  return choices.includes(false) ? false : choices.includes(true) || undefined;
}

function switchesIn(chosen: Preferences, category: Category) {
  const { id, withoutMarketing } = category;
  const scenes = category.scenes.map((scene) => ({
    scene,
    switches: scene.channels.map((channel): ShownSwitch => {
      const about = { category: id, lane: scene.lane };
      const optIn = scene.optIn.includes(channel);
      const on = choiceOf(chosen, { ...about, code: scene.id }, channel) ?? !optIn;
      return { scope: 'scenes', id: scene.id, channel, on, optIn, locked: choiceOf(chosen, about, channel) === false };
    }),
  }));
  const unsubscribed = withoutMarketing.channels.filter((each) => chosen.beforeUnsubscribe?.[id]?.[each] !== undefined);
  const switches = category.channels.map((channel): ShownSwitch => {
    // After an unsubscribe, the switch stands for what still arrives.
    const hasLeft = unsubscribed.includes(channel);
    const [arriving, lane] = hasLeft ? [withoutMarketing, 'system' as const] : [category, 'marketing' as const];
    const optedIn = category.scenes.some(
      (scene) => (lane === 'marketing' || scene.lane !== 'marketing') && chosen.scenes?.[scene.id]?.[channel],
    );
    const optIn = arriving.optIn.includes(channel) && !optedIn;
    const on = choiceOf(chosen, { category: id, lane }, channel) ?? !optIn;
    const locked = chosen.channels[channel] === false;
    return { scope: 'categories', id, channel, on, optIn, locked, unsubscribed: hasLeft };
  });
  return {
    category,
    switches,
    scenes,
    /** The change that takes the user back into the marketing that they have left, if other messages still come. */
    resubscribe:
      unsubscribed[0] &&
      changeOf(
        unsubscribed.map((channel) => [
          { scope: 'categories', id, channel },
          chosen.beforeUnsubscribe?.[id]?.[channel] || null,
        ]),
      ),
  };
}
export type CategorySwitches = ReturnType<typeof switchesIn>;

/** Every switch that a screen offers, as it stands. */
export const switchesOf = (chosen: Preferences, categories: Category[]) => ({
  channels: [...new Set(categories.flatMap(({ channels }) => channels))].map(
    (channel): ShownSwitch => ({ scope: 'channels', channel, on: chosen.channels[channel] !== false }),
  ),
  categories: categories.map((category) => switchesIn(chosen, category)),
});

/** A switch goes back to its default if that is on, because `true` would also opt the user in to each scene under it. */
export const valueFor = ({ optIn }: Pick<ShownSwitch, 'optIn'>, on: boolean) => (on && !optIn ? null : on);

export function changeOf(values: [SwitchPlace, boolean | null][]): PreferenceChange {
  let change: PreferenceChange = {};
  function set(scope: SwitchPlace['scope'] | 'beforeUnsubscribe', { id = '', channel }: SwitchPlace, value: unknown) {
    const entry = scope === 'channels' ? { [channel]: value } : { [id]: { ...change[scope]?.[id], [channel]: value } };
    change = { ...change, [scope]: { ...change[scope], ...entry } };
  }
  for (const [place, value] of values) {
    set(place.scope, place, place.unsubscribed ? false : value);
    if (place.unsubscribed) set('beforeUnsubscribe', place, value);
  }
  return change;
}

/** For what has no display name: `order:paid` becomes "Order paid". */
export const nameFromId = ({ id }: Named) => id.replace(/[:_.-]+/g, ' ').replace(/^./u, (first) => first.toUpperCase());

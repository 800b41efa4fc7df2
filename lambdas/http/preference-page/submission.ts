// What the page's form sends, and the changes that follow from it.
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { changeOf, type ShownSwitch, type SwitchPlace, valueFor } from '../../contract/choices.ts';
import { text } from '../../contract/fields.ts';
import { PreferenceChange, type Preferences } from '../../contract/preferences.ts';
import { CHANNELS } from '../../contract/vocabulary.ts';
import { parseJson } from '../../platform/json.ts';
import { check } from '../../platform/problem.ts';

const FormHours = z.object({ from: text(16), to: text(16), timezone: text(64) });
export type FormHours = z.output<typeof FormHours>;

const SWITCH_NAME = new RegExp(`^(channels|categories|scenes)/(${CHANNELS.join('|')})/(.{0,128})$`);

/** The form as it was shown. Only what differs from it is saved, so an old page overwrites nothing newer. */
const ShownForm = z.object({
  switches: z.record(z.string().regex(SWITCH_NAME), z.boolean()),
  optIn: z.array(z.string()).default([]),
  unsubscribed: z.array(z.string()).default([]),
  hours: FormHours.optional(),
});

export const fieldName = ({ scope, channel, id = '' }: SwitchPlace) => `${scope}/${channel}/${id}`;

/** A browser sends nothing for a disabled box, so those are left out. */
export const shownField = (switches: ShownSwitch[], hours?: FormHours) =>
  JSON.stringify({
    switches: Object.fromEntries(switches.filter(({ locked }) => !locked).map((each) => [fieldName(each), each.on])),
    optIn: switches.filter(({ optIn }) => optIn).map(fieldName),
    unsubscribed: switches.filter(({ unsubscribed }) => unsubscribed).map(fieldName),
    hours,
  });

/** Quiet hours that cannot be saved come back as `refusedHours`, and do not hold up the switches. */
export function readSubmission(form: URLSearchParams): { change: PreferenceChange; refusedHours?: FormHours } {
  const whole = form.get('change') ?? form.get('undo');
  if (whole) return { change: check(PreferenceChange, parseJson(whole)) };

  const shown = check(ShownForm, parseJson(form.get('shown') ?? '{"switches":{}}'), 'shown');
  const sent = new Set(form.keys());
  const [optIn, unsubscribed] = [new Set(shown.optIn), new Set(shown.unsubscribed)];
  const toggled = Object.entries(shown.switches)
    .filter(([name, was]) => sent.has(name) !== was)
    .map(([name, was]): [SwitchPlace, boolean | null] => {
      const [, scope, channel, id] = SWITCH_NAME.exec(name) ?? [];
      const place = { scope, channel, id, unsubscribed: unsubscribed.has(name) } as SwitchPlace;
      return [place, valueFor({ optIn: optIn.has(name) }, !was)];
    });
  const change = check(PreferenceChange, changeOf(toggled));

  const hours = sent.has('quiet') ? check(FormHours, Object.fromEntries(form)) : undefined;
  if (JSON.stringify(hours) === JSON.stringify(shown.hours)) return { change };
  const withHours = PreferenceChange.safeParse({ ...change, quietHours: hours ?? null });
  return withHours.success ? { change: withHours.data } : { change, refusedHours: hours };
}

/** The change that takes back `change`, and nothing else. Undefined if that made no difference. */
export function undoOf(change: PreferenceChange, before: Preferences, after: Preferences, timezone: string) {
  const at = (from: Preferences, { scope, id = '', channel }: SwitchPlace) =>
    (scope === 'channels' ? from.channels : from[scope]?.[id])?.[channel] ?? null;
  const earlier = (from: Preferences, { scope, id = '', channel }: SwitchPlace) =>
    scope === 'categories' ? from.beforeUnsubscribe?.[id]?.[channel] : undefined;
  const places = (['channels', 'categories', 'scenes'] as const)
    .flatMap((scope) =>
      (scope === 'channels' ? [''] : Object.keys(change[scope] ?? {})).flatMap((id) =>
        CHANNELS.map((channel): SwitchPlace => ({ scope, id, channel })),
      ),
    )
    .filter((place) => at(before, place) !== at(after, place) || earlier(before, place) !== earlier(after, place));

  const undo = changeOf(places.map((place) => [place, at(before, place)]));
  for (const place of places.filter((each) => earlier(before, each) !== undefined)) {
    const { id = '', channel } = place;
    const switches = { ...undo.beforeUnsubscribe?.[id], [channel]: earlier(before, place) };
    undo.beforeUnsubscribe = { ...undo.beforeUnsubscribe, [id]: switches };
  }
  if (!isDeepStrictEqual(before.quietHours, after.quietHours)) {
    undo.quietHours = before.quietHours ? { timezone, ...before.quietHours } : null;
  }
  return Object.keys(undo).length ? undo : undefined;
}

import * as z from 'zod';
import { category, locale, slug, text, timeOfDay, timezone } from './fields.ts';
import { CHANNELS } from './vocabulary.ts';

const quietHours = z
  .strictObject({ from: timeOfDay, to: timeOfDay, timezone: timezone.optional() })
  .refine(({ from, to }) => from !== to, 'must not begin and end at the same time');
const switches = <T extends z.ZodType>(value: T) => z.partialRecord(z.enum(CHANNELS), value);
const BEFORE_UNSUBSCRIBE =
  'Switches of `categories` that an unsubscribe keeps off for marketing, each with what holds for the rest: on, off, or `null` for the default.';

/** `null` returns a setting to its default. */
export const PreferenceChange = z.strictObject({
  channels: switches(z.boolean().nullable()).optional(),
  categories: z.record(category, switches(z.boolean().nullable()).nullable()).optional(),
  scenes: z.record(slug, switches(z.boolean().nullable()).nullable()).optional(),
  beforeUnsubscribe: z.record(category, switches(z.boolean().nullable())).optional().describe(BEFORE_UNSUBSCRIBE),
  quietHours: quietHours.nullish(),
});
export type PreferenceChange = z.output<typeof PreferenceChange>;

export const Preferences = z.object({
  channels: switches(z.boolean()),
  categories: z.record(z.string(), switches(z.boolean())),
  scenes: z.record(z.string(), switches(z.boolean())).optional(),
  beforeUnsubscribe: z.record(z.string(), switches(z.boolean().nullable())).optional().describe(BEFORE_UNSUBSCRIBE),
  quietHours: z.object({ from: z.string(), to: z.string(), timezone: z.string().optional() }).optional(),
});
export type Preferences = z.output<typeof Preferences>;

const label = text(100).min(1);
const displayName = z.union([label, z.record(locale, label)], {
  error: 'must be text of 1 to 100 characters, or such texts by language tag',
});

/** A name that is given replaces the old one with all its languages, and `null` removes it. */
export const DisplayNamesChange = z.strictObject({
  categories: z.record(category, displayName.nullable()).optional(),
  scenes: z.record(slug, displayName.nullable()).optional(),
});
export type DisplayNamesChange = z.output<typeof DisplayNamesChange>;

const storedNames = z.record(z.string(), z.union([z.string(), z.record(z.string(), z.string())]));
export const DisplayNames = z.object({ categories: storedNames, scenes: storedNames });
export type DisplayNames = z.output<typeof DisplayNames>;

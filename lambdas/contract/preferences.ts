import * as z from 'zod';
import { category, timeOfDay, timezone } from './fields.ts';
import { CHANNELS } from './vocabulary.ts';

const quietHours = z
  .strictObject({ from: timeOfDay, to: timeOfDay, timezone: timezone.optional() })
  .refine(({ from, to }) => from !== to, 'must not begin and end at the same time');
const switches = <T extends z.ZodType>(value: T) => z.partialRecord(z.enum(CHANNELS), value);

/** `null` returns a setting to its default. */
export const PreferenceChange = z.strictObject({
  channels: switches(z.boolean().nullable()).optional(),
  categories: z.record(category, switches(z.boolean().nullable()).nullable()).optional(),
  quietHours: quietHours.nullish(),
});
export type PreferenceChange = z.output<typeof PreferenceChange>;

export const Preferences = z.object({
  channels: switches(z.boolean()),
  categories: z.record(z.string(), switches(z.boolean())),
  quietHours: z.object({ from: z.string(), to: z.string(), timezone: z.string().optional() }).optional(),
});
export type Preferences = z.output<typeof Preferences>;

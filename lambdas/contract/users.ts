import * as z from 'zod';
import { locale, number, slug, text, timestamp, timezone, userId } from './fields.ts';
import { Preferences } from './preferences.ts';
import { MAX_DEVICES } from './vocabulary.ts';

const token = text(1024).min(1);
export const Device = z.strictObject({ token, provider: slug.optional() });
export type Device = z.output<typeof Device>;

const scalar = z.union([text(512), number, z.boolean()]);
export const attributeValue = z.union([scalar, z.array(scalar).max(100)], {
  error: 'must be text of up to 512 characters, a number, a boolean, or a list of up to 100 of those',
});
export type Attributes = Record<string, z.output<typeof attributeValue>>;

/** A field that is left out keeps its value, and `null` clears it. */
export const UserChange = z.strictObject({
  id: userId,
  email: text(400).nullish(),
  phone: z.union([text(64), z.int().transform(String)]).nullish(),
  wechatOpenId: text(128).nullish(),
  pushTokens: z
    .array(z.union([token.transform((value): Device => ({ token: value })), Device]))
    .max(MAX_DEVICES)
    .nullish(),
  locale: locale.nullish(),
  timezone: timezone.nullish(),
  attributes: z.record(text(64).min(1), attributeValue.nullable()).optional(),
  active: z.boolean().optional(),
});
export type UserChange = z.output<typeof UserChange>;

export const UserBatch = z.strictObject({ users: z.array(UserChange).min(1).max(1000) });
export const UserBatchResult = z.object({
  saved: z.int(),
  rejected: z.array(z.object({ index: z.int(), id: z.string(), reason: z.string() })),
});

/** The result of `wx.requestSubscribeMessage`, by template id. */
export const Consents = z.strictObject({
  templates: z
    .record(text(128).min(1), z.enum(['accept', 'acceptWithAudio', 'acceptWithAlert', 'reject', 'ban', 'filter']))
    .refine((value) => Object.keys(value).length <= 20, 'must name at most 20 templates'),
});

export const UserView = z.object({
  id: z.string(),
  active: z.boolean(),
  email: z.string().optional(),
  phone: z.string().optional(),
  wechatOpenId: z.string().optional(),
  pushTokens: z.array(Device),
  locale: z.string().optional(),
  timezone: z.string().optional(),
  attributes: z.record(z.string(), attributeValue),
  preferences: Preferences,
  createdAt: timestamp,
  lastSeenAt: timestamp.optional(),
});

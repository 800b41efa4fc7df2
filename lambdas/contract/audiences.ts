import * as z from 'zod';
import { number, slug, text, userId } from './fields.ts';

export const MAX_AUDIENCE_IDS = 10_000;
const MAX_IDS_BYTES = 200_000;
const MAX_RULE_BYTES = 16_384;

const fitsIn = (bytes: number) => (value: unknown) => new TextEncoder().encode(JSON.stringify(value)).length <= bytes;

const value = z.union([text(512), number, z.boolean()]);
const values = z.union([value, z.array(value).min(1).max(200)]);
const bound = z.union([number, text(512)]);

const Test = z
  .strictObject({
    gte: bound.optional(),
    lte: bound.optional(),
    not: values.optional().describe('Also true of a user who lacks the attribute.'),
    withinDays: number.positive().max(36_500).optional().describe('A time no longer ago than this.'),
  })
  .refine((test) => Object.keys(test).length > 0, 'needs gte, lte, not or withinDays');

const Condition = z.union([values, Test], {
  error: 'must be a value, a list of 1 to 200 values, or an object with gte, lte, not or withinDays',
});
export type Condition = z.output<typeof Condition>;

export const isTime = (given: unknown): given is string =>
  typeof given === 'string' &&
  /^\d{4}-\d\d-\d\d(T.+(Z|[+-]\d\d:\d\d))?$/.test(given) &&
  !Number.isNaN(Date.parse(given));

const Where = z
  .record(text(64).min(1), Condition)
  .refine((where) => Object.keys(where).length > 0, 'needs a condition; for everyone, use {"all": true}')
  .refine(fitsIn(MAX_RULE_BYTES), `must be at most ${MAX_RULE_BYTES} bytes as JSON`)
  .superRefine(({ lastSeenAt, createdAt }, context) => {
    for (const [name, test] of Object.entries({ lastSeenAt, createdAt })) {
      const bounds = typeof test === 'object' && !Array.isArray(test) ? [test.gte, test.lte] : [test];
      if (bounds.every((each) => each === undefined || isTime(each))) continue;
      context.addIssue({ code: 'custom', path: [name], message: 'must be compared with RFC 3339 times' });
    }
  })
  .describe('All must hold. Besides attributes there are `lastSeenAt`, `createdAt` and `locale`.');

const RULES = [
  z.strictObject({ all: z.literal(true) }),
  z.strictObject({ where: Where }),
  z.strictObject({ topic: slug }),
] as const;

/** The audiences that can be decided from the user alone. */
export const RuleAudience = z.union(RULES, { error: 'must have exactly one of all, where and topic' });
export type RuleAudience = z.output<typeof RuleAudience>;

const ids = z
  .array(userId)
  .min(1)
  .max(MAX_AUDIENCE_IDS)
  .refine(fitsIn(MAX_IDS_BYTES), `must be at most ${MAX_IDS_BYTES} bytes as JSON; upload a list for more`);

export const Audience = z.union(
  [...RULES, z.strictObject({ users: ids }), z.strictObject({ list: z.string().regex(/^[\w-]{1,64}$/) })],
  { error: 'must have exactly one of all, where, topic, users and list' },
);
export type Audience = z.output<typeof Audience>;

export const PreviewRequest = z.strictObject({ audience: Audience });
export const AudiencePreview = z.object({
  size: z.int(),
  estimated: z.boolean().describe('The size was worked out from a random part of the users.'),
  sample: z.array(z.string()).describe('Up to 20 user ids.'),
  unreachable: z
    .object({ count: z.int(), sample: z.array(z.string()) })
    .optional()
    .describe('The ids in `users` that name no active user, if there are any. `size` includes them.'),
});

export const Subscribers = z.strictObject({ users: z.array(userId).min(1).max(1000) });
export const SubscriptionResult = z.object({
  saved: z.int(),
  rejected: z.array(z.object({ id: z.string(), reason: z.string() })),
});

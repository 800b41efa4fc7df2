import * as z from 'zod';
import { businessKey, instant, jsonObject, locale, slug, timestamp, timezone, userId } from './fields.ts';
import { MAX_DATA_BYTES } from './messages.ts';
import { Layout, PartialTemplate } from './parts.ts';
import { SceneDefinition } from './scenes.ts';
import type { Channel } from './vocabulary.ts';
import { CHANNELS, LANES, OUTSIDE_CHANNELS } from './vocabulary.ts';

/** How many buckets one call may span. */
export const MAX_BUCKETS = { hour: 7 * 24, day: 92 };

/** `GET /v1/stats`. The operator reads all tenants together as `*`. */
export const StatsQuery = z.strictObject({
  by: z.enum(['hour', 'day']).default('hour'),
  from: instant.optional().describe('By default, what gives 24 hours or 30 days.'),
  to: instant.optional().describe('By default, now. The bucket that holds it is the last.'),
  timezone: timezone.optional().describe("Where days begin. By default the tenant's zone, or else UTC."),
});
export type StatsQuery = z.output<typeof StatsQuery>;

export const Counts = z.object({
  sent: z.int().describe('A provider took it.'),
  delivered: z.int().describe('A receipt said that it arrived.'),
  failed: z.int().describe('The channel was given up, whether or not a fallback then succeeded.'),
});
export type Counts = z.output<typeof Counts>;

const ByChannel = z.record(z.enum(OUTSIDE_CHANNELS), Counts);

export const Stats = z.object({
  by: z.enum(['hour', 'day']),
  totals: ByChannel,
  buckets: z.array(z.object({ at: timestamp, channels: ByChannel })).describe('Oldest first, with no gaps.'),
});
export type Stats = z.output<typeof Stats>;

export const Depth = z.object({
  waiting: z.int().describe('Ready, and not yet taken.'),
  inFlight: z.int().describe('Being worked on, or waiting to be tried again after an error.'),
  delayed: z.int().describe('Due within a minute.'),
});
export type Depth = z.output<typeof Depth>;

/** `GET /v1/lanes` */
export const Lanes = z.object({
  items: z.array(
    z.object({
      lane: z.enum(LANES),
      state: z
        .enum(['flowing', 'behind', 'yielding', 'paused'])
        .describe('Marketing is `yielding` while the transactional lane is `behind`.'),
      held: z
        .object({ count: z.int(), more: z.boolean().describe('The count stopped early.') })
        .optional()
        .describe('The notifications that a pause holds. They wait in no queue.'),
      backlog: Depth.extend({ dead: z.int(), queues: z.array(Depth.extend({ name: z.string() })) })
        .optional()
        .describe("Queues hold every tenant's work, so only the operator sees this."),
    }),
  ),
});
export type Lanes = z.output<typeof Lanes>;

/** `POST /v1/scenes/preview` */
export const PreviewRequest = z.strictObject({
  scene: SceneDefinition,
  data: jsonObject(MAX_DATA_BYTES).optional().describe("By default the scene's example."),
  layouts: z.record(slug, Layout).optional().describe('Used in place of the saved ones of the same names.'),
  partials: z.record(slug, PartialTemplate).optional(),
  locale: locale.optional().describe("By default the user's, or else the tenant's."),
  user: userId.optional().describe('A user whose attributes the templates may print.'),
  bizId: businessKey.optional(),
});
export type PreviewRequest = z.output<typeof PreviewRequest>;

/** In the body that saves a layout or a partial. */
export const CheckWith = PreviewRequest.pick({ layouts: true, partials: true })
  .extend({ scenes: z.record(slug, SceneDefinition.nullable()).optional().describe('`null` for one that will go.') })
  .describe('What you will save next, where these changes fit only each other. It is checked, and not saved.');
export type CheckWith = z.output<typeof CheckWith>;

export const Preview = z.object({
  channels: z.partialRecord(
    z.enum(CHANNELS),
    z.object({
      content: z.record(z.string(), z.unknown()).optional().describe("The template's fields, rendered."),
      segments: z.object({ encoding: z.enum(['GSM-7', 'UCS-2']), units: z.int(), segments: z.int() }).optional(),
      locale: z.string().optional().describe('The translation that was used. Left out for the base templates.'),
      bytes: z.int().optional().describe("The size of an email's HTML."),
      warnings: z.array(z.object({ code: z.string(), detail: z.string() })).optional(),
      error: z.object({ code: z.string(), detail: z.string() }).optional(),
    }),
  ),
});
export type Preview = z.output<typeof Preview>;
export type ChannelPreview = NonNullable<Preview['channels'][Channel]>;

/** `GET /v1/dead-letters`. Each lane has one dead-letter queue. */
export const DeadLetterQueues = z.object({ items: z.array(z.object({ lane: z.enum(LANES), count: z.int() })) });

/** `GET /v1/dead-letters/{lane}?limit=` gives `{items}` of these, in no order. */
export const DeadLetter = z.object({
  id: z.string(),
  kind: z
    .enum(['event', 'receipt', 'job', 'stream', 'unreadable'])
    .describe('Only an `event` or a `receipt` is the sole copy of anything. The sweeper repeats the work of the rest.'),
  sentAt: timestamp,
  tenant: z.string().optional(),
  notification: z.string().optional(),
  error: z.string().optional().describe("EventBridge's code for an event that it could not hand over."),
  body: z.string().describe('The first 4,096 characters.'),
});
export type DeadLetter = z.output<typeof DeadLetter>;

const deadLetterIds = z.array(z.string().min(1).max(100)).min(1).max(100);

/** `POST /v1/dead-letters/{lane}/redrive` */
export const RedriveRequest = z.strictObject({ ids: deadLetterIds.optional().describe('By default, all of them.') });
/** `POST /v1/dead-letters/{lane}/discard` */
export const DiscardRequest = z.strictObject({ ids: deadLetterIds });

export const Cleared = z.object({
  redriven: z.int(),
  discarded: z.int().describe("A redrive discards the stream's records, which hold nothing to run."),
  more: z.boolean().describe('The call stopped before the end of the queue. Repeat it.'),
});
export type Cleared = z.output<typeof Cleared>;

/** `POST /v1/failures/retry` */
export const RetryRequest = z.strictObject({ from: instant.optional(), to: instant.optional() });

/** Its answer, and that of `GET /v1/failures/retries/{id}`. */
export const RetryRun = z.object({
  id: z.string(),
  retried: z.int().describe('Notifications started again so far.'),
  done: z.boolean().describe('Until it is, the work goes on in the background.'),
});
export type RetryRun = z.output<typeof RetryRun>;

/** `GET /v1/notifications` needs one of these. */
export const search = { user: userId.optional(), bizId: businessKey.optional() };

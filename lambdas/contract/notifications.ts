import * as z from 'zod';
import { Audience } from './audiences.ts';
import { businessKey, instant, jsonObject, link, slug, tenantId, text, timestamp, userId } from './fields.ts';
import { CHANNELS, CONTENT_TYPES, LANES, PRIORITIES } from './vocabulary.ts';

export const MAX_RECIPIENTS = 100;
export const MAX_DATA_BYTES = 32_768;

export const notificationId = z.string().regex(/^[\w-]{40}$/);
export const Recipients = z.union([userId, z.array(userId).min(1).max(MAX_RECIPIENTS)], {
  error: `must be a user id, or a list of 1 to ${MAX_RECIPIENTS} of them`,
});

export const To = z.union([...Recipients.options, ...Audience.options], {
  error: `must be a user id, a list of 1 to ${MAX_RECIPIENTS} of them, or an audience with one of all, where, topic, users and list`,
});

export const Sender = z.union([
  text(200),
  z.strictObject({ type: text(64).optional(), id: userId.optional(), name: text(200).optional() }),
]);

/** What a request and an event have in common. */
export const Message = z.strictObject({
  to: To.optional().describe('Required unless each scene finds its recipients in the data.'),
  bizType: text(64).min(1).optional(),
  bizId: businessKey.optional(),
  dedupeKey: businessKey.optional(),
  data: jsonObject(MAX_DATA_BYTES).optional(),
  sender: Sender.optional(),
  priority: z.enum(PRIORITIES).optional(),
  extra: jsonObject(8192).optional().describe('Handed to the inbox as it is.'),
  title: text(500).min(1).optional().describe("Plain text that replaces the inbox template's title."),
  body: text(16_000).optional(),
  contentType: z.enum(CONTENT_TYPES).optional(),
  link: link.optional(),
  draft: z.boolean().optional(),
  sendAt: instant.optional(),
  expiresAt: instant.optional(),
});
export type Message = z.output<typeof Message>;

export const NotificationRequest = Message.extend({ scene: slug });
export const EventDetail = Message.extend({ tenant: tenantId, lane: z.enum(LANES).optional() });

export const Accepted = z.object({
  notifications: z.array(z.object({ id: z.string(), user: z.string(), scene: z.string(), duplicate: z.boolean() })),
  taskId: z.string().optional().describe('For an audience: the first of `tasks`.'),
  tasks: z.array(z.object({ id: z.string(), scene: z.string(), duplicate: z.boolean() })).optional(),
});

export const Cancellation = z
  .strictObject({
    scene: slug,
    bizId: businessKey.optional(),
    dedupeKey: businessKey.optional(),
    to: Recipients.optional(),
  })
  .refine(({ bizId, dedupeKey }) => (bizId === undefined) !== (dedupeKey === undefined), 'needs bizId or dedupeKey');

export const DELIVERY_STATUSES = [
  'standby',
  'pending',
  'sending',
  'sent',
  'delivered',
  'skipped',
  'failed',
  'final_failed',
  'unknown',
  'cancelled',
] as const;
export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];

export const STATUSES = [
  'draft',
  'scheduled',
  'pending',
  'sent',
  'skipped',
  'final_failed',
  'unknown',
  'digested',
  'cancelled',
  'recalled',
  'expired',
] as const;
export type Status = (typeof STATUSES)[number];

export const OUTCOMES = [
  'sent',
  'retry',
  'unknown',
  'provider_fault',
  'bad_message',
  'dead_address',
  'no_consent',
  'provider_down',
] as const;

/** What a provider can say of a message after taking it. */
export const RECEIPTS = ['delivered', 'failed', 'dead_address', 'no_consent', 'unsubscribed', 'complaint'] as const;
export type ReceiptKind = (typeof RECEIPTS)[number];

/** What the inbox shows of a message. */
export const Shown = z.object({
  title: z.string(),
  body: z.string(),
  contentType: z.enum(CONTENT_TYPES),
  link: z.string().optional(),
  actions: z.array(z.object({ label: z.string(), link: z.string() })).optional(),
  sender: z.union([z.string(), z.record(z.string(), z.string().optional())]).optional(),
  priority: z.enum(PRIORITIES),
  bizType: z.string().optional(),
  bizId: z.string().optional(),
  extra: z.record(z.string(), z.unknown()).optional(),
});
export type Shown = z.output<typeof Shown>;

export const NotificationView = z.object({
  ...Shown.partial().shape,
  id: z.string(),
  user: z.string().optional(),
  scene: z.string(),
  lane: z.enum(LANES),
  category: z.string(),
  status: z.enum(STATUSES),
  reason: z.string().optional(),
  createdAt: timestamp,
  sendAt: timestamp.optional(),
  expiresAt: timestamp.optional(),
  readAt: timestamp.optional(),
  digestId: z.string().optional(),
  duplicates: z.int().describe('How many repeats of this notification were dropped.'),
  deliveries: z.array(
    z.object({
      channel: z.enum(CHANNELS),
      status: z.enum(DELIVERY_STATUSES),
      reason: z.string().optional(),
      nextAttemptAt: timestamp.optional(),
      receiptAt: timestamp.optional(),
      attempts: z.array(
        z.object({
          at: timestamp,
          provider: z.string(),
          account: z.string(),
          outcome: z.enum(OUTCOMES),
          code: z.string().optional(),
          messageId: z.string().optional(),
          receipt: z.enum(RECEIPTS).optional(),
        }),
      ),
    }),
  ),
});
export type NotificationView = z.output<typeof NotificationView>;

export const RefusedEvent = z.object({
  id: z.string(),
  code: z.string(),
  reason: z.string(),
  refusedAt: timestamp,
  source: z.string(),
  detailType: z.string(),
  detail: z.unknown().optional().describe('Left out of lists if it is large, and absent if it was too large to keep.'),
});

/** The `Detail` of a status event, whose `DetailType` is `notification.<type>`. */
export const StatusEvent = z.object({
  type: z.enum(['sent', 'delivered', 'failed', 'read', 'acknowledged']),
  tenant: z.string(),
  id: z.string(),
  user: z.string().optional(),
  scene: z.string(),
  bizId: z.string().optional(),
  channel: z.enum(CHANNELS),
  reason: z.string().optional(),
  at: timestamp,
});
export type StatusEvent = z.output<typeof StatusEvent>;

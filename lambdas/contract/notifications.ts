import * as z from 'zod';
import { Attached } from './attachments.ts';
import { businessKey, paging, slug, text, timestamp, userId } from './fields.ts';
import { Shown } from './inbox.ts';
import { Recipients } from './messages.ts';
import { CHANNELS, LANES } from './vocabulary.ts';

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
  attachments: z.array(Attached).optional(),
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
  bizId: z.string().optional(),
  users: z.array(z.string()).optional().describe('The first 100 of the recipients that it names.'),
  userCount: z.int().optional(),
  detail: z.unknown().optional().describe('Left out of lists if it is large, and absent if it was too large to keep.'),
});

/** `GET /v1/refused-events` */
export const RefusalQuery = z
  .strictObject({
    ...paging,
    user: userId.optional(),
    bizId: businessKey.optional(),
    code: text(64).min(1).optional().describe('Such as `unknown_user`.'),
    detailType: text(128).min(1).optional(),
  })
  .refine(({ user, bizId }) => !(user && bizId), { path: ['user'], error: 'cannot go with bizId' });
export type RefusalQuery = z.output<typeof RefusalQuery>;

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

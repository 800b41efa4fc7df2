import * as z from 'zod';
import { Suppression } from './channels.ts';
import { timestamp } from './fields.ts';
import { Recipient } from './notices.ts';
import { NotificationView, RefusedEvent } from './notifications.ts';
import { UserView } from './users.ts';

export const UserRecord = z.union([
  UserView.extend({
    type: z.literal('profile'),
    topics: z.array(z.string()),
    consents: z.array(z.object({ template: z.string(), granted: z.boolean(), at: timestamp })),
    suppressions: z.array(Suppression),
  }),
  NotificationView.extend({
    type: z.literal('notification'),
    dedupeKey: z.string().optional(),
    data: z.record(z.string(), z.unknown()).optional().describe('Kept only for outside channels and digests.'),
    addresses: z.record(z.string(), z.string()).optional().describe('From an uploaded list.'),
  }),
  z.object({
    type: z.literal('announcement'),
    id: z.string(),
    readAt: timestamp.optional(),
    dismissedAt: timestamp.optional(),
    acknowledgedAt: timestamp.optional(),
  }),
  Recipient.extend({ type: z.literal('notice'), id: z.string(), title: z.string() }),
  RefusedEvent.omit({ reason: true }).extend({ type: z.literal('refused_event') }),
]);
export type UserRecord = z.input<typeof UserRecord>;

export const ErasureView = z.object({
  erasing: z.boolean().describe('False once the erasure has ended, and if none was asked for.'),
  requestedAt: timestamp.optional(),
  cleared: z.int().optional().describe('Items and files, so far.'),
});

export const RemovalView = z.object({
  id: z.string(),
  status: z.enum(['removing', 'removed']),
  archives: z.enum(['keep', 'delete']),
  deleted: z.int().describe('Items and files, so far.'),
  requestedAt: timestamp,
  finishedAt: timestamp.optional(),
});

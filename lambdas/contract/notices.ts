import * as z from 'zod';
import { Wording, WordingView } from './announcements.ts';
import { Audience } from './audiences.ts';
import { instant, paging, timestamp } from './fields.ts';
import { Templates } from './templates.ts';
import { CHANNELS } from './vocabulary.ts';

/** Up to this many recipients, an export is made within the call that asks for it. */
export const SMALL_EXPORT = 5000;

const channel = z.enum(CHANNELS);
const channels = z
  .array(z.union([channel, z.array(channel).min(1).max(CHANNELS.length)]))
  .max(CHANNELS.length)
  .describe('As in a scene: a nested list is a fallback chain. The inbox is always used.');

export const NewNotice = Wording.extend({
  audience: Audience,
  channels: channels.optional(),
  templates: Templates.omit({ in_app: true })
    .optional()
    .describe('For outside channels, in place of the plain text. They see title, body, link and deadline.'),
  critical: z.boolean().optional().describe('Outside channels ignore preferences, quiet hours and the user limit.'),
  deadline: instant.optional(),
  remindAt: z.array(instant).max(10).optional().describe('When to remind those who have not acknowledged.'),
});
export type NewNotice = z.output<typeof NewNotice>;

export const MoreRecipients = z.strictObject({ audience: Audience });
export const Reminder = z.strictObject({
  channels: channels.optional().describe('By default, those of the first send.'),
});

export const RECIPIENT_STATES = ['expanded', 'delivered', 'read', 'acknowledged', 'expired'] as const;
export type RecipientState = (typeof RECIPIENT_STATES)[number];

export const NoticeTotals = z.object({
  total: z.int().describe('The sum of the five states.'),
  expanded: z.int(),
  delivered: z.int(),
  read: z.int(),
  acknowledged: z.int(),
  expired: z.int(),
  late: z.int().describe('Of those acknowledged, how many were after the deadline.'),
  unacknowledged: z.int(),
});
export type NoticeTotals = z.output<typeof NoticeTotals>;

export const NoticeView = WordingView.extend({
  id: z.string(),
  status: z.enum(['open', 'closing', 'closed']),
  taskId: z.string().describe('The task of the first send.'),
  channels,
  deadline: timestamp.optional(),
  remindAt: z.array(timestamp).describe('The reminders still to come.'),
  createdAt: timestamp,
  closedAt: timestamp.optional(),
  digest: z.string().optional().describe("SHA-256 of the archive's manifest, once it is closed."),
  totals: NoticeTotals,
  history: z.array(
    z.object({
      action: z.enum(['sent', 'added', 'reminded', 'closed']),
      at: timestamp,
      by: z.string().describe('`operator`, the id of an API key, or `schedule`.'),
      taskId: z.string().optional(),
      audience: z.record(z.string(), z.unknown()).optional(),
      channels: channels.optional(),
    }),
  ),
});
export type NoticeView = z.output<typeof NoticeView>;

export const RecipientQuery = z.strictObject({
  ...paging,
  state: z.enum([...RECIPIENT_STATES, 'unacknowledged', 'late']).optional(),
});
export type RecipientQuery = z.output<typeof RecipientQuery>;

export const Recipient = z.object({
  user: z.string(),
  tenant: z.string(),
  state: z.enum(RECIPIENT_STATES),
  late: z.boolean(),
  taskId: z.string().describe('The send that first included them.'),
  notificationId: z.string().optional().describe('Shows their outside channels at GET /v1/notifications/{id}.'),
  expandedAt: timestamp,
  deliveredAt: timestamp.optional(),
  readAt: timestamp.optional(),
  acknowledgedAt: timestamp.optional(),
  expiredAt: timestamp.optional(),
  remindedAt: timestamp.optional(),
});
export type Recipient = z.output<typeof Recipient>;

export const NoticeExport = z.object({
  id: z.string(),
  status: z.enum(['preparing', 'ready']),
  rows: z.int().describe('Written so far.'),
  url: z.string().optional().describe('Downloads the CSV file for 15 minutes, with no credential.'),
});

export const ArchiveCheck = z.object({
  intact: z.boolean(),
  digest: z.string().describe('As recorded when the notice was closed.'),
  altered: z.array(z.string()).describe('The files that are missing or no longer match.'),
  files: z.array(z.object({ name: z.string(), url: z.string() })),
});

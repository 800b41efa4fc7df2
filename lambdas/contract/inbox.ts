import * as z from 'zod';
import { category, paging, timestamp } from './fields.ts';
import { CHANNELS, CONTENT_TYPES, LANES, PRIORITIES } from './vocabulary.ts';

/** Above this the count says `more`. */
export const MAX_COUNT = 1000;

export const InboxQuery = z.strictObject({
  ...paging,
  category: category.optional(),
  state: z.enum(['unread', 'archived', 'snoozed']).optional(),
});
export type InboxQuery = z.output<typeof InboxQuery>;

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

export const InboxItem = z.object({
  ...Shown.shape,
  id: z.string(),
  kind: z.enum(['notification', 'announcement', 'notice']),
  category: z.string(),
  read: z.boolean(),
  readAt: timestamp.optional(),
  archived: z.boolean(),
  snoozedUntil: timestamp.optional().describe('When it comes back, unread. Until then it is not counted.'),
  createdAt: timestamp,
  expiresAt: timestamp.optional(),
  banner: z.boolean().optional(),
  needAck: z.boolean().optional().describe('Until `acknowledgedAt` is set, it cannot be deleted, archived or snoozed.'),
  acknowledgedAt: timestamp.optional(),
  deadline: timestamp.optional(),
  noticeId: z.string().optional(),
});
export type InboxItem = z.output<typeof InboxItem>;

/** What a page shows without the inbox being opened, however deep in the feed it lies. Newest first. */
export const Highlights = z.object({
  banners: z.array(InboxItem).describe('Not yet read or dismissed.'),
  pending: z.array(InboxItem).describe('Awaiting acknowledgement.'),
});
export type Highlights = z.output<typeof Highlights>;

export const InboxCount = z.object({
  unread: z.int(),
  more: z.boolean(),
  categories: z.record(z.string(), z.int()).describe('How the counted items divide.'),
  highlighted: z.literal(true).optional().describe('Something unread may be among the highlights.'),
});
export type InboxCount = z.output<typeof InboxCount>;

const Named = z.object({
  id: z.string(),
  name: z.string().optional().describe("Its display name, in the user's language."),
  names: z.record(z.string(), z.string()).optional().describe('Its display names, by language tag.'),
});
export type Named = z.output<typeof Named>;

const Switchable = z.object({
  channels: z.array(z.enum(CHANNELS)).describe('Those that the user can switch.'),
  optIn: z.array(z.enum(CHANNELS)).describe('Of those, the ones that stay off until the user switches them on.'),
});
export type Switchable = z.output<typeof Switchable>;

export const Category = z.object({
  ...Named.shape,
  ...Switchable.shape,
  inbox: z.boolean().describe('Whether it has items in the inbox.'),
  critical: z.boolean().describe('Some of its scenes ignore preferences.'),
  withoutMarketing: Switchable.describe('The same for its scenes that an unsubscribe link leaves alone.'),
  scenes: z
    .array(z.object({ ...Named.shape, ...Switchable.shape, lane: z.enum(LANES) }))
    .describe('Those to offer singly: each has a display name, or a choice of this user.'),
});
export type Category = z.output<typeof Category>;

export const Categories = z.object({
  items: z.array(Category),
  timezone: z.string().describe("The zone of quiet hours that name none: the user's, the tenant's or UTC."),
});
export type Categories = z.output<typeof Categories>;

/** What the server sends on a socket. Only a new item sets `id` and `alert`. */
export interface Frame {
  type: 'inbox.changed';
  id?: string;
  /** How strongly to announce it, from its priority: the badge alone, a passing toast, or one that stays. */
  alert?: 'silent' | 'toast' | 'persistent';
}

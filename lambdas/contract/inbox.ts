import * as z from 'zod';
import { category, paging, timestamp } from './fields.ts';
import { Shown } from './notifications.ts';

/** Above this the count says `more`. */
export const MAX_COUNT = 1000;

export const InboxQuery = z.strictObject({
  ...paging,
  category: category.optional(),
  state: z.enum(['unread', 'archived']).optional(),
});
export type InboxQuery = z.output<typeof InboxQuery>;

export const InboxItem = z.object({
  ...Shown.shape,
  id: z.string(),
  kind: z.enum(['notification', 'announcement', 'notice']),
  category: z.string(),
  read: z.boolean(),
  readAt: timestamp.optional(),
  archived: z.boolean(),
  createdAt: timestamp,
  expiresAt: timestamp.optional(),
});
export type InboxItem = z.output<typeof InboxItem>;

export const InboxCount = z.object({
  unread: z.int(),
  more: z.boolean(),
  categories: z.record(z.string(), z.int()).describe('How the counted items divide.'),
});
export type InboxCount = z.output<typeof InboxCount>;

/** What the server sends on a socket. Only a new item sets `id` and `alert`. */
export interface Frame {
  type: 'inbox.changed';
  id?: string;
  /** How strongly to announce it, from its priority: the badge alone, a passing toast, or one that stays. */
  alert?: 'silent' | 'toast' | 'persistent';
}

import * as z from 'zod';
import { RuleAudience } from './audiences.ts';
import { category, instant, link, locale, text, timestamp, userId } from './fields.ts';
import { CONTENT_TYPES, PRIORITIES } from './vocabulary.ts';

/** How many announcements of one tenant can be live or scheduled at once. */
export const MAX_LIVE = 100;

const title = text(500).min(1);
const body = text(16_000);
const locales = z
  .record(locale, z.strictObject({ title, body, link: link.optional() }))
  .refine((value) => Object.keys(value).length <= 40, 'must have at most 40 entries');

/** What an announcement or a notice says. It is shown as written: none of it is a template. */
export const Wording = z.strictObject({
  title,
  body,
  contentType: z.enum(CONTENT_TYPES).optional(),
  link: link.optional(),
  category: category.optional(),
  priority: z.enum(PRIORITIES).optional(),
  banner: z.boolean().optional().describe('Also show it across the page until it is read or dismissed.'),
  locales: locales.optional(),
});
export type Wording = z.output<typeof Wording>;

export const WordingView = z.object({
  ...Wording.shape,
  category: z.string(),
  locales: z.record(z.string(), locales.valueType).optional(),
});

/** Whatever can be decided as a user opens the inbox. */
const AnnouncementAudience = z.union(
  [...RuleAudience.options, z.strictObject({ users: z.array(userId).min(1).max(1000) })],
  { error: 'must have exactly one of all, where, topic and users' },
);

export const NewAnnouncement = Wording.extend({
  audience: AnnouncementAudience,
  needAck: z.boolean().optional(),
  draft: z.boolean().optional(),
  publishAt: instant.optional(),
  expiresAt: instant.optional(),
});
export type NewAnnouncement = z.output<typeof NewAnnouncement>;

/** A field that is given replaces the stored one whole, and `null` clears it. */
export const AnnouncementChange = NewAnnouncement.omit({ draft: true }).partial().extend({
  link: link.nullish(),
  locales: locales.nullish(),
  publishAt: instant.nullish(),
  expiresAt: instant.nullish(),
});
export type AnnouncementChange = z.output<typeof AnnouncementChange>;

export const ANNOUNCEMENT_STATUSES = ['draft', 'scheduled', 'published', 'expired', 'withdrawn'] as const;

export const AnnouncementView = WordingView.extend({
  id: z.string(),
  status: z.enum(ANNOUNCEMENT_STATUSES),
  audience: z.record(z.string(), z.unknown()),
  needAck: z.boolean(),
  createdAt: timestamp,
  updatedAt: timestamp,
  publishAt: timestamp.optional(),
  expiresAt: timestamp.optional(),
  withdrawnAt: timestamp.optional(),
  counts: z.object({
    read: z.int(),
    dismissed: z.int().describe('Users who deleted, archived or cleared it, and have not read it.'),
    acknowledged: z.int().describe('These count as read too.'),
  }),
});
export type AnnouncementView = z.output<typeof AnnouncementView>;

import * as z from 'zod';
import { Attachments } from './attachments.ts';
import { Audience } from './audiences.ts';
import { businessKey, instant, jsonObject, link, slug, tenantId, text, userId } from './fields.ts';
import { CONTENT_TYPES, LANES, PRIORITIES } from './vocabulary.ts';

export const MAX_RECIPIENTS = 100;
export const MAX_DATA_BYTES = 32_768;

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
  attachments: Attachments.optional().describe('Files for the email, up to 20 MB in all.'),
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

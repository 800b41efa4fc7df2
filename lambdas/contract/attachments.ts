import * as z from 'zod';
import { text, timestamp } from './fields.ts';

/** For all of a message's files. In base64 that is still within the 30 MB that SendGrid takes. */
export const MAX_ATTACHED_BYTES = 20 * 1024 * 1024;
export const MAX_ATTACHMENTS = 20;
/** About 700 kB. A request or an event has a limit of its own. */
const MAX_BASE64 = 1_000_000;

const contentType = z
  .string()
  .max(128)
  .regex(/^[\w.+-]+\/[\w.+-]+(; ?[\w-]+=([\w.+-]+|"[\w.+ -]+"))*$/, 'must be a media type such as application/pdf');
const filename = text(255).regex(/\S/, 'must not be empty');

const isBase64 = (value: string) => value.length % 4 === 0 && /^[A-Za-z0-9+/]+={0,2}$/.test(value);
const content = z
  .string()
  .max(MAX_BASE64, `must be at most ${MAX_BASE64} characters; POST /v1/files takes a larger file`)
  .refine((value) => isBase64(value.replace(/\r?\n/g, '')), 'must be one byte or more, in base64');

export const Attachment = z.union(
  [
    z.strictObject({ filename, file: text(64).min(1).describe('The id from `POST /v1/files`.') }),
    z.strictObject({ filename, contentType, content }),
  ],
  { error: 'must be {filename, file}, or {filename, contentType, content} with the content in base64' },
);
export type Attachment = z.output<typeof Attachment>;

export const Attachments = z.array(Attachment).max(MAX_ATTACHMENTS);

/** An attachment whose bytes are stored, and can no longer change. */
export const Attached = z.object({ filename: z.string(), file: z.string(), contentType: z.string(), size: z.int() });
export type Attached = z.output<typeof Attached>;

export const NewFile = z.strictObject({
  contentType,
  size: z
    .int()
    .min(1)
    .max(MAX_ATTACHED_BYTES, `must be at most ${MAX_ATTACHED_BYTES} bytes (20 MB)`)
    .describe('In bytes, exactly.'),
});
export type NewFile = z.output<typeof NewFile>;

export const FileUpload = z.object({
  id: z.string(),
  uploadUrl: z.string().describe('Takes one `PUT` of the bytes, with no credential.'),
  expiresAt: timestamp.describe('When the link stops working.'),
});

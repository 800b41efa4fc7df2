import * as z from 'zod';
import { text, timestamp } from './fields.ts';

export const MAX_POSTED_LIST_BYTES = 2 * 1024 * 1024;
export const MAX_UPLOADED_LIST_BYTES = 256 * 1024 * 1024;
export const LIST_DAYS = 30;

export const ListOptions = z.strictObject({
  name: text(200).optional().describe('A label for people.'),
  charset: z.string().max(40).optional().describe('Such as gbk or utf-16; UTF-8 by default.'),
});

export const Rejection = z.object({
  row: z.int().describe('As a spreadsheet numbers it: the first row of the file is 1.'),
  reason: z.string(),
});
export type Rejection = z.output<typeof Rejection>;

export const ListView = z.object({
  id: z.string(),
  name: z.string().optional(),
  status: z.enum(['awaiting_upload', 'processing', 'ready', 'failed']),
  error: z.string().optional().describe('Why the whole file was refused.'),
  columns: z.array(z.string()).describe('Those that hold template data.'),
  accepted: z.int(),
  rejectedCount: z.int(),
  rejected: z.array(Rejection).describe('The first 100; GET /v1/lists/{id}/rejections has them all.'),
  createdAt: timestamp,
  expiresAt: timestamp,
});
export type ListView = z.output<typeof ListView>;

export const ListUpload = z.object({
  id: z.string(),
  uploadUrl: z.string().describe('PUT the file here, then call POST /v1/lists/{id}/complete.'),
  expiresAt: timestamp,
});

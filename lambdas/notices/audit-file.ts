import { hash } from 'node:crypto';
import type { FilePath } from '../contract/files.ts';
import { isNamed } from '../platform/aws.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import type { Notice } from './notice.ts';
import { describeRecipient, type RecipientCursor, START, walkRecipients } from './recipients.ts';

/** A CSV file of recipients, as far as it has been written. It is whole once `next` is gone. */
export interface AuditFile {
  next?: RecipientCursor;
  rows: number;
  parts: { bytes: number; sha256: string; etag?: string }[];
  upload?: string;
}

export const NEW_FILE: AuditFile = { next: START, rows: 0, parts: [] };
export const CSV_TYPE = 'text/csv; charset=utf-8';
/** The least that S3 takes as a part of a file, other than the last. */
const PART_BYTES = 5 * 1024 * 1024;

export const sha256 = (bytes: Uint8Array | string) => hash('sha256', bytes, 'hex');

export async function readPart(main: Table, notice: Notice, { next = START, parts }: AuditFile) {
  const { CSV_HEAD, csvOf } = await import('./audit-csv.ts');
  const chunks = parts.length ? [] : [Buffer.from(CSV_HEAD)];
  let [rows, bytes] = [0, 0];
  for await (const page of walkRecipients(main, notice, next, { limit: 2500 })) {
    const chunk = Buffer.from(csvOf(page.entries.map((entry) => describeRecipient(notice, entry))));
    chunks.push(chunk);
    rows += page.entries.length;
    bytes += chunk.length;
    if (bytes >= PART_BYTES) return { body: Buffer.concat(chunks), rows, next: page.next };
  }
  return { body: Buffer.concat(chunks), rows, next: undefined };
}

/** Writes the next part, which is all that is ever held in memory. Writing it again replaces it. */
export async function extendFile(
  { main, files }: Needs<'main' | 'files'>,
  notice: Notice,
  path: FilePath,
  file: AuditFile,
): Promise<AuditFile> {
  const { body, next, ...read } = await readPart(main, notice, file);
  const [rows, part] = [file.rows + read.rows, { bytes: body.length, sha256: sha256(body) }];
  if (!next && !file.upload) {
    await files.write(path, body, CSV_TYPE);
    return { rows, parts: [part] };
  }
  try {
    const upload = file.upload ?? (await files.beginUpload(path, CSV_TYPE));
    const parts = [...file.parts];
    if (body.length) parts.push({ ...part, etag: await files.uploadPart(path, upload, parts.length + 1, body) });
    if (!next) await files.finishUpload(path, upload, parts);
    return { next, rows, parts, upload };
  } catch (error) {
    // It was finished just before a crash, or left so long that the bucket dropped it.
    if (isNamed(error, 'NoSuchUpload')) return NEW_FILE;
    throw error;
  }
}

import { basename, extname } from 'node:path';
import { MAX_ATTACHED_BYTES } from '../../lambdas/contract/attachments.ts';
import type { Client } from '../sdk/client.ts';
import { usage } from './failure.ts';
import { readBytes } from './inputs.ts';

const OFFICE = 'application/vnd.openxmlformats-officedocument';
/** Mail programs go by the name for the rest. */
const TYPES: Record<string, string> = {
  '.csv': 'text/csv',
  '.docx': `${OFFICE}.wordprocessingml.document`,
  '.gif': 'image/gif',
  '.html': 'text/html',
  '.ics': 'text/calendar',
  '.jpeg': 'image/jpeg',
  '.jpg': 'image/jpeg',
  '.json': 'application/json',
  '.pdf': 'application/pdf',
  '.png': 'image/png',
  '.pptx': `${OFFICE}.presentationml.presentation`,
  '.txt': 'text/plain',
  '.xlsx': `${OFFICE}.spreadsheetml.sheet`,
  '.xml': 'application/xml',
  '.zip': 'application/zip',
};

export interface AttachOptions {
  attach?: string[];
}

/** Uploads the files of `--attach`, once it is clear that all of them can go. */
export async function uploadAttachments(client: Client, paths: string[] | undefined) {
  if (!paths) return undefined;
  let total = 0;
  const files = paths.map((path) => {
    const bytes = readBytes(path);
    total += bytes.length;
    if (!bytes.length) throw usage(`${path}: is empty`);
    if (total > MAX_ATTACHED_BYTES) throw usage(`${path}: takes the attachments past 20 MB`);
    return {
      bytes,
      filename: basename(path),
      contentType: TYPES[extname(path).toLowerCase()] ?? 'application/octet-stream',
    };
  });
  return Promise.all(
    files.map(async ({ bytes, filename, contentType }) => ({
      filename,
      file: (await client.files.upload(bytes, { contentType })).id,
    })),
  );
}

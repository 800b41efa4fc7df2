// A file's way into the store: announced, uploaded, and then fixed by the first message that names it.
import { hash } from 'node:crypto';
import type { Attached, Attachment, NewFile } from '../contract/attachments.ts';
import { FOLDERS } from '../contract/files.ts';
import { attachmentPath, fileKey, type StoredFile, UNQUEUED, uploadPathOf } from '../notifications/attachments.ts';
import { fingerprint } from '../platform/ids.ts';
import { Problem } from '../platform/problem.ts';
import { Unfinished, untilFinished } from '../platform/retry.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { DAY, HOUR, iso, SECOND } from '../platform/time.ts';
import { LEASE } from '../scheduler/due.ts';
import { writeJob } from '../scheduler/leased-jobs.ts';

type Filing = Needs<'main' | 'files'>;

const LINK_LASTS = HOUR;

/** Finds a file, or records one that `about` describes, and makes sure that it outlasts this call. */
function keep(main: Table, tenant: string, id: string, about?: NewFile, keptFor = HOUR) {
  const key = fileKey(tenant, id);
  const edit = (file: StoredFile | undefined): StoredFile | undefined => {
    const keptUntil = Date.now() + keptFor;
    if (!file) return about && { ...key, ...about, tenant, id, lane: 'system', keptUntil, at: keptUntil };
    if (file.deleting && about) throw new Unfinished('A file of this name is still being deleted');
    // Most sends of a file that many share write nothing here.
    const isSafe = file.keptUntil >= (keptFor > HOUR ? keptUntil : Date.now() + LEASE);
    return file.deleting || isSafe ? undefined : { ...file, keptUntil };
  };
  return untilFinished(async () => {
    const { job } = await writeJob(main, key, edit, UNQUEUED);
    return job?.deleting ? undefined : job;
  });
}

/** Sets those of the fields that are not set yet. */
async function note(main: Table, file: StoredFile, facts: Pick<StoredFile, 'etag' | 'stored'>) {
  const { item } = await main.change<StoredFile>(file, (now) => now && { ...facts, ...now }, { item: file });
  return item ?? file;
}

export async function beginFile({ main, files }: Filing, tenant: string, id: string, about: NewFile) {
  const file = await keep(main, tenant, id, about, FOLDERS.uploads * DAY);
  if (file?.size !== about.size || file.contentType !== about.contentType)
    throw new Problem('conflict', 'key_reused', 'Idempotency-Key: was used for a file of another size or type');
  const uploadUrl = await files.uploadUrl(uploadPathOf(tenant, id), LINK_LASTS / SECOND, about.size);
  return { id, uploadUrl, expiresAt: iso(Date.now() + LINK_LASTS) };
}

/** Moves an upload out of its link's reach. However many sends do this at once, they all copy the same bytes. */
async function storeUpload({ main, files }: Filing, found: StoredFile, refuse: (code: string, why: string) => Problem) {
  const { tenant, id, size } = found;
  const from = uploadPathOf(tenant, id);
  const upload = await files.describe(from);
  const fits = upload?.bytes === size;
  const file = fits ? await note(main, found, { etag: upload.etag }) : found;
  if (fits && !file.stored && (await files.copy(from, attachmentPath(tenant, id), file.etag))) {
    await note(main, file, { stored: true });
    return files.delete(from);
  }
  if ((await main.get<StoredFile>(file))?.stored) return;
  if (!upload) throw refuse('file_not_uploaded', 'has not been uploaded');
  throw fits
    ? refuse('file_changed', 'was replaced while it was being stored; upload it as a new file')
    : refuse('wrong_file_size', `has ${upload.bytes} bytes, and was announced with ${size}`);
}

/** Stores a file whose id follows from its bytes, unless that is there already. */
async function storeOnce(main: Table, tenant: string, id: string, about: NewFile, write: () => Promise<unknown>) {
  const file = (await keep(main, tenant, id, about)) as StoredFile;
  if (file.stored) return;
  await write();
  await note(main, file, { stored: true });
}

/** Checks one attachment and stores its bytes. `field` names it in an error. */
export async function attach(services: Filing, tenant: string, given: Attachment, field: string): Promise<Attached> {
  const { main, files } = services;
  const { filename } = given;
  if ('content' in given) {
    const bytes = Buffer.from(given.content, 'base64');
    const about = { contentType: given.contentType, size: bytes.length };
    const file = fingerprint(tenant, about.contentType, hash('sha256', bytes));
    await storeOnce(main, tenant, file, about, () => files.write(attachmentPath(tenant, file), bytes));
    return { filename, file, ...about };
  }
  const refuse = (code: string, why: string) =>
    new Problem('refused', code, `${field}.file: ${JSON.stringify(given.file)} for ${JSON.stringify(filename)} ${why}`);
  const file = await keep(main, tenant, given.file);
  if (!file) throw refuse('unknown_file', 'is not a file of this tenant, or has been deleted');
  if (!file.stored) await storeUpload(services, file, refuse);
  return { filename, file: file.id, contentType: file.contentType, size: file.size };
}

/** For a scene that goes to another tenant's users. Each tenant's erasures and removal must reach its own copy. */
export async function copyTo({ main, files }: Filing, from: string, tenant: string, original: Attached) {
  const { contentType, size } = original;
  const file = fingerprint(tenant, from, original.file);
  await storeOnce(main, tenant, file, { contentType, size }, async () => {
    if (!(await files.copy(attachmentPath(from, original.file), attachmentPath(tenant, file))))
      throw new Error('A file went while it was being copied');
  });
  return { ...original, file };
}

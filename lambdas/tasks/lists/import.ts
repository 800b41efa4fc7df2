import { LIST_DAYS, MAX_UPLOADED_LIST_BYTES } from '../../contract/lists.ts';
import { findList, type List, listKey } from '../../directory/lists.ts';
import type { Tenant } from '../../directory/tenants.ts';
import { isNamed } from '../../platform/aws.ts';
import type { Files } from '../../platform/files.ts';
import { notFound, orProblem, Problem } from '../../platform/problem.ts';
import type { Needs } from '../../platform/services.ts';
import { DAY, epochSeconds } from '../../platform/time.ts';
import { writeJob } from '../../scheduler/leased-jobs.ts';
import { jobRunner, RUN_MS } from '../../scheduler/runner.ts';
import { dataColumns, ENCODING_ADVICE, refusal } from './header.ts';
import { savePart } from './parts.ts';
import type { RenewedList } from './renewal.ts';
import { renewList } from './renewal.ts';
import { decoderFor, type ListFormat, type Position, readSlice, SLICE_BYTES } from './slices.ts';

type Importing = Needs<'main' | 'files' | 'queues'>;
type ImportOptions = { name?: string; charset?: string };

interface Import extends RenewedList, ListFormat {
  bytes?: number;
  /** Of the upload, whose link could be used again while it is being read. */
  etag?: string;
  position?: Position;
}

export const UPLOAD_SECONDS = 3600;
/** Leaves time for one more slice within API Gateway's 30 seconds. */
const POSTED_MS = 18_000;

const uploadPath = ({ tenant, id }: List) => `uploads/${tenant}/${id}.csv` as const;

function blankList(tenant: Tenant, id: string, { name, charset }: ImportOptions): Import {
  const createdAt = Date.now();
  return {
    ...listKey(tenant.id, id),
    ...{ id, tenant: tenant.id, name, region: tenant.region, charset: decoderFor(charset).encoding },
    ...{ status: 'awaiting_upload', columns: [], accepted: 0, rejected: [], lane: 'marketing' },
    createdAt,
    ttl: epochSeconds(createdAt + LIST_DAYS * DAY),
  };
}

/** Reads the next slice into the next part. Doing so twice writes the same part. */
async function importSlice(files: Files, list: Import, read: (start: number, end: number) => Buffer | Promise<Buffer>) {
  const { position = { offset: 0, rows: 0 }, bytes = 0 } = list;
  const end = Math.min(bytes, position.offset + SLICE_BYTES);
  const { part, to } = readSlice(await read(position.offset, end), end === bytes, position, list);
  await savePart(files, list, list.rejected.length, part);
  return {
    ...list,
    status: to.offset === bytes ? 'ready' : 'processing',
    position: to.offset === bytes ? undefined : to,
    columns: to.header ? dataColumns(to.header) : [],
    accepted: list.accepted + part.accepted.length,
    rejected: [...list.rejected, part.rejected.length],
  } satisfies Import;
}

/** `asText` says that API Gateway read the body as UTF-8, and replaced whatever was not. */
export async function importPosted(
  { main, files }: Importing,
  tenant: Tenant,
  id: string,
  { body, asText, ...options }: ImportOptions & { body: Buffer; asText: boolean },
): Promise<List> {
  const existing = await findList(main, tenant.id, id);
  if (existing) return existing;
  let list: Import = {
    ...blankList(tenant, id, options),
    bytes: body.length,
    mangled: asText && body.includes('\ufffd'),
  };
  if (list.mangled && list.charset !== 'utf-8') {
    throw refusal(
      'wrong_charset',
      `API Gateway reads a text/csv body as UTF-8, which destroys ${list.charset}. ${ENCODING_ADVICE}`,
    );
  }
  for (const deadline = performance.now() + POSTED_MS; list.status !== 'ready'; ) {
    if (performance.now() > deadline) {
      throw new Problem('too_large', 'too_large', 'body: has too many rows for one call; use POST /v1/lists/uploads');
    }
    list = await importSlice(files, list, (start, end) => body.subarray(start, end));
  }
  const { item } = await main.change<List>(list, (stored) => (stored ? undefined : list), { item: undefined });
  return item ?? list;
}

export async function beginUpload({ main, files }: Importing, tenant: Tenant, id: string, options: ImportOptions) {
  const list = blankList(tenant, id, options);
  await main.replace(undefined, list);
  return files.uploadUrl(uploadPath(list), UPLOAD_SECONDS);
}

export async function completeUpload({ main, files, queues }: Importing, tenant: string, id: string): Promise<List> {
  const list = await findList<Import>(main, tenant, id);
  if (!list) throw notFound('list');
  if (list.status !== 'awaiting_upload') return list;
  const file = await files.describe(uploadPath(list));
  if (!file) throw new Problem('conflict', 'not_uploaded', 'Nothing has been PUT to the uploadUrl of this list.');
  if (!file.bytes) throw refusal('empty_list', 'The file is empty.');
  if (file.bytes > MAX_UPLOADED_LIST_BYTES) {
    throw new Problem('too_large', 'too_large', `A list must be at most ${MAX_UPLOADED_LIST_BYTES} bytes.`);
  }
  const begin = (current: Import | undefined): Import | undefined =>
    current?.status === 'awaiting_upload' ? { ...current, ...file, status: 'processing', at: Date.now() } : undefined;
  const { job, messages } = await writeJob(main, list, begin, { hops: 1, prompt: true }, { item: list });
  await queues.send(messages);
  return job ?? list;
}

/** Reads an upload for a few seconds, and leaves the rest to the next run. */
export const runList = jobRunner(async (services: Importing, claimed: Import) => {
  if (claimed.status === 'ready') return renewList(services, claimed);
  const { files } = services;
  const read = (start: number, end: number) =>
    files.read(uploadPath(claimed), { start, end, etag: claimed.etag }).catch((error) => {
      if (!isNamed(error, 'PreconditionFailed') && !isNamed(error, 'NoSuchKey')) throw error;
      throw refusal(
        'upload_changed',
        'The file was replaced or removed while it was being read. Upload it as a new list.',
      );
    });

  // Longer than other runs: a chain has few hops, and each pause for the sweeper costs up to a minute.
  const deadline = performance.now() + 2 * RUN_MS;
  let list = claimed;
  while (list.status === 'processing' && performance.now() < deadline) {
    const before = list;
    const result = await orProblem(() => importSlice(files, before, read));
    list =
      result instanceof Problem
        ? { ...list, status: 'failed', error: result.message, accepted: 0, rejected: [], position: undefined }
        : result;
  }
  if (list.status === 'processing') return { progress: { ...list, at: Date.now() } };
  return { progress: { ...list, at: undefined }, cleanUp: () => files.delete(uploadPath(list)) };
});

// A file is stored once, and lasts while a notification, a task or a refused event holds it.
import pMap from 'p-map';
import type { NewFile } from '../contract/attachments.ts';
import type { FilePath } from '../contract/files.ts';
import { cache } from '../platform/cache.ts';
import { expr } from '../platform/expression.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import { earliest, MINUTE } from '../platform/time.ts';
import { LEASE } from '../scheduler/due.ts';
import { type LeasedJob, writeJob } from '../scheduler/leased-jobs.ts';
import { idOf, type Notification, tenantOf } from './notification.ts';

/** It is also the job that deletes the file, once that has no holder. */
export interface StoredFile extends LeasedJob, NewFile {
  tenant: string;
  id: string;
  /** Until then it stays even with no holder, so a send that has checked it has time to become one. */
  keptUntil: number;
  /** Of the upload that was checked. No other is ever stored. */
  etag?: string;
  /** Its bytes are where no link can change them. */
  stored?: true;
  deleting?: true;
}

/** It lasts until its `ttl`. A schedule's has none, and lasts as long as that task. */
export interface FileHolder extends Item {
  task?: string;
}

export type HolderName = { notification: Key } | { task: string } | { refusal: string };
type FileNames = { file: string }[];

export const fileKey = (tenant: string, id: string): Key => ({ pk: `file#${tenant}#${id}`, sk: 'file' });
export const holderPartition = (tenant: string, id: string) => `holders#${tenant}#${id}`;
export const uploadPathOf = (tenant: string, id: string): FilePath => `uploads/${tenant}/file-${id}`;
export const attachmentPath = (tenant: string, id: string): FilePath => `attachments/${tenant}/${id}`;

/** Leaves the job to the sweeper. */
export const UNQUEUED = { hops: Infinity };

function holderKeys(tenant: string, files: FileNames, holder: HolderName) {
  const sk = 'notification' in holder ? idOf(holder.notification) : Object.entries(holder).flat().join('#');
  return [...new Set(files.map(({ file }) => file))].map((id) => ({ id, pk: holderPartition(tenant, id), sk }));
}

/** Keeps files until `ttl` at least. It comes before the write of whatever names them. */
export async function holdFiles(main: Table, tenant: string, files: FileNames, holder: HolderName, ttl?: number) {
  const set = { ttl, task: 'task' in holder ? holder.task : undefined };
  const condition = ttl === undefined ? undefined : expr`attribute_not_exists(#pk) OR #ttl < ${ttl}`;
  await pMap(holderKeys(tenant, files, holder), (key) => main.update(key, { set, condition }));
}

const extended = cache<unknown>({ max: 200, ttl: MINUTE });

/** Makes a notification's files last as long as it does. A task's notifications share their task's hold. */
export async function keepFilesFor(main: Table, notification: Notification): Promise<void> {
  const { attachments, task, ttl } = notification;
  if (!attachments || !ttl) return;
  const tenant = tenantOf(notification);
  if (!task) return holdFiles(main, tenant, attachments, { notification }, ttl);
  // An instance moves the shared hold once for each day. One that an erasure has released stays so.
  const until = Math.ceil(ttl / 86_400) * 86_400;
  await pMap(holderKeys(tenant, attachments, { task: task.id }), (key) =>
    extended(`${key.pk}#${key.sk}#${until}`, () =>
      main.update(key, { set: { ttl: until }, condition: expr`#ttl < ${until}` }),
    ),
  );
}

/** A file that is left with no holder goes: after an erasure at once, and else when its upload would have. */
export async function releaseFiles(main: Table, tenant: string, files: FileNames, holder: HolderName, erasing = false) {
  const wake = (file: StoredFile | undefined) => {
    if (!file) return undefined;
    // A send that has already checked the file has ended by then.
    const soon = Date.now() + LEASE;
    const keptUntil = erasing ? Math.min(file.keptUntil, soon) : file.keptUntil;
    return { ...file, keptUntil, at: earliest(file.at, Math.max(keptUntil, soon)) };
  };
  await pMap(holderKeys(tenant, files, holder), async ({ id, ...key }) => {
    await main.delete(key);
    await writeJob(main, fileKey(tenant, id), wake, UNQUEUED);
  });
}

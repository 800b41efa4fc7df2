// A notification in the inbox table. `insert` and `update` are for writer.ts, which sees to what follows from them.

import { expr } from '../platform/expression.ts';
import type { Tables } from '../platform/services.ts';
import type { Key } from '../platform/table.ts';
import { newRev, type Table } from '../platform/table.ts';
import { addAlias, hasTwoKeys } from './aliases.ts';
import { keepFilesFor } from './attachments.ts';
import { keepContentFor } from './content.ts';
import { retainedUntil } from './create.ts';
import { withFailureCounts } from './failure-counts.ts';
import { erased } from './lifecycle.ts';
import { listingKeysOf } from './listings.ts';
import type { Notification } from './notification.ts';
import { isAnnouncementId } from './notification.ts';
import { placeOf } from './positions.ts';
import { reportsOf } from './reports.ts';
import { ttlOf } from './retention.ts';
import type { Signal } from './signal.ts';
import { alertFor, formatSignal } from './signal.ts';
import { observeWrite } from './telemetry.ts';
import type { StepsToQueue } from './timing.ts';
import { timingOf } from './timing.ts';

/** A stored notification, and what must follow from the write. */
export interface Written {
  notification: Notification;
  signal: Signal;
}

export interface WriteOptions {
  steps: StepsToQueue;
  /** Stores the signal too, for the relay to find in the stream. */
  viaStream?: boolean;
}

/** Gives undefined if the key is taken. */
export async function insert(
  { main, inbox }: Tables,
  notification: Notification,
  options: WriteOptions,
): Promise<Written | undefined> {
  const { item, signal } = toItem(undefined, notification, options);
  if (item.ttl !== notification.ttl) await keepAlong(main, item);
  await keepFilesFor(main, item);
  const stored = await inbox.replace(undefined, item);
  if (stored) observeWrite(undefined, stored);
  return stored && { notification: stored, signal };
}

/**
 * Stores what `next` makes of a notification, unless it gives undefined. It is asked again if another writer came
 * between. Passing the notification itself saves a read.
 */
export async function update(
  { main, inbox }: Tables,
  target: Key | Notification,
  next: (current: Notification) => Notification | undefined,
  options: WriteOptions,
): Promise<Written | undefined> {
  let last: { before: Notification; signal: Signal } | undefined;
  const edit = async (before: Notification | undefined) => {
    const after = before && next(before);
    if (!before || !after) return undefined;
    const { item, signal } = toItem(before, after, options);
    if (item.ttl !== before.ttl) await Promise.all([keepAlong(main, item), keepFilesFor(main, item)]);
    last = { before, signal };
    return item;
  };
  const { item, written } = await inbox.change(target, edit, 'deliveries' in target ? { item: target } : undefined);
  if (!item || !written || !last) return undefined;
  observeWrite(last.before, item);
  return { notification: item, signal: last.signal };
}

/** Its retention has moved, and its shared content and the alias that a cancel finds it by must last as long. */
async function keepAlong(main: Table, notification: Notification): Promise<void> {
  await keepContentFor(main, notification);
  if (hasTwoKeys(notification) && !notification.task) await addAlias(main, notification);
}

/**
 * Adds what follows from a notification's state: its reports, its retention, its index keys, its due time and its
 * signal.
 */
function toItem(before: Notification | undefined, after: Notification, { steps, viaStream }: WriteOptions) {
  const reports = [...(after.reports ?? []), ...reportsOf(before, after)];
  const notification = {
    ...stamped(after),
    ttl: ttlOf(after),
    deliveries: withFailureCounts(before, after),
    reports: reports.length ? reports : undefined,
  };
  // An announcement is merged in as the inbox is read, so a user's own item for it stays out of both local indexes.
  const indexKeys = {
    ...(!isAnnouncementId(notification.sk) && placeOf(notification)),
    ...listingKeysOf(notification),
  };
  const { queued, due } = timingOf(before, notification, steps);
  const signal: Signal = { alert: alertFor(before, after), steps: queued.map(({ name }) => name) };
  const item: Notification = {
    ...notification,
    ...indexKeys,
    ...due,
    signal: viaStream ? formatSignal(signal) : undefined,
  };
  return { item, signal };
}

/** These times order the feed and the list of failures, so they are taken as late as possible. */
function stamped(notification: Notification): Notification {
  const { inbox, deliveries, failedAt = Date.now() } = notification;
  return {
    ...notification,
    inbox: inbox && { ...inbox, at: inbox.at ?? Date.now() },
    failedAt: deliveries.some(({ status }) => status === 'final_failed') ? failedAt : undefined,
  };
}

/** Notes a dropped repeat. Gives the notification that it repeats, if that is still there. */
export const countDuplicate = (inbox: Table, key: Key) =>
  inbox.update<Notification>(key, {
    set: { rev: newRev() },
    more: expr`ADD #duplicates ${1} REMOVE #signal`,
    condition: expr`attribute_exists(#pk)`,
  });

/** Leaves only what keeps a replay out, in no index. */
export async function storeErased(inbox: Table, notification: Notification, retention: number): Promise<void> {
  const erase = (current?: Notification) => current && erased(current, current.ttl ?? retainedUntil(retention));
  await inbox.change(notification, erase, { item: notification });
}

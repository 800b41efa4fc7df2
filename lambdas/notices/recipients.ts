import type { Page } from '../contract/fields.ts';
import type { Recipient, RecipientQuery } from '../contract/notices.ts';
import { entryPartitions, type LedgerEntry, stageOf } from '../inbox/ledger.ts';
import { idOf, inboxPartition } from '../notifications/notification.ts';
import { readCursor, writeCursor } from '../platform/paging.ts';
import type { Key, Query, Table } from '../platform/table.ts';
import { iso } from '../platform/time.ts';
import { expiryOf, ledgerOf, type Notice, totalsOf } from './notice.ts';

/** How far a walk through a notice's recipients has come. */
export interface RecipientCursor {
  shard: number;
  handle?: string;
}

export const START: RecipientCursor = { shard: 0 };
/** One call reads no more entries than this in search of a page. */
const MAX_SEARCHED = 20_000;

export const notificationKeyOf = (notice: Notice, { tenant = notice.owner, sk }: LedgerEntry): Key => ({
  pk: inboxPartition(tenant, sk),
  sk: notice.sk,
});

/**
 * Pages of entries, each with the place after it; the last has none. `unacknowledged` skips the others by way
 * of an index, which may be a moment behind with new recipients.
 */
export async function* walkRecipients(
  main: Table,
  notice: Notice,
  start: RecipientCursor,
  { limit, unacknowledged }: { limit: number; unacknowledged?: boolean },
): AsyncGenerator<{ entries: LedgerEntry[]; next?: RecipientCursor }> {
  const partitions = entryPartitions(ledgerOf(notice));
  for (let place: RecipientCursor | undefined = start; place; ) {
    const { shard, handle } = place as RecipientCursor;
    const partition = partitions[shard] ?? '';
    const index = unacknowledged ? 'lookup' : undefined;
    // Handles are all of one length, so this is the first key after the one named.
    const query: Query = { index, partition, from: handle && `${handle} `, limit };
    const page = await main.query<LedgerEntry>(query);
    const entries = index ? await main.getAll<LedgerEntry>(page.items) : page.items;
    if (page.next) place = { shard, handle: String(page.next.sk) };
    else place = shard + 1 < partitions.length ? { shard: shard + 1 } : undefined;
    yield { entries: entries.filter(({ acknowledgedAt }) => !unacknowledged || !acknowledgedAt), next: place };
  }
}

export function describeRecipient(notice: Notice, entry: LedgerEntry): Recipient {
  const { user = '', tenant = notice.owner, taskId = '', late = false, expandedAt = 0, deliveredAt } = entry;
  const stage = stageOf(entry) as Exclude<ReturnType<typeof stageOf>, 'dismissed'>;
  const expiry = stage === 'acknowledged' && !late ? undefined : expiryOf(notice);
  return {
    ...{ user, tenant, state: expiry && stage !== 'acknowledged' ? 'expired' : stage, late, taskId },
    notificationId: deliveredAt ? idOf(notificationKeyOf(notice, entry)) : undefined,
    expandedAt: iso(expandedAt),
    deliveredAt: iso(deliveredAt),
    readAt: iso(entry.readAt),
    acknowledgedAt: iso(entry.acknowledgedAt),
    expiredAt: iso(expiry && Math.max(expiry, expandedAt)),
    remindedAt: iso(entry.remindedAt),
  };
}

export async function listRecipients(main: Table, notice: Notice, query: RecipientQuery): Promise<Page<Recipient>> {
  const { state, limit } = query;
  const scope = `${notice.pk}#${notice.sk}#${state}`;
  const [shard, handle] = (readCursor(scope, query.cursor) ?? '0').split(':');
  const cursorAt = (place: RecipientCursor) => writeCursor(scope, `${place.shard}:${place.handle ?? ''}`);
  const totals = await totalsOf(main, notice);
  const wanted = totals[state ?? 'total'];
  if (!wanted) return { items: [] };

  const unacknowledged = state !== undefined && state !== 'acknowledged' && state !== 'late';
  const among = unacknowledged ? totals.unacknowledged : totals.total;
  // Enough that one read is likely to fill the page, however rare the state is.
  const walk = { unacknowledged, limit: Math.min(1000, Math.ceil(((limit + 1) * among) / wanted)) };
  const fits = (each: Recipient) =>
    !state || state === 'unacknowledged' || (state === 'late' ? each.late : each.state === state);

  const items: Recipient[] = [];
  let place: RecipientCursor = { shard: Number(shard), handle: handle || undefined };
  let searched = 0;
  for await (const { entries, next } of walkRecipients(main, notice, place, walk)) {
    for (const entry of entries) {
      const recipient = describeRecipient(notice, entry);
      if (fits(recipient) && items.length === limit) return { items, cursor: cursorAt(place) };
      if (fits(recipient)) items.push(recipient);
      place = { shard: place.shard, handle: entry.sk };
    }
    place = next ?? place;
    searched += entries.length;
    if (next && searched >= MAX_SEARCHED) return { items, cursor: cursorAt(next) };
  }
  return { items };
}

import { allAddresses } from '../contract/addresses.ts';
import type { Page } from '../contract/fields.ts';
import type { UserRecord } from '../contract/privacy.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { describeNotification } from '../delivery/status.ts';
import { describeSuppression, findSuppression } from '../directory/suppressions.ts';
import type { Settings } from '../directory/tenants.ts';
import { handleOf, type User } from '../directory/users.ts';
import { entryKey, type LedgerEntry } from '../inbox/ledger.ts';
import { describeRefusal, type Refusal, refusalPartitions } from '../intake/refusals.ts';
import { ledgerOf, type Notice, noticePartition } from '../notices/notice.ts';
import { describeRecipient } from '../notices/recipients.ts';
import { contentOf } from '../notifications/content.ts';
import { inboxPartition, isAnnouncementId, isErased, type Notification } from '../notifications/notification.ts';
import { parseKeepingDigits } from '../platform/json.ts';
import { type Paging, readCursor, writeCursor } from '../platform/paging.ts';
import type { Tables } from '../platform/services.ts';
import type { Item, Table } from '../platform/table.ts';
import { iso, lapsed, SECOND } from '../platform/time.ts';
import { divideEvent } from './refusals.ts';

/** A partition that can hold records of a user. */
interface Source {
  table: Table;
  partition: string;
  recordOf(item: Item): Promise<UserRecord | undefined>;
}

/** A page ends early at either, which keeps it within what API Gateway allows an answer. */
const [MAX_BYTES, MAX_MS] = [2_000_000, 10 * SECOND];

/** What a user's own item holds besides what `GET /v1/users` shows. */
export async function choicesOf(main: Table, tenant: string, user: User) {
  const suppressions = allAddresses(user).map(async ({ channel, address }) => {
    const found = await findSuppression(main, tenant, channel, address);
    return found ? [{ ...describeSuppression(found), address }] : [];
  });
  return {
    topics: user.topics ?? [],
    consents: Object.entries(user.consents ?? {}).map(([template, { granted, at }]) => ({
      template,
      granted,
      at: iso(at),
    })),
    suppressions: (await Promise.all(suppressions)).flat(),
  };
}

async function recordOfNotification(tables: Tables, notification: Notification): Promise<UserRecord | undefined> {
  if (!notification.deliveries || isErased(notification)) return undefined;
  if (isAnnouncementId(notification.sk)) {
    const { readAt, dismissedAt, acknowledgedAt } = notification.audit ?? {};
    const times = { readAt: iso(readAt), dismissedAt: iso(dismissedAt), acknowledgedAt: iso(acknowledgedAt) };
    return { type: 'announcement', id: notification.sk, ...times };
  }
  const [view, { data }] = await Promise.all([
    describeNotification(tables, notification),
    notification.ended ? notification : contentOf(tables.main, notification),
  ]);
  const { dedupeKey, addresses } = notification;
  return { type: 'notification', ...view, dedupeKey, addresses, data: data && parseKeepingDigits(data) };
}

function sourcesOf(tables: Tables, settings: Settings, id: string): Source[] {
  const { main, inbox } = tables;
  const tenant = settings.tenant.id;
  const handle = handleOf(tenant, id);
  // A notice's record outlasts the user's notification.
  const ofNotice = async (notice: Notice): Promise<UserRecord | undefined> => {
    const entry = await main.get<LedgerEntry>(entryKey(ledgerOf(notice), handle));
    return entry && { type: 'notice', id: notice.sk, title: notice.title, ...describeRecipient(notice, entry) };
  };
  // The export is for this person, so it leaves out the other recipients, and the reason, which can name them.
  const ofRefusal = async (refusal: Refusal): Promise<UserRecord | undefined> => {
    const found = refusal.event && (await divideEvent(main, settings, refusal.event, id, 'alone'));
    if (!found) return undefined;
    const { reason: _, ...view } = describeRefusal({ ...refusal, event: JSON.stringify(found.event) });
    return { type: 'refused_event', ...view };
  };
  return [
    {
      table: inbox,
      partition: inboxPartition(tenant, handle),
      recordOf: (notification: Notification) => recordOfNotification(tables, notification),
    },
    ...[tenant, ALL_TENANTS].map((owner) => ({ table: main, partition: noticePartition(owner), recordOf: ofNotice })),
    ...refusalPartitions(tenant).map((partition) => ({ table: main, partition, recordOf: ofRefusal })),
  ];
}

/** A page of a user's records, in no order of time. `items` are those that the page begins with. */
export async function exportUser(
  tables: Tables,
  settings: Settings,
  { user, limit, cursor }: Paging & { user: string },
  items: UserRecord[],
): Promise<Page<UserRecord>> {
  const scope = `export:${handleOf(settings.tenant.id, user)}`;
  const [first, last]: [number, string?] = JSON.parse(readCursor(scope, cursor) ?? '[0]');
  const deadline = performance.now() + MAX_MS;
  let bytes = 0;
  for (const [index, { table, partition, recordOf }] of [...sourcesOf(tables, settings, user).entries()].slice(first)) {
    let sk = index === first ? last : undefined;
    const after = sk ? { pk: partition, sk } : undefined;
    for await (const page of table.pages({ partition, after, limit: index ? 100 : limit + 1 })) {
      const records = await Promise.all(page.map((item) => (lapsed(item) ? undefined : recordOf(item))));
      for (const [position, record] of records.entries()) {
        const full = record && (items.length >= limit || bytes > MAX_BYTES);
        const late = position > 0 && performance.now() > deadline;
        if (full || late) return { items, cursor: writeCursor(scope, JSON.stringify([index, sk])) };
        sk = page[position]?.sk;
        if (!record) continue;
        items.push(record);
        bytes += Buffer.byteLength(JSON.stringify(record));
      }
    }
  }
  return { items };
}

import type { Page } from '../contract/fields.ts';
import type { InboxItem, InboxQuery } from '../contract/inbox.ts';
import type { FEED_ATTRIBUTES } from '../contract/indexes.ts';
import { contentOf } from '../notifications/content.ts';
import { awaitsAck, idOf, isAnnouncementId, type Notification } from '../notifications/notification.ts';
import { FEED, isOnShelf, LAST, positionAt, SLOT } from '../notifications/positions.ts';
import { readCursor, writeCursor } from '../platform/paging.ts';
import type { Tables } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { iso } from '../platform/time.ts';
import { type Clearance, clearanceOf, loadMarks, readTimeOf } from './marks.ts';
import { isOver, type SlotEntry, walkSlots } from './slots.ts';
import { walkUnread } from './unread.ts';
import type { Viewer } from './viewer.ts';
import { partitionOf } from './viewer.ts';

type Listed = Pick<Notification, 'pk' | 'sk' | (typeof FEED_ATTRIBUTES)[number]>;
type Wanted = Pick<InboxQuery, 'category' | 'state'> & { pk: string; before?: string; count: number };

const positionOf = ({ inbox, sk }: Listed) => positionAt(inbox?.at ?? 0, sk);
export const newestFirst = (a: Listed, b: Listed) => (positionOf(a) < positionOf(b) ? 1 : -1);

export async function listInbox(services: Tables, viewer: Viewer, query: InboxQuery): Promise<Page<InboxItem>> {
  const { main, inbox } = services;
  const { category, state, limit } = query;
  const pk = partitionOf(viewer);
  const wanted = { pk, category, state, before: readCursor(pk, query.cursor), count: limit + 1 };
  const marks = loadMarks(inbox, pk).then(clearanceOf);
  const filtered = category !== undefined || state === 'unread';
  const [own, announced, clearance] = await Promise.all([
    filtered ? bySlot(inbox, wanted, marks) : byTime(inbox, wanted),
    viewer.announcements(),
    marks,
  ]);
  const shelves = state ? [SLOT[state]] : [SLOT.unread, SLOT.read];
  const merged = announced
    .filter(
      ({ notification }) =>
        isOnShelf(notification, shelves, category) && positionOf(notification) < (wanted.before ?? LAST),
    )
    .map((each) => each.shown());
  const notifications = [...own, ...merged].sort(newestFirst);

  const page = notifications.slice(0, limit);
  const items = await Promise.all(page.map((notification) => itemOf(main, notification, clearance)));
  const last = notifications.length > limit && page.at(-1);
  return { items: items.flat(), cursor: last ? writeCursor(pk, positionOf(last)) : undefined };
}

async function byTime(inbox: Table, { pk, state, before = LAST, count }: Wanted): Promise<Listed[]> {
  const from = state === 'archived' ? FEED.archived : FEED.open;
  const notifications: Listed[] = [];
  // The range includes the notification that the cursor names.
  const query = { index: 'feed', partition: pk, from, to: from + before, descending: true, limit: count + 1 } as const;
  let { items, next } = await inbox.query<Listed>(query);
  for (;;) {
    notifications.push(...items.filter((notification) => positionOf(notification) !== before && !isOver(notification)));
    if (notifications.length >= count || !next) return notifications;
    ({ items, next } = await inbox.query<Listed>({ ...query, after: next, limit: 200 }));
  }
}

async function bySlot(inbox: Table, wanted: Wanted, marks: Promise<Clearance>): Promise<Listed[]> {
  const { category, state, count } = wanted;
  const found = new Map<string, SlotEntry>();
  const taken = new Map<string, number>();
  const take = (entry: SlotEntry) => {
    if (isOver(entry)) return 'more';
    found.set(entry.sk, entry);
    taken.set(entry.run, (taken.get(entry.run) ?? 0) + 1);
    return taken.get(entry.run) === count ? 'next run' : 'more';
  };
  if (state === 'unread') await walkUnread(inbox, wanted, await marks, take);
  else {
    // Unread first: a notification that is read meanwhile is then met twice, not missed.
    for (const shelf of state === 'archived' ? [SLOT.archived] : [SLOT.unread, SLOT.read]) {
      await walkSlots(inbox, { ...wanted, prefix: `${shelf}${category}#` }, take);
    }
  }
  const newest = [...found.values()].sort((a, b) => (a.position < b.position ? 1 : -1)).slice(0, count);
  return inbox.getAll<Notification>(newest);
}

export async function itemOf(main: Table, notification: Listed, clearance: Clearance): Promise<InboxItem[]> {
  const { view } = await contentOf(main, notification);
  // Recalled since its key was read.
  if (!view || !notification.inbox) return [];
  const readAt = readTimeOf(notification, clearance);
  return [
    {
      id: idOf(notification),
      kind: 'notification',
      category: notification.category,
      ...JSON.parse(view),
      read: readAt !== undefined,
      readAt: iso(readAt),
      archived: notification.inbox.state === 'archived',
      createdAt: iso(notification.inbox.at),
      expiresAt: iso(notification.expiresAt),
      ...auditFields(notification),
    },
  ];
}

function auditFields(notification: Listed): Partial<InboxItem> | undefined {
  const { audit, sk } = notification;
  if (!audit) return undefined;
  return {
    ...(isAnnouncementId(sk) ? { kind: 'announcement' } : { kind: 'notice', noticeId: sk }),
    needAck: awaitsAck(notification) || audit.acknowledgedAt !== undefined,
    acknowledgedAt: iso(audit.acknowledgedAt),
    deadline: iso(audit.deadline),
  };
}

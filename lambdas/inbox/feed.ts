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
/** With `stoppedAt`, nothing below that position has been looked at. */
type FeedFinds = { own: Listed[]; stoppedAt?: string };

const HIDDEN_PER_PAGE = 500;

const positionOf = ({ inbox, sk }: Listed) => positionAt(inbox?.at ?? 0, sk);
export const newestFirst = (a: Listed, b: Listed) => (positionOf(a) < positionOf(b) ? 1 : -1);

export async function listInbox(services: Tables, viewer: Viewer, query: InboxQuery): Promise<Page<InboxItem>> {
  const { main, inbox } = services;
  const { category, state, limit } = query;
  const pk = partitionOf(viewer);
  const wanted = { pk, category, state, before: readCursor(pk, query.cursor), count: limit + 1 };
  const marks = loadMarks(inbox, pk).then(clearanceOf);
  const finding =
    state === 'snoozed'
      ? amongHidden(inbox, wanted)
      : category !== undefined || state === 'unread'
        ? bySlot(inbox, wanted, marks)
        : byTime(inbox, wanted);
  const [{ own, stoppedAt }, announced, clearance] = await Promise.all([finding, viewer.announcements(), marks]);
  const isWanted = (notification: Notification) =>
    state === 'snoozed'
      ? isSnoozed(notification, category)
      : isOnShelf(notification, state ? [SLOT[state]] : [SLOT.unread, SLOT.read], category);
  const isInRange = (position: string) => position < (wanted.before ?? LAST) && position >= (stoppedAt ?? '');
  const merged = announced
    .filter(({ notification }) => isWanted(notification) && isInRange(positionOf(notification)))
    .map((each) => each.shown());
  const notifications = [...own, ...merged].sort(newestFirst);

  const page = notifications.slice(0, limit);
  const items = await Promise.all(page.map((notification) => itemOf(main, notification, clearance)));
  const last = notifications.length > limit && page.at(-1);
  const next = last ? positionOf(last) : stoppedAt;
  return { items: items.flat(), cursor: next && writeCursor(pk, next) };
}

const isSnoozed = (notification: Listed, category = notification.category) =>
  notification.inbox?.state === 'snoozed' && notification.category === category;

/** Snoozed items lie among all that is out of sight, so a page looks at a bounded number and may come back short. */
async function amongHidden(inbox: Table, { pk, category, before = LAST }: Wanted): Promise<FeedFinds> {
  const [from, to] = [FEED.hidden, FEED.hidden + before];
  const query = { index: 'feed', partition: pk, from, to, descending: true, limit: HIDDEN_PER_PAGE } as const;
  const { items, next } = await inbox.query<Listed>(query);
  const own = items.filter((each) => isSnoozed(each, category) && positionOf(each) !== before && !isOver(each));
  return { own, stoppedAt: next && String(next.feed).slice(from.length) };
}

async function byTime(inbox: Table, { pk, state, before = LAST, count }: Wanted): Promise<FeedFinds> {
  const from = state === 'archived' ? FEED.archived : FEED.open;
  const notifications: Listed[] = [];
  // The range includes the notification that the cursor names.
  const query = { index: 'feed', partition: pk, from, to: from + before, descending: true, limit: count + 1 } as const;
  let { items, next } = await inbox.query<Listed>(query);
  for (;;) {
    notifications.push(...items.filter((notification) => positionOf(notification) !== before && !isOver(notification)));
    if (notifications.length >= count || !next) return { own: notifications };
    ({ items, next } = await inbox.query<Listed>({ ...query, after: next, limit: 200 }));
  }
}

async function bySlot(inbox: Table, wanted: Wanted, marks: Promise<Clearance>): Promise<FeedFinds> {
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
  return { own: await inbox.getAll<Notification>(newest) };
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
      snoozedUntil: iso(notification.inbox.until),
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

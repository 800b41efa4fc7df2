import { announcedTo, onShow, partitionOf } from '../announcements/in-inbox.ts';
import type { Page } from '../contract/fields.ts';
import type { InboxItem, InboxQuery } from '../contract/inbox.ts';
import type { FEED_ATTRIBUTES } from '../contract/indexes.ts';
import type { Session } from '../directory/tokens.ts';
import { contentOf } from '../notifications/content.ts';
import { idOf, isAnnouncementId, type Row } from '../notifications/notification.ts';
import { FEED, isOnShelf, LAST, positionAt, SLOT } from '../notifications/positions.ts';
import { readCursor, writeCursor } from '../platform/paging.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { iso } from '../platform/time.ts';
import { awaitsAck } from './audit.ts';
import { type Clearance, clearanceOf, loadMarks, readTimeOf } from './marks.ts';
import { type Entry, isOver, walkSlots } from './slots.ts';
import { walkUnread } from './unread.ts';

type Listed = Pick<Row, 'pk' | 'sk' | (typeof FEED_ATTRIBUTES)[number]>;
type Wanted = Pick<InboxQuery, 'category' | 'state'> & { pk: string; before?: string; count: number };

const positionOf = ({ inbox, sk }: Listed) => positionAt(inbox?.at ?? 0, sk);
export const newestFirst = (a: Listed, b: Listed) => (positionOf(a) < positionOf(b) ? 1 : -1);

export async function listInbox(
  services: Needs<'main' | 'inbox'>,
  session: Session,
  query: InboxQuery,
): Promise<Page<InboxItem>> {
  const { main, inbox } = services;
  const { category, state, limit } = query;
  const pk = partitionOf(session);
  const wanted = { pk, category, state, before: readCursor(pk, query.cursor), count: limit + 1 };
  const marks = loadMarks(inbox, pk).then(clearanceOf);
  const filtered = category !== undefined || state === 'unread';
  const [own, announced, clearance] = await Promise.all([
    filtered ? bySlot(inbox, wanted, marks) : byTime(inbox, wanted),
    announcedTo(services, session),
    marks,
  ]);
  const shelves = state ? [SLOT[state]] : [SLOT.unread, SLOT.read];
  const merged = announced
    .filter(({ row }) => isOnShelf(row, shelves, category) && positionOf(row) < (wanted.before ?? LAST))
    .map((each) => onShow(session, each));
  const rows = [...own, ...merged].sort(newestFirst);

  const page = rows.slice(0, limit);
  const items = await Promise.all(page.map((row) => itemOf(main, row, clearance)));
  const last = rows.length > limit && page.at(-1);
  return { items: items.flat(), cursor: last ? writeCursor(pk, positionOf(last)) : undefined };
}

async function byTime(inbox: Table, { pk, state, before = LAST, count }: Wanted): Promise<Listed[]> {
  const from = state === 'archived' ? FEED.archived : FEED.open;
  const rows: Listed[] = [];
  // The range includes the row that the cursor names.
  const query = { index: 'feed', partition: pk, from, to: from + before, descending: true, limit: count + 1 } as const;
  let { items, next } = await inbox.query<Listed>(query);
  for (;;) {
    rows.push(...items.filter((row) => positionOf(row) !== before && !isOver(row)));
    if (rows.length >= count || !next) return rows;
    ({ items, next } = await inbox.query<Listed>({ ...query, after: next, limit: 200 }));
  }
}

async function bySlot(inbox: Table, wanted: Wanted, marks: Promise<Clearance>): Promise<Listed[]> {
  const { category, state, count } = wanted;
  const found = new Map<string, Entry>();
  const taken = new Map<string, number>();
  const take = (entry: Entry) => {
    if (isOver(entry)) return 'more';
    found.set(entry.sk, entry);
    taken.set(entry.run, (taken.get(entry.run) ?? 0) + 1);
    return taken.get(entry.run) === count ? 'next run' : 'more';
  };
  if (state === 'unread') await walkUnread(inbox, wanted, await marks, take);
  else {
    // Unread first: a row that is read meanwhile is then met twice, not missed.
    for (const shelf of state === 'archived' ? [SLOT.archived] : [SLOT.unread, SLOT.read]) {
      await walkSlots(inbox, { ...wanted, prefix: `${shelf}${category}#` }, take);
    }
  }
  const newest = [...found.values()].sort((a, b) => (a.position < b.position ? 1 : -1)).slice(0, count);
  return inbox.getAll<Row>(newest);
}

export async function itemOf(main: Table, row: Listed, clearance: Clearance): Promise<InboxItem[]> {
  const { view } = await contentOf(main, row);
  // Recalled since its key was read.
  if (!view || !row.inbox) return [];
  const readAt = readTimeOf(row, clearance);
  return [
    {
      id: idOf(row),
      kind: 'notification',
      category: row.category,
      ...JSON.parse(view),
      read: readAt !== undefined,
      readAt: iso(readAt),
      archived: row.inbox.state === 'archived',
      createdAt: iso(row.inbox.at),
      expiresAt: iso(row.expiresAt),
      ...auditFields(row),
    },
  ];
}

function auditFields(row: Listed): Partial<InboxItem> | undefined {
  const { audit, sk } = row;
  if (!audit) return undefined;
  return {
    ...(isAnnouncementId(sk) ? { kind: 'announcement' } : { kind: 'notice', noticeId: sk }),
    needAck: awaitsAck(row) || audit.acknowledgedAt !== undefined,
    acknowledgedAt: iso(audit.acknowledgedAt),
    deadline: iso(audit.deadline),
  };
}

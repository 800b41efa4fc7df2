import pMap from 'p-map';
import { type InboxCount, MAX_COUNT } from '../contract/inbox.ts';
import { NOTICE_PREFIX, type Notification } from '../notifications/notification.ts';
import { isOnShelf, positionAt, SLOT } from '../notifications/positions.ts';
import { formatSignal } from '../notifications/signal.ts';
import { streamWriter } from '../notifications/writer.ts';
import type { Tables } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import { applyAction } from './actions.ts';
import { type Clearance, clearanceOf, loadMarks, type Mark, type Marks, marksKey } from './marks.ts';
import { isOver, type SlotEntry, walkSlots } from './slots.ts';
import type { Viewer } from './viewer.ts';
import { partitionOf } from './viewer.ts';

/**
 * The longest that a notification takes from its stamp to the table: three timed-out writes, and clocks that differ.
 */
const IN_FLIGHT = 20 * SECOND;
/** Per category. An inbox that takes more than this within `IN_FLIGHT` has the older ones cleared by position alone. */
const MAX_SEEN = 1000;
/** Expired notifications that one count takes out of the index. */
const TIDY = 25;

type Visit = Parameters<typeof walkSlots>[2];

/** Walks what is unread, expired notifications included, and stops in each category at its floor. */
export function walkUnread(
  inbox: Table,
  { pk, category, before }: { pk: string; category?: string; before?: string },
  clearance: Clearance,
  visit: Visit,
): Promise<void> {
  const prefix = SLOT.unread + (category ? `${category}#` : '');
  return walkSlots(inbox, { pk, prefix, before }, (entry) => {
    if (entry.flagged) return visit(entry);
    if (entry.position <= clearance.floor(entry.category)) return 'next run';
    return clearance.clearedAt(entry.category, entry.position) ? 'more' : visit(entry);
  });
}

async function unreadAnnouncements(viewer: Viewer, category?: string): Promise<Notification[]> {
  const notifications = (await viewer.announcements()).map(({ notification }) => notification);
  return notifications.filter((notification) => isOnShelf(notification, [SLOT.unread], category));
}

export async function countUnread(services: Tables, viewer: Viewer, category?: string): Promise<InboxCount> {
  const [inbox, pk] = [services.inbox, partitionOf(viewer)];
  const [marks, announced] = await Promise.all([loadMarks(inbox, pk), unreadAnnouncements(viewer, category)]);
  const unread: SlotEntry[] = [];
  const expired: SlotEntry[] = [];
  await walkUnread(inbox, { pk, category }, clearanceOf(marks), (entry) => {
    (isOver(entry) ? expired : unread).push(entry);
    return unread.length > MAX_COUNT ? 'stop' : 'more';
  });
  const more = announced.length + unread.length > MAX_COUNT;
  await Promise.all([
    marks && !more && foldSettledMarks(inbox, marks, unread, category),
    ...expired.slice(0, TIDY).map((entry) => hideExpired(services, entry)),
  ]);
  const counted = [...announced, ...unread].slice(0, MAX_COUNT);
  const groups = [...Map.groupBy(counted, (entry) => entry.category)];
  return {
    unread: counted.length,
    more,
    categories: Object.fromEntries(groups.map(([name, list]) => [name, list.length])),
    highlighted: more || announced.length > 0 || unread.some(({ sk }) => sk.startsWith(NOTICE_PREFIX)) || undefined,
  };
}

const hideExpired = (tables: Tables, { pk, sk }: SlotEntry) =>
  streamWriter(tables).change({ pk, sk }, { type: 'inbox', event: { type: 'hide' } });

/** Once nothing older can still arrive, folds the listed positions into the floor, so later counts skip them. */
async function foldSettledMarks(inbox: Table, item: Marks, unread: SlotEntry[], counted?: string): Promise<void> {
  let changed = false;
  const marks = item.marks.map((mark) => {
    if (!mark.seen.length || mark.at > Date.now() - IN_FLIGHT || (counted && mark.category !== counted)) return mark;
    const oldest = unread.findLast(({ category, flagged }) => category === mark.category && !flagged)?.position;
    const floor = mark.seen
      .filter((position) => !oldest || position < oldest)
      .sort()
      .at(-1);
    if (!floor) return mark;
    changed = true;
    return { ...mark, floor, seen: mark.seen.filter((position) => position > floor) };
  });
  if (changed) await inbox.replace(item, { ...item, marks, signal: undefined });
}

/**
 * One write however large the inbox. Announcements, and notifications marked unread by hand, are cleared one by one.
 */
export async function markAllRead(services: Tables, viewer: Viewer, category?: string): Promise<void> {
  const [inbox, pk] = [services.inbox, partitionOf(viewer)];
  let flagged: SlotEntry[] = [];
  await inbox.change<Marks>(marksKey(pk), async (item) => {
    const at = Date.now();
    const landed = positionAt(at - IN_FLIGHT, '');
    const marks = new Map(item?.marks.map((mark) => [mark.category, structuredClone(mark)]));
    const found = new Map<string, number>();
    flagged = [];
    await walkUnread(inbox, { pk, category }, clearanceOf(item), (entry) => {
      if (entry.flagged) return flagged.push(entry) > MAX_COUNT ? 'next run' : 'more';
      const mark = marks.get(entry.category) ?? { category: entry.category, floor: '', seen: [], at };
      marks.set(entry.category, Object.assign(mark, { at }));
      const count = (found.get(entry.category) ?? 0) + 1;
      found.set(entry.category, count);
      mark.seen.push(entry.position);
      return entry.position > landed && count <= MAX_SEEN ? 'more' : 'next run';
    });
    if (!found.size) return undefined;
    for (const mark of marks.values()) if (found.has(mark.category)) fold(mark, landed);
    return { ...marksKey(pk), marks: [...marks.values()], signal: formatSignal({ alert: 'changed', steps: [] }) };
  });
  const notifications = await Promise.all([inbox.getAll<Notification>(flagged), unreadAnnouncements(viewer, category)]);
  await pMap(notifications.flat(), (notification) => applyAction(services, notification, { type: 'clear' }), {
    concurrency: 16,
  });
}

/** Everything in the category is now read, so positions listed by earlier marks can go into the floor. */
function fold(mark: Mark, landed: string): void {
  const newestFirst = mark.seen.sort().reverse();
  mark.floor = newestFirst.find((position, index) => position <= landed || index >= MAX_SEEN) ?? mark.floor;
  mark.seen = newestFirst.filter((position) => position > mark.floor);
}

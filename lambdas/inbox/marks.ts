import type { Notification } from '../notifications/notification.ts';
import { positionAt } from '../notifications/positions.ts';
import type { Item, Table } from '../platform/table.ts';

/** What mark-all-read has cleared in one category, without touching the notifications. */
export interface Mark {
  /** Everything up to this position is read. */
  floor: string;
  /**
   * The newer positions that it cleared. They are listed one by one because a notification stamped among them may
   * still have been on its way to the table, and that notification must arrive unread.
   */
  seen: string[];
  at: number;
}

export interface Marks extends Item {
  marks: (Mark & { category: string })[];
  signal?: string;
}

export const marksKey = (pk: string) => ({ pk, sk: '#marks' });
export const loadMarks = (inbox: Table, pk: string) => inbox.get<Marks>(marksKey(pk));

export interface Clearance {
  floor(category: string): string;
  /** When mark-all-read cleared this position, if it did. */
  clearedAt(category: string, position: string): number | undefined;
}

export function clearanceOf(item: Marks | undefined): Clearance {
  const marks = new Map(item?.marks.map((mark) => [mark.category, { ...mark, seen: new Set(mark.seen) }]));
  return {
    floor: (category) => marks.get(category)?.floor ?? '',
    clearedAt(category, position) {
      const mark = marks.get(category);
      return mark && (position <= mark.floor || mark.seen.has(position)) ? mark.at : undefined;
    },
  };
}

export function readTimeOf(
  { inbox, category, sk }: Pick<Notification, 'inbox' | 'category' | 'sk'>,
  clearance: Clearance,
) {
  return inbox?.state === 'unread' ? clearance.clearedAt(category, positionAt(inbox.at ?? 0, sk)) : inbox?.readAt;
}

/** When a notification was read, singly or by mark-all-read. */
export async function findReadTime(inbox: Table, notification: Notification): Promise<number | undefined> {
  return readTimeOf(
    notification,
    clearanceOf(notification.inbox?.state === 'unread' ? await loadMarks(inbox, notification.pk) : undefined),
  );
}

import { sortable } from '../platform/time.ts';
import type { InboxState, Notification } from './notification.ts';

/** Sorts after every character that a key can hold. */
export const LAST = '\u{10ffff}';

/** An item's place in its user's feed, as text that sorts by time. */
export const positionAt = (time: number, id: string) => sortable(time) + id.slice(-6);

/** The user never sees a `hidden` notification. It is listed for whoever asks why. */
export const FEED = { open: 'o#', archived: 'a#', hidden: 'h#' };
export const SLOT = { unread: 'u#', read: 'r#', archived: 'a#' };

/** A slot is `<shelf>#<category>#<flagged or not>#<position>`. All before the position is its run. */
export function readSlot(slot: string) {
  const [, category = '', flag, position = ''] = slot.split('#');
  return { category, flagged: flag === 'f', position, run: slot.slice(0, -position.length) };
}

const SHELVES: Partial<Record<InboxState['state'], keyof typeof SLOT>> = {
  unread: 'unread',
  flagged: 'unread',
  read: 'read',
  archived: 'archived',
};

/** The notification's keys in the two local indexes. A notification that is not on show has no slot. */
export function placeOf({ inbox, category, sk, createdAt }: Notification): { feed?: string; slot?: string } {
  const shelf = inbox && SHELVES[inbox.state];
  const position = positionAt(inbox?.at ?? createdAt, sk);
  if (!shelf) return { feed: FEED.hidden + position, slot: undefined };
  return {
    feed: (shelf === 'archived' ? FEED.archived : FEED.open) + position,
    slot: `${SLOT[shelf]}${category}#${inbox.state === 'flagged' ? 'f' : ''}#${position}`,
  };
}

/** Decides for a notification that is in no index, as an announcement's is, what a walk of the slots would. */
export const isOnShelf = (notification: Notification, shelves: string[], category = notification.category): boolean =>
  shelves.some((shelf) => placeOf(notification).slot?.startsWith(`${shelf}${category}#`));

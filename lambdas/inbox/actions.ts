import { notFound } from '../platform/problem.ts';
import type { Key, Table } from '../platform/table.ts';
import type { InboxState, Row } from './row.ts';
import { isOver } from './slots.ts';
import { changeRow } from './writes.ts';

/** Changes a row as its user asked. Gives false if it is like that already. */
export type Action = (row: Row) => boolean;

/** An action that applies in the states `from`. */
const moving =
  (from: InboxState['state'][], to: (inbox: InboxState) => InboxState): Action =>
  (row) => {
    if (!row.inbox || !from.includes(row.inbox.state)) return false;
    row.inbox = to(row.inbox);
    return true;
  };

const OPEN = ['unread', 'flagged', 'read'] as const;

export const markRead = moving(['unread', 'flagged'], ({ at }) => ({ state: 'read', at, readAt: Date.now() }));
export const markUnread = moving(['unread', 'read', 'archived', 'snoozed'], ({ at }) => ({ state: 'flagged', at }));
export const archive = moving([...OPEN, 'snoozed'], ({ at, readAt = Date.now() }) => ({
  state: 'archived',
  at,
  readAt,
}));
export const unarchive = moving(['archived'], (inbox) => ({ ...inbox, state: 'read' }));
/** Only hides: the row goes on keeping duplicates out. */
export const remove = moving([...OPEN, 'archived', 'snoozed'], (inbox) => ({ ...inbox, state: 'deleted' }));
export const snooze = (until: number) => moving([...OPEN, 'snoozed'], ({ at }) => ({ state: 'snoozed', at, until }));
/** With no time of its own the item is stamped anew, so it comes back at the top, unread, with an alert. */
export const wake = moving(['snoozed'], () => ({ state: 'unread' }));

export async function act(inbox: Table, key: Key, action: Action): Promise<void> {
  const row = await inbox.get<Row>(key);
  const gone = !row?.inbox || row.inbox.state === 'deleted' || isOver(row);
  if (!row || (gone && action !== remove)) throw notFound('inbox item');
  await changeRow(inbox, row, action);
}

import { announcedTo, partitionOf } from '../announcements/in-inbox.ts';
import { notificationId } from '../contract/fields.ts';
import type { Session } from '../directory/tokens.ts';
import { type InboxState, isAnnouncementId, keyOfId, type Row } from '../notifications/notification.ts';
import { changeRow, createRow } from '../notifications/store.ts';
import { logError } from '../platform/log.ts';
import { notFound, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import { keyOf } from '../platform/table.ts';
import { awaitsAck, note, recordRow, startRetention } from './audit.ts';
import { isOver } from './slots.ts';

type Tables = Needs<'main' | 'inbox'>;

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

/** An action that also goes on the record of an announcement or a notice. */
const noting =
  (fact: Parameters<typeof note>[1], action: Action): Action =>
  (row) =>
    [note(row, fact), action(row)].includes(true);

/** An action that takes an item out of sight. */
const puttingAway =
  (action: Action): Action =>
  (row) => {
    if (awaitsAck(row)) throw new Problem('conflict', 'ack_required', 'This item must be acknowledged first.');
    return action(row);
  };

const toRead = moving(['unread', 'flagged'], ({ at }) => ({ state: 'read', at, readAt: Date.now() }));
const toArchive = moving([...OPEN, 'snoozed'], ({ at, readAt = Date.now() }) => ({ state: 'archived', at, readAt }));
/** Only hides: the row goes on keeping duplicates out. */
const toDeleted = moving([...OPEN, 'archived', 'snoozed'], (inbox) => ({ ...inbox, state: 'deleted' }));

export const markRead = noting('readAt', toRead);
export const markUnread = moving(['unread', 'read', 'archived', 'snoozed'], ({ at }) => ({ state: 'flagged', at }));
export const archive = puttingAway(noting('dismissedAt', toArchive));
export const unarchive = moving(['archived'], (inbox) => ({ ...inbox, state: 'read' }));
export const remove = puttingAway(noting('dismissedAt', toDeleted));
export const snooze = (until: number) =>
  puttingAway(moving([...OPEN, 'snoozed'], ({ at }) => ({ state: 'snoozed', at, until })));
/** With no time of its own the item is stamped anew, so it comes back at the top, unread, with an alert. */
export const wake = moving(['snoozed'], () => ({ state: 'unread' }));
/** What mark-all-read does to an item that the read marks do not cover. */
export const clear: Action = (row) => !awaitsAck(row) && noting('dismissedAt', toRead)(row);

export const acknowledge: Action = (row) => {
  const { audit } = row;
  if (!audit?.needAck) throw new Problem('conflict', 'no_ack_needed', 'This item does not ask to be acknowledged.');
  if (audit.acknowledgedAt) return false;
  if (audit.closedAt) throw new Problem('conflict', 'notice_closed', 'This notice has been closed.');
  markRead(row);
  startRetention(row);
  return note(row, 'acknowledgedAt');
};

export async function act(services: Tables, session: Session, id: string, action: Action): Promise<void> {
  const row = await findRow(services, session, id);
  const gone = !row?.inbox || row.inbox.state === 'deleted' || isOver(row);
  if (!row || (gone && action !== remove)) throw notFound('inbox item');
  await apply(services, row, action);
}

async function findRow(services: Tables, session: Session, id: string): Promise<Row | undefined> {
  if (isAnnouncementId(id)) return (await announcedTo(services, session, id))[0]?.row;
  const key = keyOfId(session.tenant.id, id);
  const own = notificationId.safeParse(id).success && key.pk === partitionOf(session);
  return own ? services.inbox.get<Row>(key) : undefined;
}

/** `row` may be that of an announcement which the user has not touched, and which is therefore not stored. */
export async function apply(services: Tables, row: Row, action: Action): Promise<void> {
  const { inbox } = services;
  const first = row.rev ? undefined : structuredClone(row);
  if (first && !action(first)) return;
  const created = first && (await createRow(inbox, first));
  const written = created ?? (await changeRow(inbox, first ? keyOf(row) : row, action));
  // The user's own write stands. The sweeper brings the ledger up to it if this cannot.
  await recordRow(services, written?.row ?? row).catch((error) => logError('record_failed', error));
}

import { announcedTo, partitionOf } from '../announcements/in-inbox.ts';
import { notificationId } from '../contract/fields.ts';
import type { Session } from '../directory/tokens.ts';
import { type InboxState, isAnnouncementId, keyOfId, type Notification } from '../notifications/notification.ts';
import { changeNotification, createNotification } from '../notifications/store.ts';
import { logError } from '../platform/log.ts';
import { notFound, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import { keyOf } from '../platform/table.ts';
import { awaitsAck, note, startRetention, updateLedger } from './audit.ts';
import { isOver } from './slots.ts';

type Tables = Needs<'main' | 'inbox'>;

/** Changes a notification as its user asked. Gives false if it is like that already. */
export type Action = (notification: Notification) => boolean;

/** An action that applies in the states `from`. */
const moving =
  (from: InboxState['state'][], to: (inbox: InboxState) => InboxState): Action =>
  (notification) => {
    if (!notification.inbox || !from.includes(notification.inbox.state)) return false;
    notification.inbox = to(notification.inbox);
    return true;
  };

const OPEN = ['unread', 'flagged', 'read'] as const;

/** An action that also goes on the record of an announcement or a notice. */
const noting =
  (fact: Parameters<typeof note>[1], action: Action): Action =>
  (notification) =>
    [note(notification, fact), action(notification)].includes(true);

/** An action that takes an item out of sight. */
const puttingAway =
  (action: Action): Action =>
  (notification) => {
    if (awaitsAck(notification)) throw new Problem('conflict', 'ack_required', 'This item must be acknowledged first.');
    return action(notification);
  };

const toRead = moving(['unread', 'flagged'], ({ at }) => ({ state: 'read', at, readAt: Date.now() }));
const toArchive = moving([...OPEN, 'snoozed'], ({ at, readAt = Date.now() }) => ({ state: 'archived', at, readAt }));
/** Only hides: the notification goes on keeping duplicates out. */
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
export const clear: Action = (notification) => !awaitsAck(notification) && noting('dismissedAt', toRead)(notification);

export const acknowledge: Action = (notification) => {
  const { audit } = notification;
  if (!audit?.needAck) throw new Problem('conflict', 'no_ack_needed', 'This item does not ask to be acknowledged.');
  if (audit.acknowledgedAt) return false;
  if (audit.closedAt) throw new Problem('conflict', 'notice_closed', 'This notice has been closed.');
  markRead(notification);
  startRetention(notification);
  return note(notification, 'acknowledgedAt');
};

export async function act(services: Tables, session: Session, id: string, action: Action): Promise<void> {
  const notification = await findItem(services, session, id);
  const gone = !notification?.inbox || notification.inbox.state === 'deleted' || isOver(notification);
  if (!notification || (gone && action !== remove)) throw notFound('inbox item');
  await apply(services, notification, action);
}

async function findItem(services: Tables, session: Session, id: string): Promise<Notification | undefined> {
  if (isAnnouncementId(id)) return (await announcedTo(services, session, id))[0]?.notification;
  const key = keyOfId(session.tenant.id, id);
  const own = notificationId.safeParse(id).success && key.pk === partitionOf(session);
  return own ? services.inbox.get<Notification>(key) : undefined;
}

/** `notification` may be that of an announcement which the user has not touched, and which is therefore not stored. */
export async function apply(services: Tables, notification: Notification, action: Action): Promise<void> {
  const { inbox } = services;
  const first = notification.rev ? undefined : structuredClone(notification);
  if (first && !action(first)) return;
  const created = first && (await createNotification(inbox, first));
  const written = created ?? (await changeNotification(inbox, first ? keyOf(notification) : notification, action));
  // The user's own write stands. The sweeper brings the ledger up to it if this cannot.
  await updateLedger(services, written?.notification ?? notification).catch((error) =>
    logError('record_failed', error),
  );
}

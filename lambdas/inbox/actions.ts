import { notificationId } from '../contract/fields.ts';
import type { InboxEvent } from '../notifications/inbox-state.ts';
import type { Transition } from '../notifications/lifecycle.ts';
import { transition } from '../notifications/lifecycle.ts';
import type { Notification } from '../notifications/notification.ts';
import { awaitsAck, isAnnouncementId, keyOfId } from '../notifications/notification.ts';
import { streamWriter } from '../notifications/writer.ts';
import { logError } from '../platform/log.ts';
import { notFound, Problem } from '../platform/problem.ts';
import type { Tables } from '../platform/services.ts';
import { keyOf } from '../platform/table.ts';
import { updateLedger } from './audit.ts';
import { isOver } from './slots.ts';
import type { Viewer } from './viewer.ts';
import { partitionOf } from './viewer.ts';

/** These take an item out of sight. */
const PUTTING_AWAY: InboxEvent['type'][] = ['archive', 'delete', 'snooze'];

/** Does to one item what its user asked. */
export async function act(services: Tables, viewer: Viewer, id: string, action: InboxEvent): Promise<void> {
  const notification = await findItem(services, viewer, id);
  const gone = !notification?.inbox || notification.inbox.state === 'deleted' || isOver(notification);
  if (!notification || (gone && action.type !== 'delete')) throw notFound('inbox item');
  await applyAction(services, notification, action);
}

async function findItem({ inbox }: Tables, viewer: Viewer, id: string): Promise<Notification | undefined> {
  if (isAnnouncementId(id)) return (await viewer.announcements(id))[0]?.notification;
  const key = keyOfId(viewer.tenant.id, id);
  const own = notificationId.safeParse(id).success && key.pk === partitionOf(viewer);
  return own ? inbox.get<Notification>(key) : undefined;
}

/** `notification` may be that of an announcement which the user has not touched, and which is therefore not stored. */
export async function applyAction(services: Tables, notification: Notification, action: InboxEvent): Promise<void> {
  const writer = streamWriter(services);
  const decide = (current: Notification): Transition => {
    checkAllowed(current, action);
    return { type: 'inbox', event: action };
  };
  let written: Notification | undefined;
  if (notification.rev) written = await writer.change(notification, decide);
  else {
    const first = transition(notification, decide(notification));
    if (!first) return;
    written = (await writer.create(first)) ?? (await writer.change(keyOf(notification), decide));
  }
  // The user's own write stands. The sweeper brings the ledger up to it if this cannot.
  await updateLedger(services, written ?? notification).catch((error) => logError('record_failed', error));
}

function checkAllowed(notification: Notification, { type }: InboxEvent): void {
  const { audit } = notification;
  if (PUTTING_AWAY.includes(type) && awaitsAck(notification)) {
    throw new Problem('conflict', 'ack_required', 'This item must be acknowledged first.');
  }
  if (type !== 'acknowledge' || audit?.acknowledgedAt) return;
  if (!audit?.needAck) throw new Problem('conflict', 'no_ack_needed', 'This item does not ask to be acknowledged.');
  if (audit.closedAt) throw new Problem('conflict', 'notice_closed', 'This notice has been closed.');
}

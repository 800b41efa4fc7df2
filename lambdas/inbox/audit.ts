import { isDeepStrictEqual } from 'node:util';
import { handleIn, isAnnouncementId, type Notification } from '../notifications/notification.ts';
import { changeNotification } from '../notifications/store.ts';
import type { Needs } from '../platform/services.ts';
import { epochSeconds } from '../platform/time.ts';
import { lookAgainAt } from '../scheduler/due.ts';
import { type Facts, post } from './ledger.ts';

export const awaitsAck = ({ audit }: Pick<Notification, 'audit'>): boolean =>
  Boolean(audit?.needAck && !audit.acknowledgedAt && !audit.closedAt);

/** Notes the first time that a user did something. Gives false if that is no news, or the record is closed. */
export function note({ audit }: Notification, fact: 'readAt' | 'dismissedAt' | 'acknowledgedAt'): boolean {
  if (!audit || audit.closedAt || audit[fact] || (fact === 'dismissedAt' && audit.readAt)) return false;
  audit[fact] = Date.now();
  audit.recordAt = lookAgainAt(Date.now());
  return true;
}

/** A notice's notification has no TTL while it awaits acknowledgement. Its retention starts when that ends. */
export function startRetention(notification: Notification): void {
  if (notification.audit?.keepFor) notification.ttl = epochSeconds(Date.now() + notification.audit.keepFor);
}

export function factsOf(notification: Notification): Facts {
  const { readAt, dismissedAt, acknowledgedAt, deadline = Infinity, remindedAt } = notification.audit ?? {};
  const facts = { handle: handleIn(notification), readAt, dismissedAt, acknowledgedAt };
  if (isAnnouncementId(notification.sk)) return { ...facts, ttl: notification.ttl };
  return {
    ...facts,
    deliveredAt: notification.createdAt,
    remindedAt,
    late: (acknowledgedAt ?? 0) > deadline || undefined,
  };
}

/** Brings the sender's ledger up to a notification. The notification stays due until this has run, so a crash only delays it. */
export async function updateLedger(
  { main, inbox }: Needs<'main' | 'inbox'>,
  notification: Notification | undefined,
): Promise<void> {
  if (!notification?.audit?.recordAt) return;
  await post(main, { owner: notification.audit.owner, id: notification.sk }, [factsOf(notification)]);
  const recorded = (now: Notification) =>
    isDeepStrictEqual(factsOf(now), factsOf(notification)) &&
    Object.assign(now, { audit: { ...now.audit, recordAt: undefined } });
  await changeNotification(inbox, notification, recorded);
}

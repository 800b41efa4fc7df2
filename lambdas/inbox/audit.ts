import { isDeepStrictEqual } from 'node:util';
import { handleIn, isAnnouncementId, type Notification } from '../notifications/notification.ts';
import type { Decision } from '../notifications/writer.ts';
import { streamWriter } from '../notifications/writer.ts';
import type { Tables } from '../platform/services.ts';
import { type Facts, post } from './ledger.ts';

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

/**
 * Brings the sender's ledger up to a notification. The notification stays due until this has run, so a crash only
 * delays it.
 */
export async function updateLedger({ main, inbox }: Tables, notification: Notification | undefined): Promise<void> {
  if (!notification?.audit?.recordAt) return;
  await post(main, { owner: notification.audit.owner, id: notification.sk }, [factsOf(notification)]);
  const recorded: Decision = (current) =>
    isDeepStrictEqual(factsOf(current), factsOf(notification)) && { type: 'inbox', event: { type: 'recorded' } };
  await streamWriter({ main, inbox }).change(notification, recorded);
}

// What can happen to a notification as an inbox item, and to the record of an announcement or a notice.

import { epochSeconds } from '../platform/time.ts';
import { lookAgainAt } from '../scheduler/due.ts';
import type { Audit, InboxState, Notification } from './notification.ts';
import { awaitsAck } from './notification.ts';

export type InboxEvent =
  | { type: 'read' | 'unread' | 'archive' | 'unarchive' | 'delete' | 'acknowledge' }
  | { type: 'snooze'; until: number }
  /** Its snooze is over. */
  | { type: 'wake' }
  /** Mark-all-read, for an item that the read marks do not cover. */
  | { type: 'clear' }
  /** It has expired, and need no longer be counted past. */
  | { type: 'hide' }
  /** Makes it a notice, which awaits acknowledgement. */
  | { type: 'require_ack'; owner: string; deadline?: number; keepFor: number }
  | { type: 'remind' }
  | { type: 'close' }
  /** The sender's ledger has caught up with it. */
  | { type: 'recorded' };

/** Gives the fields that change, or undefined if the item is like that already. */
type ItemChange = Partial<Pick<Notification, 'inbox' | 'audit' | 'ttl'>> | undefined;

const OPEN = ['unread', 'flagged', 'read'] as const;

export function applyToInbox(notification: Notification, event: InboxEvent, now: number): Notification | undefined {
  const change = changeFor(notification, event, now);
  return change && { ...notification, ...change };
}

function changeFor(notification: Notification, event: InboxEvent, now: number): ItemChange {
  const { inbox, audit } = notification;
  const { at, readAt = now } = inbox ?? {};
  const move = (from: readonly InboxState['state'][], to: InboxState): ItemChange =>
    inbox && from.includes(inbox.state) ? { inbox: to } : undefined;
  const toRead = move(['unread', 'flagged'], { state: 'read', at, readAt: now });
  /** Also puts the first time of each fact on the record, until that is closed. */
  const noting = (facts: Fact[], change: ItemChange): ItemChange => {
    const news = facts.filter((fact) => isNews(audit, fact)).map((fact) => [fact, now]);
    if (!audit || !news.length) return change;
    return { ...change, audit: { ...audit, ...Object.fromEntries(news), recordAt: lookAgainAt(now) } };
  };
  // A notice has no TTL while it awaits acknowledgement. Its retention starts when that ends.
  const retention = { ttl: audit?.keepFor ? epochSeconds(now + audit.keepFor) : notification.ttl };

  switch (event.type) {
    case 'read':
      return noting(['readAt'], toRead);
    case 'clear':
      return awaitsAck(notification) ? undefined : noting(['dismissedAt'], toRead);
    case 'unread':
      return move(['unread', 'read', 'archived', 'snoozed'], { state: 'flagged', at });
    case 'archive':
      return noting(['dismissedAt'], move([...OPEN, 'snoozed'], { state: 'archived', at, readAt }));
    case 'unarchive':
      return move(['archived'], { ...inbox, state: 'read' });
    case 'delete':
      // It only hides, since the notification goes on keeping duplicates out.
      return noting(['dismissedAt'], move([...OPEN, 'archived', 'snoozed'], { ...inbox, state: 'deleted' }));
    case 'hide':
      return inbox && { inbox: { ...inbox, state: 'deleted' } };
    case 'snooze':
      return move([...OPEN, 'snoozed'], { state: 'snoozed', at, until: event.until });
    case 'wake':
      // With no time of its own the item is stamped anew, so it comes back at the top, with an alert.
      return move(['snoozed'], { state: 'unread' });
    case 'require_ack': {
      const { owner, deadline, keepFor } = event;
      return { inbox: { state: 'flagged' }, audit: { owner, needAck: true, deadline, keepFor }, ttl: undefined };
    }
    case 'acknowledge':
      return awaitsAck(notification) ? noting(['readAt', 'acknowledgedAt'], { ...toRead, ...retention }) : undefined;
    case 'remind':
      return audit && { inbox: { state: 'flagged' }, audit: { ...audit, remindedAt: now } };
    case 'close':
      return audit && awaitsAck(notification) ? { audit: { ...audit, closedAt: now }, ...retention } : undefined;
    case 'recorded':
      return audit && { audit: { ...audit, recordAt: undefined } };
  }
}

type Fact = 'readAt' | 'dismissedAt' | 'acknowledgedAt';

const isNews = (audit: Audit | undefined, fact: Fact) =>
  !audit?.closedAt && !audit?.[fact] && !(fact === 'dismissedAt' && audit?.readAt);

// The states of a notification, and every way from one to another. Nothing else changes them.

import type { Channel } from '../contract/vocabulary.ts';
import type { Key } from '../platform/table.ts';
import type { Content } from './content.ts';
import { apply } from './delivery-state/apply.ts';
import type { DeliveryEvent, Ineligible } from './delivery-state/events.ts';
import { isActive } from './delivery-state/state.ts';
import type { InboxEvent } from './inbox-state.ts';
import { applyToInbox } from './inbox-state.ts';
import type { Delivery, Notification, RateLimitSlot, Report } from './notification.ts';
import { deliveryOn, hasLostSecret } from './notification.ts';
import { outlasting } from './retention.ts';

/** `started` lasts for good: from there on it is the deliveries and the inbox item that move. */
export type NotificationState = 'new' | 'started' | NonNullable<Notification['hold'] | Notification['ended']>;

export type Transition =
  | { type: 'draft'; sendAt?: number }
  /** It waits for its own time, or for its `slot` under the marketing throttle. */
  | { type: 'schedule'; sendAt: number; slot?: RateLimitSlot; ttl?: number }
  /** It is an event for a digest, and is to join the one named. */
  | { type: 'gather'; digestId?: string }
  /** It has joined a digest, and must be kept `until` that closes. */
  | { type: 'digested'; until: number }
  /** It is a digest, and takes events until `sendAt`. */
  | { type: 'collect'; sendAt: number; slot?: RateLimitSlot }
  | { type: 'seal' }
  /** It enters the inbox and its chains begin, unless it has expired. A digest brings its content along. */
  | { type: 'start'; ineligible: Ineligible; content?: Content & Pick<Notification, 'priority'>; reason?: string }
  /** One of a closed digest's events has been cancelled. */
  | { type: 'withdraw' }
  /** A digest has been rendered again, from the events that are left. */
  | { type: 'revise'; content?: Content & Pick<Notification, 'priority'>; reason?: string }
  /** A digest could not be rendered. */
  | { type: 'fail'; code: string; reason: string; data: string }
  /** It ends as `recalled` if it had started, and else as `cancelled`. */
  | { type: 'cancel' }
  /** The time for its secret has run out. One that has not started expires. */
  | { type: 'forget' }
  /** With no `channel`, the event goes to every delivery. */
  | { type: 'delivery'; channel?: Channel; event: DeliveryEvent; retries?: number }
  | { type: 'inbox'; event: InboxEvent }
  /** These have been told to the bus and the operator. */
  | { type: 'reported'; reports: Report[] };

const HELD = ['draft', 'scheduled', 'gathering', 'collecting', 'sealed'] as const;

/** The states that each transition can leave. */
export const ALLOWED_FROM: Record<Transition['type'], readonly NotificationState[]> = {
  draft: ['new'],
  schedule: ['new', 'draft', 'scheduled'],
  gather: ['new', 'scheduled', 'gathering'],
  digested: ['gathering', 'digested'],
  collect: ['new', 'collecting'],
  seal: ['collecting'],
  start: ['new', 'scheduled', 'sealed'],
  withdraw: ['sealed', 'started'],
  revise: ['started'],
  fail: ['sealed'],
  cancel: ['new', ...HELD, 'digested', 'started'],
  forget: ['draft', 'scheduled', 'started'],
  // A call that was under way at a recall is still recorded, as are receipts.
  delivery: ['started', 'recalled'],
  inbox: ['new', 'started'],
  reported: ['started', 'recalled'],
};

export function stateOf({ ended, hold, deliveries }: Notification): NotificationState {
  const untouched = deliveries.length > 0 && deliveries.every(({ status }) => status === 'standby');
  return ended ?? hold ?? (untouched ? 'new' : 'started');
}

/** Gives the notification after the transition, or undefined if its state does not allow it or nothing would change. */
export function transition(notification: Notification, change: Transition, now = Date.now()): Notification | undefined {
  const next = changed(notification, change, now);
  return next?.secret?.data && !needsSecret(next) ? withoutSecret(next) : next;
}

const needsSecret = ({ ended, deliveries }: Notification) =>
  !ended && deliveries.some((delivery) => delivery.status === 'standby' || isActive(delivery));

const withoutSecret = ({ secret, ...rest }: Notification): Notification => ({
  ...rest,
  secret: secret && { until: secret.until },
});

function changed(notification: Notification, change: Transition, now: number): Notification | undefined {
  const state = stateOf(notification);
  if (!ALLOWED_FROM[change.type].includes(state)) return undefined;
  switch (change.type) {
    case 'draft':
      return { ...notification, hold: 'draft', sendAt: change.sendAt };
    case 'schedule': {
      const { sendAt, slot, ttl = notification.ttl } = change;
      return { ...notification, hold: 'scheduled', sendAt: Math.round(sendAt), turn: slot, ttl };
    }
    case 'gather':
      return { ...notification, hold: 'gathering', digestId: change.digestId };
    case 'digested': {
      const ttl = notification.ttl && outlasting(notification.ttl, change.until);
      return { ...notification, hold: undefined, ended: 'digested', deliveries: [], ttl };
    }
    case 'collect': {
      const { memberBytes = 0 } = notification;
      return { ...notification, hold: 'collecting', sendAt: Math.round(change.sendAt), turn: change.slot, memberBytes };
    }
    case 'seal':
      return { ...notification, hold: 'sealed' };
    case 'start':
      return start({ ...notification, ...change.content, reason: change.reason }, change.ineligible, now);
    case 'withdraw':
      return { ...notification, withdrawn: (notification.withdrawn ?? 0) + 1, staleAt: now };
    case 'revise': {
      // An item that its user has deleted gets no text back.
      const view = notification.view && (change.content?.view ?? notification.view);
      return { ...notification, ...change.content, view, reason: change.reason, staleAt: undefined };
    }
    case 'fail': {
      const { code, reason, data } = change;
      const deliveries = notification.deliveries.map(
        (each): Delivery => ({ ...each, status: 'final_failed', reason: code }),
      );
      return { ...notification, hold: undefined, reason, data, deliveries };
    }
    case 'cancel':
      return end(notification, state === 'started' ? 'recalled' : 'cancelled', now);
    case 'forget':
      if (!notification.secret?.data || notification.secret.until > now) return undefined;
      return state === 'started' ? withoutSecret(notification) : end(notification, 'expired', now);
    case 'delivery':
      if (change.event.type === 'retried' && hasLostSecret(notification)) return undefined;
      return deliver(notification, change, now);
    case 'inbox':
      return applyToInbox(notification, change.event, now);
    case 'reported': {
      const told = new Set(change.reports.map(nameOfReport));
      return { ...notification, reports: notification.reports?.filter((report) => !told.has(nameOfReport(report))) };
    }
  }
}

/** For a notification that is not stored yet, whose state its maker knows. */
export function mustTransition(notification: Notification, change: Transition): Notification {
  const next = transition(notification, change);
  if (!next) throw new Error(`A notification that is ${stateOf(notification)} cannot ${change.type}`);
  return next;
}

const nameOfReport = ({ type, channel, at }: Report) => `${type} ${channel} ${at}`;

function deliver(
  notification: Notification,
  change: Omit<Extract<Transition, { type: 'delivery' }>, 'type'>,
  now: number,
) {
  const { channel, event, retries } = change;
  let next: Notification | undefined;
  for (const each of channel ? [channel] : notification.deliveries.map((delivery) => delivery.channel)) {
    next = apply(next ?? notification, each, event, { now, jitter: Math.random(), retries }) ?? next;
  }
  return next;
}

function start(held: Notification, ineligible: Ineligible, now: number): Notification | undefined {
  const notification = { ...held, hold: undefined, turn: undefined };
  if ((notification.expiresAt ?? Infinity) <= now) return end(notification, 'expired', now);
  const isShown = deliveryOn(notification, 'in_app') && !ineligible.in_app;
  const inbox = notification.inbox ?? (isShown ? { state: 'unread' } : undefined);
  return deliver({ ...notification, inbox }, { event: { type: 'started', ineligible } }, now);
}

/** Leaves a tombstone: the key still keeps duplicates out, and the content is gone. */
function end(notification: Notification, ended: Notification['ended'], now: number): Notification {
  const gone = { hold: undefined, view: undefined, data: undefined, addresses: undefined, inbox: undefined };
  const tombstone = { ...notification, ...gone, staleAt: undefined, ended };
  return deliver(tombstone, { event: { type: 'cancelled' } }, now) ?? tombstone;
}

/** What a cancel leaves for a notification that has yet to arrive. */
export const earlyTombstone = (
  key: Key,
  about: Pick<Notification, 'user' | 'scene' | 'lane' | 'category' | 'ttl'>,
): Notification => ({ ...key, ...about, createdAt: Date.now(), ended: 'cancelled', deliveries: [] });

/** What an erasure leaves, from any state. It is made afresh, so that a field added later is erased too. */
export const erased = ({ pk, sk, createdAt }: Notification, ttl: number): Notification => ({
  ...earlyTombstone({ pk, sk }, { scene: '', lane: 'system', category: '', ttl }),
  reason: 'erased',
  createdAt,
});

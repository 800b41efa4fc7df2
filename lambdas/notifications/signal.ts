import type { Priority } from '../contract/vocabulary.ts';
import type { Notification } from './notification.ts';
import { placeOf } from './positions.ts';
import type { Step } from './steps.ts';
/** How an open inbox hears of a write, from weakest to strongest. `changed` only makes it fetch again. */
export const ALERT_LEVELS = ['changed', 'silent', 'toast', 'persistent'] as const;
export type AlertLevel = (typeof ALERT_LEVELS)[number];

/** What must follow from a write. */
export interface Signal {
  alert?: AlertLevel;
  /** Those to queue now. */
  steps: Step['name'][];
}

/** The alert for a new item. */
export const ALERTS: Record<Priority, AlertLevel> = {
  low: 'silent',
  normal: 'toast',
  high: 'persistent',
  urgent: 'persistent',
};

/** In the table and in queue messages a signal is words with spaces between, the alert first. No signal is no text. */
export const formatSignal = ({ alert, steps }: Signal) => [alert ?? [], steps].flat().join(' ') || undefined;

export function parseSignal(text = ''): Signal {
  const words = text.split(' ').filter(Boolean);
  const alert = ALERT_LEVELS.find((level) => level === words[0]);
  return { alert, steps: words.slice(alert ? 1 : 0) as Signal['steps'] };
}

/** `after` is the notification as its transition left it. An item that has just arrived has no time yet. */
export function alertFor(before: Notification | undefined, after: Notification): AlertLevel | undefined {
  if (after.inbox && after.inbox.at === undefined) return ALERTS[after.priority ?? 'normal'];
  return lookOf(after) === (before && lookOf(before)) ? undefined : 'changed';
}

/** Differs between two states of a notification if an open inbox must be fetched again. */
function lookOf(notification: Notification): string | undefined {
  if (notification.inbox?.state === 'snoozed') return `snoozed ${notification.inbox.until}`;
  const { slot } = placeOf(notification);
  if (slot && notification.staleAt) return `${slot} stale`;
  return notification.audit ? [slot, notification.audit.acknowledgedAt, notification.audit.closedAt].join() : slot;
}

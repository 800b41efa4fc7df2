// When a notification's steps happen: at once through a queue, or at its due time through the sweeper.

import type { Due } from '../scheduler/due.ts';
import { HORIZON, lookAgainAt, NOT_DUE, notificationDue, pausedPartition } from '../scheduler/due.ts';
import type { Notification } from './notification.ts';
import { givesWay } from './notification.ts';
import type { Step } from './steps.ts';
import { stepsOf } from './steps.ts';

/**
 * Which steps a write queues, if they come within the sweeper's horizon: the `new` ones, `none` because they are
 * left to the sweeper, or `all` because the sweeper has found them overdue.
 */
export type StepsToQueue = 'new' | 'none' | 'all';

export function timingOf(
  before: Notification | undefined,
  notification: Notification,
  which: StepsToQueue,
): { queued: Step[]; due: Due } {
  const steps = stepsOf(notification);
  if (!steps.length) return { queued: [], due: NOT_DUE };
  const swept = which === 'all';
  const known = new Set(before && !swept ? stepsOf(before).map(({ identity }) => identity) : []);
  const fresh = steps.filter(({ identity }) => !known.has(identity));
  // A write that adds no step leaves the due index alone, which makes a sender's claim cost one write.
  if (!fresh.length) return { queued: [], due: {} };

  const pausedBy = !swept && steps.every((step) => step.pausedBy) ? fresh[0]?.pausedBy : undefined;
  if (pausedBy) return { queued: [], due: notificationDue(pausedPartition(pausedBy), notification, Date.now()) };

  const queued = which === 'none' ? [] : fresh.filter(({ at }) => at <= Date.now() + HORIZON);
  const sweeps = swept ? (notification.sweeps ?? 0) : 0;
  const times = fresh.map((step) => (queued.includes(step) ? lookAgainAt(step.at, sweeps) : step.at));
  if (fresh.length < steps.length) times.push(notification.dueAt ?? 0);
  const partition = givesWay(notification) && notification.lane !== 'marketing' ? 'bulk' : notification.lane;
  const due = notificationDue(partition, notification, Math.min(...times));
  return { queued, due: { ...due, sweeps: swept && queued.length ? sweeps + 1 : undefined } };
}

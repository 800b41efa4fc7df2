import type { Frame } from '../contract/inbox.ts';
import type { Priority } from '../contract/vocabulary.ts';
import { fingerprint, shardOf, shards } from '../platform/ids.ts';
import type { Key, Table } from '../platform/table.ts';
import { sortable } from '../platform/time.ts';
import { type Due, HORIZON, lookAgainAt, NOT_DUE, notificationDue, pausedPartition } from '../scheduler/due.ts';
import {
  givesWay,
  handleIn,
  idOf,
  isAnnouncementId,
  type Notification,
  type Report,
  tenantOf,
} from './notification.ts';
import { placeOf } from './positions.ts';
import { type Step, stepsOf } from './steps.ts';
import { noteTransitions } from './telemetry.ts';

/** A stored notification, and what should follow from the write: an alert and the names of steps, separated by spaces. */
export interface Written {
  notification: Notification;
  signal: string;
}

interface Writing {
  /**
   * Who acts on the signal. By default the relay does, from the stream. A `writer` calls `dispatch` itself.
   * With `sweeper`, new steps wait for their due time.
   */
  by?: 'relay' | 'writer' | 'sweeper';
  /** Queue every step again, as if it were new. */
  again?: boolean;
}

export const ALERTS: Record<Priority, NonNullable<Frame['alert']>> = {
  low: 'silent',
  normal: 'toast',
  high: 'persistent',
  urgent: 'persistent',
};
/** Of each listing. A business key such as `welcome` can be every user's, and an outage fails every send. */
const SHARDS = 16;

export const businessPartitions = (tenant: string, key: string) =>
  shards(SHARDS).map((shard) => businessPartition(tenant, key, shard));
const businessPartition = (tenant: string, key: string, shard: number) => fingerprint(tenant, key, shard);
/** All of one user's notifications under a key are in one shard. */
export const businessPartitionOf = (notification: Key, key: string) =>
  businessPartition(tenantOf(notification), key, shardOf(handleIn(notification), SHARDS));
export const failurePartitions = (tenant: string) => shards(SHARDS).map((shard) => `${tenant}#${shard}`);

/** Stores a new notification. Gives undefined if its key is taken. */
export async function createNotification(
  inbox: Table,
  notification: Notification,
  writing: Writing = {},
): Promise<Written | undefined> {
  const next = derive(undefined, notification, writing);
  const stored = await inbox.replace(undefined, next.notification);
  if (stored) noteTransitions(undefined, stored);
  return stored && { notification: stored, signal: next.signal };
}

/**
 * Lets `edit` change a copy of the notification, and stores it unless `edit` gives false. It runs again if another
 * writer came between. Passing the notification itself saves a read.
 */
export async function changeNotification(
  inbox: Table,
  target: Key | Notification,
  edit: (notification: Notification) => unknown,
  writing: Writing = {},
): Promise<Written | undefined> {
  let signal = '';
  let replaced: Notification | undefined;
  const { item, written } = await inbox.change<Notification>(
    target,
    (before) => {
      const notification = structuredClone(before);
      if (!notification || edit(notification) === false) return undefined;
      const next = derive(before, notification, writing);
      [signal, replaced] = [next.signal, before];
      return next.notification;
    },
    'deliveries' in target ? { item: target } : undefined,
  );
  if (!item || !written) return undefined;
  noteTransitions(replaced, item);
  return { notification: item, signal };
}

/** Works out everything that follows from a notification's state: its index keys, its reports, its due time and its signal. */
function derive(before: Notification | undefined, edited: Notification, { by = 'relay', again }: Writing): Written {
  const arrived = edited.inbox !== undefined && edited.inbox.at === undefined;
  const reports = [...(edited.reports ?? []), ...reportsOf(before, edited)];
  const notification: Notification = {
    ...edited,
    inbox: edited.inbox && { ...edited.inbox, at: edited.inbox.at ?? Date.now() },
    reports: reports.length ? reports : undefined,
    failedAt: edited.deliveries.some(({ status }) => status === 'final_failed')
      ? (edited.failedAt ?? Date.now())
      : undefined,
  };
  // An announcement is merged in as the inbox is read, so a user's own notification for it stays out of both indexes.
  const place = isAnnouncementId(notification.sk) ? {} : placeOf(notification);

  const steps = stepsOf(notification);
  const known = new Set(before && !again ? stepsOf(before).map(({ identity }) => identity) : []);
  const fresh = steps.filter(({ identity }) => !known.has(identity));
  const pausedBy = !again && steps.every((step) => step.pausedBy) ? fresh[0]?.pausedBy : undefined;
  const queued = by === 'sweeper' || pausedBy ? [] : fresh.filter(({ at }) => at <= Date.now() + HORIZON);

  const moved = lookOf(notification) !== (before && lookOf(before));
  const alert = arrived ? [ALERTS[notification.priority ?? 'normal']] : moved ? ['changed'] : [];
  const signal = [...alert, ...queued.map(({ name }) => name)].join(' ');
  const timing = pausedBy
    ? notificationDue(pausedPartition(pausedBy), notification, Date.now())
    : dueOf(notification, steps, fresh, queued, again);
  const forRelay = by === 'relay' && signal ? signal : undefined;
  return {
    notification: { ...notification, ...place, ...listings(notification), ...timing, signal: forRelay },
    signal,
  };
}

/** Differs between two states of a notification if an open inbox must be fetched again. */
function lookOf(notification: Notification): string | undefined {
  const { slot } = placeOf(notification);
  return notification.audit ? [slot, notification.audit.acknowledgedAt, notification.audit.closedAt].join() : slot;
}

/** A write that adds no step leaves the due index alone, which makes a sender's claim cost one write. */
function dueOf(notification: Notification, steps: Step[], fresh: Step[], queued: Step[], again?: boolean): Due {
  if (!steps.length) return NOT_DUE;
  if (!fresh.length) return {};
  const sweeps = again ? (notification.sweeps ?? 0) : 0;
  const times = fresh.map((step) => (queued.includes(step) ? lookAgainAt(step.at, sweeps) : step.at));
  if (fresh.length < steps.length) times.push(notification.dueAt ?? 0);
  const clock = givesWay(notification) && notification.lane !== 'marketing' ? 'bulk' : notification.lane;
  return {
    ...notificationDue(clock, notification, Math.min(...times)),
    sweeps: again && queued.length ? sweeps + 1 : undefined,
  };
}

function listings(notification: Notification) {
  const [tenant, id] = [tenantOf(notification), idOf(notification)];
  // A task's notifications are found through their task, which saves each an index write.
  const key = notification.bulk ? undefined : (notification.bizId ?? notification.dedupeKey);
  const failedAt = notification.ended ? undefined : notification.failedAt;
  return {
    lookupKey: key && businessPartitionOf(notification, key),
    lookupOrder: key && sortable(notification.createdAt) + fingerprint(id).slice(0, 6),
    secondKey: failedAt && failurePartitions(tenant)[shardOf(id, SHARDS)],
    secondOrder: failedAt && sortable(failedAt) + id,
  };
}

/** A final failure is always reported, since the operator must hear of it. The rest only if the tenant asked. */
function reportsOf(before: Notification | undefined, notification: Notification): Report[] {
  const at = Date.now();
  const reports = notification.deliveries.flatMap(({ channel, status, reason }, index): Report[] => {
    if (status === before?.deliveries[index]?.status) return [];
    if (status === 'final_failed') return [{ type: 'failed', channel, reason, at }];
    return notification.reported && (status === 'sent' || status === 'delivered')
      ? [{ type: status, channel, at }]
      : [];
  });
  if (!notification.reported) return reports;
  const readAt = (each?: Notification) => (notification.audit ? each?.audit : each?.inbox)?.readAt;
  if (readAt(notification) && !readAt(before)) reports.push({ type: 'read', channel: 'in_app', at });
  const acknowledged = notification.audit?.acknowledgedAt && !before?.audit?.acknowledgedAt;
  if (acknowledged) reports.push({ type: 'acknowledged', channel: 'in_app', at });
  return reports;
}

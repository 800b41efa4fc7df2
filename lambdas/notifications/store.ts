import type { Frame } from '../contract/inbox.ts';
import type { Priority } from '../contract/vocabulary.ts';
import { fingerprint, shardOf, shards } from '../platform/ids.ts';
import type { Key, Table } from '../platform/table.ts';
import { sortable } from '../platform/time.ts';
import { type Due, HORIZON, lookAgainAt, NOT_DUE, pausedClock, rowDue } from '../scheduler/due.ts';
import { givesWay, handleIn, idOf, isAnnouncementId, type Report, type Row, tenantOf } from './notification.ts';
import { placeOf } from './positions.ts';
import { type Step, stepsOf } from './steps.ts';
import { noteTransitions } from './telemetry.ts';

/** A stored row, and what should follow from the write: an alert and the names of steps, separated by spaces. */
export interface Written {
  row: Row;
  signal: string;
}

interface Writing {
  /**
   * Who acts on the signal. By default the relay does, from the stream. A `writer` calls `handOn` itself.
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
/** All of one user's rows under a key are in one shard. */
export const businessPartitionOf = (row: Key, key: string) =>
  businessPartition(tenantOf(row), key, shardOf(handleIn(row), SHARDS));
export const failurePartitions = (tenant: string) => shards(SHARDS).map((shard) => `${tenant}#${shard}`);

/** Stores a new row. Gives undefined if its key is taken. */
export async function createRow(inbox: Table, row: Row, writing: Writing = {}): Promise<Written | undefined> {
  const next = derive(undefined, row, writing);
  const stored = await inbox.replace(undefined, next.row);
  if (stored) noteTransitions(undefined, stored);
  return stored && { row: stored, signal: next.signal };
}

/**
 * Lets `edit` change a copy of the row, and stores it unless `edit` gives false. It runs again if another
 * writer came between. Passing the row itself saves a read.
 */
export async function changeRow(
  inbox: Table,
  target: Key | Row,
  edit: (row: Row) => unknown,
  writing: Writing = {},
): Promise<Written | undefined> {
  let signal = '';
  let replaced: Row | undefined;
  const { item, written } = await inbox.change<Row>(
    target,
    (before) => {
      const row = structuredClone(before);
      if (!row || edit(row) === false) return undefined;
      const next = derive(before, row, writing);
      [signal, replaced] = [next.signal, before];
      return next.row;
    },
    'deliveries' in target ? { item: target } : undefined,
  );
  if (!item || !written) return undefined;
  noteTransitions(replaced, item);
  return { row: item, signal };
}

/** Works out everything that follows from a row's state: its index keys, its reports, its due time and its signal. */
function derive(before: Row | undefined, edited: Row, { by = 'relay', again }: Writing): Written {
  const arrived = edited.inbox !== undefined && edited.inbox.at === undefined;
  const reports = [...(edited.reports ?? []), ...reportsOf(before, edited)];
  const row: Row = {
    ...edited,
    inbox: edited.inbox && { ...edited.inbox, at: edited.inbox.at ?? Date.now() },
    reports: reports.length ? reports : undefined,
    failedAt: edited.deliveries.some(({ status }) => status === 'final_failed')
      ? (edited.failedAt ?? Date.now())
      : undefined,
  };
  // An announcement is merged in as the inbox is read, so a user's own row for it stays out of both indexes.
  const place = isAnnouncementId(row.sk) ? {} : placeOf(row);

  const steps = stepsOf(row);
  const known = new Set(before && !again ? stepsOf(before).map(({ identity }) => identity) : []);
  const fresh = steps.filter(({ identity }) => !known.has(identity));
  const pausedBy = !again && steps.every((step) => step.pausedBy) ? fresh[0]?.pausedBy : undefined;
  const queued = by === 'sweeper' || pausedBy ? [] : fresh.filter(({ at }) => at <= Date.now() + HORIZON);

  const moved = lookOf(row) !== (before && lookOf(before));
  const alert = arrived ? [ALERTS[row.priority ?? 'normal']] : moved ? ['changed'] : [];
  const signal = [...alert, ...queued.map(({ name }) => name)].join(' ');
  const timing = pausedBy ? rowDue(pausedClock(pausedBy), row, Date.now()) : dueOf(row, steps, fresh, queued, again);
  const forRelay = by === 'relay' && signal ? signal : undefined;
  return {
    row: { ...row, ...place, ...listings(row), ...timing, signal: forRelay },
    signal,
  };
}

/** Differs between two states of a row if an open inbox must be fetched again. */
function lookOf(row: Row): string | undefined {
  const { slot } = placeOf(row);
  return row.audit ? [slot, row.audit.acknowledgedAt, row.audit.closedAt].join() : slot;
}

/** A write that adds no step leaves the due index alone, which makes a sender's claim cost one write. */
function dueOf(row: Row, steps: Step[], fresh: Step[], queued: Step[], again?: boolean): Due {
  if (!steps.length) return NOT_DUE;
  if (!fresh.length) return {};
  const sweeps = again ? (row.sweeps ?? 0) : 0;
  const times = fresh.map((step) => (queued.includes(step) ? lookAgainAt(step.at, sweeps) : step.at));
  if (fresh.length < steps.length) times.push(row.dueAt ?? 0);
  const clock = givesWay(row) && row.lane !== 'marketing' ? 'bulk' : row.lane;
  return { ...rowDue(clock, row, Math.min(...times)), sweeps: again && queued.length ? sweeps + 1 : undefined };
}

function listings(row: Row) {
  const [tenant, id] = [tenantOf(row), idOf(row)];
  // A task's rows are found through their task, which saves each an index write.
  const key = row.bulk ? undefined : (row.bizId ?? row.dedupeKey);
  const failedAt = row.ended ? undefined : row.failedAt;
  return {
    lookupKey: key && businessPartitionOf(row, key),
    lookupOrder: key && sortable(row.createdAt) + fingerprint(id).slice(0, 6),
    secondKey: failedAt && failurePartitions(tenant)[shardOf(id, SHARDS)],
    secondOrder: failedAt && sortable(failedAt) + id,
  };
}

/** A final failure is always reported, since the operator must hear of it. The rest only if the tenant asked. */
function reportsOf(before: Row | undefined, row: Row): Report[] {
  const at = Date.now();
  const reports = row.deliveries.flatMap(({ channel, status, reason }, index): Report[] => {
    if (status === before?.deliveries[index]?.status) return [];
    if (status === 'final_failed') return [{ type: 'failed', channel, reason, at }];
    return row.reported && (status === 'sent' || status === 'delivered') ? [{ type: status, channel, at }] : [];
  });
  if (!row.reported) return reports;
  const readAt = (each?: Row) => (row.audit ? each?.audit : each?.inbox)?.readAt;
  if (readAt(row) && !readAt(before)) reports.push({ type: 'read', channel: 'in_app', at });
  const acknowledged = row.audit?.acknowledgedAt && !before?.audit?.acknowledgedAt;
  if (acknowledged) reports.push({ type: 'acknowledged', channel: 'in_app', at });
  return reports;
}

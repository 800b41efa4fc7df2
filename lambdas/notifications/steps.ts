import { sendQueue } from '../contract/functions.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import type { Dispatch } from '../platform/queues.ts';
import { keyOf } from '../platform/table.ts';
import { type Delivery, givesWay, isOutside, type Row, tenantOf } from './notification.ts';

/** Something that must still happen to a row. */
export interface Step {
  name: OutsideChannel | 'release' | 'report' | 'record';
  at: number;
  /** The same for as long as a message already queued for the step will do. */
  identity: string;
  pausedBy?: string;
}

export function stepsOf(row: Row): Step[] {
  const steps: Step[] = [];
  const add = (name: Step['name'], planned: number, { turn, claim }: Pick<Delivery, 'turn' | 'claim'> = {}) => {
    // A turn for another time is left over from an earlier wait.
    const pausedBy = turn?.at === planned ? turn.pausedBy : undefined;
    steps.push({ name, at: claim?.until ?? planned, identity: `${name}@${planned}`, pausedBy });
  };
  if (row.hold && row.hold !== 'draft') add('release', row.sendAt ?? row.createdAt, row);
  if (row.inbox?.state === 'snoozed') add('release', row.inbox.until ?? 0);
  for (const delivery of row.deliveries.filter(isOutside)) {
    const { channel, status, nextAt = 0 } = delivery;
    if (status === 'pending' || status === 'sending') add(channel, nextAt, delivery);
  }
  if (row.reports?.[0]) add('report', row.reports[0].at);
  if (row.audit?.recordAt) add('record', row.audit.recordAt);
  return steps;
}

/** The queue message that makes a step happen. */
export function dispatchOf(row: Row, { name, at }: Step, hops: number): Dispatch {
  const group = tenantOf(row) + (givesWay(row) ? ':bulk' : '');
  if (name === 'release' || name === 'report' || name === 'record') {
    const lane = name === 'report' && row.lane === 'transactional' ? 'system' : row.lane;
    return { queue: `${lane}-work`, job: { job: name, row: keyOf(row) }, group, at };
  }
  const job = { job: 'send', row: keyOf(row), channel: name, hops } as const;
  return { queue: sendQueue(row.lane, name), job, group: `${group}:${name}`, at };
}

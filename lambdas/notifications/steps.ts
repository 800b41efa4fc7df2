import { sendQueue } from '../contract/functions.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import type { QueueMessage } from '../platform/queues.ts';
import { keyOf } from '../platform/table.ts';
import { isActive } from './delivery-state/state.ts';
import { type Delivery, givesWay, isOutside, type Notification, tenantOf } from './notification.ts';

/** Something that must still happen to a notification. */
export interface Step {
  name: OutsideChannel | 'release' | 'report' | 'record' | 'forget';
  at: number;
  /** The same for as long as a message already queued for the step will do. */
  identity: string;
  pausedBy?: string;
}

export function stepsOf(notification: Notification): Step[] {
  const steps: Step[] = [];
  const add = (name: Step['name'], planned: number, { turn: slot, claim }: Pick<Delivery, 'turn' | 'claim'> = {}) => {
    // A slot for another time is left over from an earlier wait.
    const pausedBy = slot?.at === planned ? slot.pausedBy : undefined;
    steps.push({ name, at: claim?.until ?? planned, identity: `${name}@${planned}`, pausedBy });
  };
  if (notification.hold && notification.hold !== 'draft')
    add('release', notification.sendAt ?? notification.createdAt, notification);
  else if (notification.staleAt) add('release', notification.staleAt);
  else if (notification.inbox?.state === 'snoozed') add('release', notification.inbox.until ?? 0);
  for (const delivery of notification.deliveries.filter(isOutside)) {
    if (isActive(delivery)) add(delivery.channel, delivery.nextAt ?? 0, delivery);
  }
  if (notification.reports?.[0]) add('report', notification.reports[0].at);
  if (notification.audit?.recordAt) add('record', notification.audit.recordAt);
  if (notification.secret?.data) add('forget', notification.secret.until);
  return steps;
}

/** The queue message that makes a step happen. */
export function messageFor(notification: Notification, { name, at }: Step, hops: number): QueueMessage {
  const group = tenantOf(notification) + (givesWay(notification) ? ':bulk' : '');
  if (name === 'release' || name === 'report' || name === 'record' || name === 'forget') {
    const lane =
      (name === 'report' || name === 'forget') && notification.lane === 'transactional' ? 'system' : notification.lane;
    return { queue: `${lane}-work`, job: { job: name, row: keyOf(notification) }, group, at };
  }
  const job = { job: 'send', row: keyOf(notification), channel: name, hops } as const;
  return { queue: sendQueue(notification.lane, name), job, group: `${group}:${name}`, at };
}

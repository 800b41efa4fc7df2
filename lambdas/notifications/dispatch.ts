import type { InboxAlert } from '../platform/jobs.ts';
import { log } from '../platform/log.ts';
import type { QueueMessage } from '../platform/queues.ts';
import type { Needs } from '../platform/services.ts';
import { keyOf } from '../platform/table.ts';
import { idOf, tenantOf } from './notification.ts';
import { messageFor, stepsOf } from './steps.ts';
import type { Written } from './store.ts';
export interface Dispatching extends Needs<'queues'> {
  /** Given by a function that can reach the sockets. Any other passes its alerts to the worker. */
  alert?(alerts: InboxAlert[]): Promise<void>;
}

/** Acts on the signals of stored notifications: queues their steps and alerts their users. */
export async function dispatch({ queues, alert }: Dispatching, writes: Written[], hops = 0): Promise<void> {
  const messages = writes.flatMap(({ notification, signal }) => {
    // A change to a user's read marks comes this way too, with an alert and no steps.
    const steps = signal.steps.length ? stepsOf(notification).filter(({ name }) => signal.steps.includes(name)) : [];
    if (steps.length) log('queuing', { id: idOf(notification), steps: steps.map(({ name }) => name).join(' ') });
    return steps.map((step) => messageFor(notification, step, hops));
  });
  const alerting = writes.filter(({ signal }) => signal.alert);
  if (alert) await Promise.all([queues.send(messages), alert(alerting.map(inboxAlertOf))]);
  else await queues.send([...messages, ...alertMessages(alerting)]);
}

const inboxAlertOf = ({ notification, signal: { alert = 'changed' } }: Written): InboxAlert => ({
  ...keyOf(notification),
  signal: alert,
});

const alertMessages = (writes: Written[]) =>
  [...Map.groupBy(writes, ({ notification }) => notification.lane)].flatMap(([lane, inLane]) =>
    [...Map.groupBy(inLane, ({ notification }) => tenantOf(notification))].map(
      ([group, list]): QueueMessage => ({
        queue: `${lane}-work`,
        group,
        job: { job: 'alert', rows: list.map(inboxAlertOf) },
      }),
    ),
  );

import { alertOf, alertUsers } from '../inbox/alerts.ts';
import { log } from '../platform/log.ts';
import type { QueueMessage } from '../platform/queues.ts';
import type { Needs } from '../platform/services.ts';
import { keyOf } from '../platform/table.ts';
import { idOf, tenantOf } from './notification.ts';
import { messageFor, stepsOf } from './steps.ts';
import type { Written } from './store.ts';

export type Dispatching = Needs<'main' | 'queues'> & Partial<Needs<'sockets'>>;

/** Acts on the signals of stored notifications: queues their steps and alerts their users. `hops` counts queues passed so far. */
export async function dispatch(services: Dispatching, writes: (Written | undefined)[], hops = 0): Promise<void> {
  const { main, queues, sockets } = services;
  const signalled = writes.filter((write) => write !== undefined).filter(({ signal }) => signal);
  const messages = signalled.flatMap(({ notification, signal }) => {
    const names = signal.split(' ');
    // A change to a user's read marks has a signal but is no notification.
    const steps = notification.deliveries ? stepsOf(notification).filter(({ name }) => names.includes(name)) : [];
    if (steps.length) log('queuing', { id: idOf(notification), steps: steps.map(({ name }) => name).join(' ') });
    return steps.map((step) => messageFor(notification, step, hops));
  });
  const alerts = signalled.filter(({ signal }) => alertOf(signal));
  const rows = (list: Written[]) => list.map(({ notification, signal }) => ({ ...keyOf(notification), signal }));
  if (sockets) {
    await Promise.all([queues.send(messages), alertUsers({ main, sockets }, rows(alerts))]);
    return;
  }
  const viaWorker = [...Map.groupBy(alerts, ({ notification }) => notification.lane)].flatMap(([lane, inLane]) =>
    [...Map.groupBy(inLane, ({ notification }) => tenantOf(notification))].map(
      ([group, list]): QueueMessage => ({ queue: `${lane}-work`, group, job: { job: 'alert', rows: rows(list) } }),
    ),
  );
  await queues.send([...messages, ...viaWorker]);
}

import { alertOf, alertUsers } from '../inbox/alerts.ts';
import { log } from '../platform/log.ts';
import type { Dispatch } from '../platform/queues.ts';
import type { Needs } from '../platform/services.ts';
import { keyOf } from '../platform/table.ts';
import { idOf, tenantOf } from './notification.ts';
import { dispatchOf, stepsOf } from './steps.ts';
import type { Written } from './store.ts';

export type HandingOn = Needs<'main' | 'queues'> & Partial<Needs<'sockets'>>;

/** Acts on the signals of stored rows: queues their steps and alerts their users. `hops` counts queues passed so far. */
export async function handOn(services: HandingOn, writes: (Written | undefined)[], hops = 0): Promise<void> {
  const { main, queues, sockets } = services;
  const signalled = writes.filter((write) => write !== undefined).filter(({ signal }) => signal);
  const dispatches = signalled.flatMap(({ row, signal }) => {
    const names = signal.split(' ');
    // A change to a user's read marks has a signal but is no row.
    const steps = row.deliveries ? stepsOf(row).filter(({ name }) => names.includes(name)) : [];
    if (steps.length) log('queuing', { id: idOf(row), steps: steps.map(({ name }) => name).join(' ') });
    return steps.map((step) => dispatchOf(row, step, hops));
  });
  const alerts = signalled.filter(({ signal }) => alertOf(signal));
  const rows = (list: Written[]) => list.map(({ row, signal }) => ({ ...keyOf(row), signal }));
  if (sockets) {
    await Promise.all([queues.send(dispatches), alertUsers({ main, sockets }, rows(alerts))]);
    return;
  }
  const viaWorker = [...Map.groupBy(alerts, ({ row }) => row.lane)].flatMap(([lane, inLane]) =>
    [...Map.groupBy(inLane, ({ row }) => tenantOf(row))].map(
      ([group, list]): Dispatch => ({ queue: `${lane}-work`, group, job: { job: 'alert', rows: rows(list) } }),
    ),
  );
  await queues.send([...dispatches, ...viaWorker]);
}

import { queuesOfLane } from '../contract/functions.ts';
import type { Depth, Lanes } from '../contract/operations.ts';
import type { Lane } from '../contract/vocabulary.ts';
import type { Settings } from '../directory/tenants.ts';
import { depthOf } from '../platform/queue-inspection.ts';
import type { Queues } from '../platform/queues.ts';
import type { Table } from '../platform/table.ts';
import { pauserOf } from '../scheduler/pauses.ts';
import { isYielding } from './lanes.ts';

type LaneView = Lanes['items'][number];

export async function stateOfLane(main: Table, settings: Settings, lane: Lane): Promise<LaneView['state']> {
  if (lane === 'system') return 'flowing';
  if (lane === 'marketing' && pauserOf(settings)) return 'paused';
  if (!(await isYielding(main, settings))) return 'flowing';
  return lane === 'marketing' ? 'yielding' : 'behind';
}

export async function countDeadLetters(queues: Queues, lane: Lane): Promise<number> {
  const { waiting, inFlight } = await depthOf(queues.urlOf(`${lane}-dead`));
  return waiting + inFlight;
}

export async function backlogOf(queues: Queues, lane: Lane): Promise<LaneView['backlog']> {
  // A channel that is not deployed borrows another's queue.
  const names = queuesOfLane(lane).filter((name) => queues.isOwn(name));
  const [dead, list] = await Promise.all([
    countDeadLetters(queues, lane),
    Promise.all(names.map(async (name) => ({ name, ...(await depthOf(queues.urlOf(name))) }))),
  ]);
  const sum = (field: keyof Depth) => list.reduce((total, queue) => total + queue[field], 0);
  return { waiting: sum('waiting'), inFlight: sum('inFlight'), delayed: sum('delayed'), dead, queues: list };
}

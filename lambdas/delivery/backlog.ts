import { queuesOfLane } from '../contract/functions.ts';
import type { Depth, Lanes } from '../contract/operations.ts';
import { ALL_TENANTS, type Lane } from '../contract/vocabulary.ts';
import type { Settings } from '../directory/tenants.ts';
import { tenantOf } from '../notifications/notification.ts';
import { depthOf } from '../platform/queue-inspection.ts';
import type { Queues } from '../platform/queues.ts';
import type { Table } from '../platform/table.ts';
import { pausedPartition, shardsOf } from '../scheduler/due.ts';
import { pauserOf } from '../scheduler/pauses.ts';
import { isYielding } from './lanes.ts';

type LaneView = Lanes['items'][number];

export async function stateOfLane(main: Table, settings: Settings, lane: Lane): Promise<LaneView['state']> {
  if (lane === 'system') return 'flowing';
  if (lane === 'marketing' && pauserOf(settings)) return 'paused';
  if (!(await isYielding(main, settings))) return 'flowing';
  return lane === 'marketing' ? 'yielding' : 'behind';
}

/** How many entries of each shard are counted. */
const COUNTED = 300;

/** The notifications that a pause holds, if there is one. For `*`, those of all tenants that its own pause holds. */
export async function countHeld(inbox: Table, settings: Settings): Promise<LaneView['held']> {
  if (!pauserOf(settings)) return undefined;
  const { id } = settings.tenant;
  const pausers = [...new Set([settings.shared, settings.tenant])].filter(({ marketing }) => marketing?.paused);
  const partitions = pausers.flatMap((each) => shardsOf(pausedPartition(each.id)).inbox);
  const pages = await Promise.all(
    partitions.map((partition) => inbox.query({ index: 'due', partition, limit: COUNTED })),
  );
  const own = pages.flatMap(({ items }) => items).filter((key) => id === ALL_TENANTS || tenantOf(key) === id);
  return { count: own.length, more: pages.some(({ next }) => next) };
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

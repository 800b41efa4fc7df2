import type { Item, Table } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import { type Chore, RUN_MS } from '../scheduler/leased-jobs.ts';
import type { Running } from '../tasks/task.ts';

/** A chore made of named steps, each done a page at a time. Any page can be done again. */
export interface Stepped extends Chore {
  step: string;
  cursor?: string;
  /** How many items and files its steps have changed or deleted. */
  cleared: number;
}

export interface Stride {
  /** Where the step goes on. Absent once it has ended. */
  cursor?: string;
  cleared?: number;
  /** The milliseconds that its reads should be spread over. */
  cost?: number;
  /** The next page must wait until then. */
  at?: number;
}

export type Step<T> = (services: Running, chore: T, cursor: string | undefined) => Promise<Stride>;

/** A page is at most 1 MB, so reads come to 1,000 units a second at most, and writes to 500 items. */
export const [PAGE_COST, WRITE_COST] = [SECOND / 4, SECOND / 500];
/** The paced time that one run may use up at once. */
const BURST = 10 * SECOND;

/** Works for a few seconds, and gives the checkpoint. It has no `step` once the last one has ended. */
export async function takeSteps<T extends Stepped>(services: Running, chore: T, steps: Record<string, Step<T>>) {
  const [started, deadline] = [Date.now(), performance.now() + RUN_MS];
  const names = Object.keys(steps);
  let { cursor, cleared } = chore;
  let spent = 0;
  for (let step: string | undefined = chore.step; ; ) {
    const stride: Stride = await (steps[step] as Step<T>)(services, chore, cursor);
    cursor = stride.cursor;
    cleared += stride.cleared ?? 0;
    spent += (stride.cost ?? 0) + (stride.cleared ?? 0) * WRITE_COST;
    if (cursor === undefined) step = names[names.indexOf(step) + 1];
    if (!step || stride.at || spent >= BURST || performance.now() > deadline) {
      return { step, cursor, cleared, at: stride.at ?? started + spent };
    }
  }
}

/** The next page of a list that is spread over `partitions`, one partition after another. */
export async function nextPage<T extends Item>(table: Table, partitions: string[], cursor = '[0]', limit = 200) {
  const [index, sk]: [number, string?] = JSON.parse(cursor);
  const pk = partitions[index] ?? '';
  const { items, next } = await table.query<T>({ partition: pk, after: sk ? { pk, sk } : undefined, limit });
  const place = next ? [index, next.sk] : index + 1 < partitions.length ? [index + 1] : undefined;
  return { items, cursor: place && JSON.stringify(place), cost: next ? PAGE_COST : 0 };
}

export const countTrue = (results: unknown[]) => results.filter(Boolean).length;

import type { Needs } from '../platform/services.ts';
import type { Item, Table } from '../platform/table.ts';
import { SECOND } from '../platform/time.ts';
import type { LeasedJob } from './leased-jobs.ts';
import { RUN_MS } from './runner.ts';

export type Stepping = Needs<'main' | 'inbox' | 'queues' | 'sockets' | 'files' | 'retention'>;

/** A leased job made of named steps, each done a page at a time. Any page can be done again. */
export interface Stepped extends LeasedJob {
  step: string;
  cursor?: string;
  /** How many items and files its steps have changed or deleted. */
  cleared: number;
}

export interface StepResult {
  /** Where the step goes on. Absent once it has ended. */
  cursor?: string;
  cleared?: number;
  /** The milliseconds that its reads should be spread over. */
  cost?: number;
  /** The next page must wait until then. */
  at?: number;
}

export type JobStep<T> = (services: Stepping, job: T, cursor: string | undefined) => Promise<StepResult>;

/** A page is at most 1 MB, so reads come to 1,000 units a second at most, and writes to 500 items. */
export const [PAGE_COST, WRITE_COST] = [SECOND / 4, SECOND / 500];
/** The paced time that one run may use up at once. */
const BURST = 10 * SECOND;

/** Works for a few seconds, and gives the checkpoint. It has no `step` once the last one has ended. */
export async function takeSteps<T extends Stepped>(services: Stepping, job: T, steps: Record<string, JobStep<T>>) {
  const [started, deadline] = [Date.now(), performance.now() + RUN_MS];
  const names = Object.keys(steps);
  let { cursor, cleared } = job;
  let spent = 0;
  for (let step: string | undefined = job.step; ; ) {
    const result: StepResult = await (steps[step] as JobStep<T>)(services, job, cursor);
    cursor = result.cursor;
    cleared += result.cleared ?? 0;
    spent += (result.cost ?? 0) + (result.cleared ?? 0) * WRITE_COST;
    if (cursor === undefined) step = names[names.indexOf(step) + 1];
    if (!step || result.at || spent >= BURST || performance.now() > deadline) {
      return { step, cursor, cleared, at: result.at ?? started + spent };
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

import type { User } from '../directory/users.ts';
import { specKey, type TaskHead, type TaskSpec } from '../intake/start-task.ts';
import { taskKey } from '../notifications/task-state.ts';
import { cache } from '../platform/cache.ts';
import { parseAsWritten } from '../platform/json.ts';
import { notFound } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Item, Table } from '../platform/table.ts';
import { lapsed, MINUTE } from '../platform/time.ts';
import type { Tally } from './tally.ts';

export type Running = Needs<'main' | 'inbox' | 'queues' | 'sockets' | 'files' | 'retention'>;

export interface Task extends TaskHead {
  startedAt?: number;
  finishedAt?: number;

  /** Where the expansion of the audience goes on, and what it has found so far. */
  cursor?: string;
  total?: number;
  batches?: number;
  expanded?: true;
  /** The expansion failed for good, so some of the audience is in no batch. Or a schedule has lost its list. */
  abandoned?: true;
  /** Of the expansion: faults in all and in a row, and when it tries again. */
  retries?: number;
  round?: number;
  retryAt?: number;
  lastError?: string;

  /** Batches below `released` may exist. Those below `visited` do, and have been told of the latest command. */
  released?: number;
  visited?: number;
  /** The earliest time for the next batch. */
  paceAt?: number;
  /** How many commands (resume, cancel, recall, retry) it has been given, and how many of them were retries. */
  orders?: number;
  retryOrders?: number;

  /** The groups of batches that are final, and their sum. */
  closed?: { groups: number[]; tally: Tally };
  /** The sum of all batches at the last run. */
  tally?: Tally;

  /** A renewal of its retention that is under way: the new TTL, and the next batch to get it. */
  renewal?: { ttl: number; batch: number };
}

/** A list's phone that was written with no + and country code, and so was read as one of the tenant's region. */
export interface BarePhone {
  digits: string;
  /** The digits are also a valid number abroad, which begins with this country code. */
  lostCode?: string;
}

export interface TaskRecipient {
  user: string;
  /** From a list: the row's number, the addresses for this send, and the cells of the data columns. */
  row?: number;
  addresses?: Pick<User, 'email' | 'phone'>;
  cells?: string[];
  barePhone?: BarePhone;
}

export const isStopped = ({ halt }: Task) => halt === 'cancelled' || halt === 'recalled';

export async function loadTask(main: Table, tenant: string, id: string): Promise<Task> {
  const task = await main.get<Task>(taskKey(tenant, id));
  if (!task || lapsed(task)) throw notFound('task');
  return task;
}

// An erasure takes a user out of a spec, and waits for this to pass.
const specs = cache<TaskSpec>({ max: 50, ttl: MINUTE });

export const specOf = (main: Table, { pk, tenant, id, createdAt }: Task): Promise<TaskSpec> =>
  specs(`${pk}#${createdAt}`, async () => {
    const item = await main.get<Item & { brief: string }>(specKey(tenant, id));
    if (!item) throw new Error(`The spec of the task ${id} is missing`);
    return parseAsWritten(item.brief);
  });

/** An error's message can quote what it choked on, so only its name is shown. */
export const faultOf = (error: unknown): string => `Belfry could not finish a step: ${(error as Error).name}`;

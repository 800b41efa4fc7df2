import { broadcast } from '../announcements/broadcast.ts';
import { runRetry } from '../delivery/retries.ts';
import { findSettings } from '../directory/tenants.ts';
import { runBackfill } from '../intake/backfill.ts';
import { runRound } from '../notices/run-round.ts';
import { noticeHooks } from '../notices/task-hooks.ts';
import type { Needs } from '../platform/services.ts';
import type { Key } from '../platform/table.ts';
import { runErasure } from '../privacy/erasure.ts';
import { expireFile } from '../privacy/files.ts';
import { runRemoval } from '../privacy/removal.ts';
import { reconcileCancel } from '../tasks/cancel-reconciliation.ts';
import { batchRunner } from '../tasks/run-batch.ts';
import { runTask } from '../tasks/run-task.ts';

type Working = Needs<
  'main' | 'inbox' | 'queues' | 'sockets' | 'files' | 'retention' | 'publishStatus' | 'alertOperator'
>;

/** `hops` counts the queues that this chain of jobs has passed since it last came from the table. */
type Runner = (services: Working, key: Key, hops: number) => Promise<unknown>;

/** What to do with a main-table item whose time has come, by the first part of its partition key. */
const RUNNERS: Record<string, Runner> = {
  task: runTask,
  batch: batchRunner({ notice: noticeHooks }),
  // The CSV parser and the phone tables stay out of the cold start.
  list: async (...args) => (await import('../tasks/lists/import.ts')).runList(...args),
  announcements: broadcast,
  round: runRound,
  retry: runRetry,
  file: expireFile,
  users: runErasure,
  tenant: runRemoval,
  backfill: runBackfill,
  stragglers: reconcileCancel,
};

export function runDue(services: Working, key: Key, hops = 0): Promise<unknown> {
  const [kind = '', owner = ''] = key.pk.split('#');
  const run = RUNNERS[kind];
  if (!run) throw new Error(`Nothing runs items of the kind ${kind}`);
  return run(services, key, hops).catch(async (error) => {
    // The work of a tenant that is being removed fails for want of what has gone, and is itself about to go.
    if (run === runRemoval || (await findSettings(services.main, owner))) throw error;
  });
}

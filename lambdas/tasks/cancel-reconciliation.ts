// A cancel for everyone finds its notifications and tasks through global indexes. They lag, and a notification may
// still be on its way to the table, so the cancel looks again later. That also finishes a cancel of more notifications
// than one call takes.
import { type IndexCursors, recallListed } from '../notifications/cancel.ts';
import { fingerprint } from '../platform/ids.ts';
import type { Needs } from '../platform/services.ts';
import { DAY, epochSeconds, MINUTE, SECOND } from '../platform/time.ts';
import { type LeasedJob, writeJob } from '../scheduler/leased-jobs.ts';
import { jobRunner, RUN_MS } from '../scheduler/runner.ts';
import { recallTasksByKey } from './control.ts';

interface Cancel {
  tenant: string;
  scene: string;
  key: string;
  by: string;
}

interface Reconciliation extends LeasedJob, Cancel {
  looks: number;
  /** Where a look that takes several runs goes on. */
  place?: IndexCursors;
}

/** Past an index's usual lag, past the longest that a writer can run, and past the lag of a throttled index. */
const WAITS = [5 * SECOND, MINUTE, 5 * MINUTE];

export async function startReconciliation({ main, queues }: Needs<'main' | 'queues'>, cancel: Cancel): Promise<void> {
  const key = { pk: `stragglers#${cancel.tenant}#${fingerprint(cancel.scene, cancel.key)}`, sk: 'stragglers' };
  const start = (): Reconciliation => ({
    ...key,
    ...cancel,
    ...after(0),
    lane: 'system',
    ttl: epochSeconds(Date.now() + DAY),
  });
  await queues.send((await writeJob(main, key, start, { hops: 1 })).messages);
}

export const reconcileCancel = jobRunner(
  async (services: Needs<'main' | 'inbox' | 'queues'>, search: Reconciliation) => {
    const { tenant, scene, key, by, looks } = search;
    const deadline = performance.now() + 3 * RUN_MS;
    let { place } = search;
    do place = (await recallListed(services, tenant, scene, key, place)).next;
    while (place && performance.now() < deadline);
    if (!place) await recallTasksByKey(services, tenant, scene, key, by);
    return { progress: { place, ...(place ? { at: Date.now() } : after(looks + 1)) } };
  },
);

function after(looks: number): Pick<Reconciliation, 'looks' | 'at'> {
  const wait = WAITS[looks];
  return { looks, at: wait && Date.now() + wait };
}

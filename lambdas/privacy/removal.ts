import pMap from 'p-map';
import type * as z from 'zod';
import { FOLDERS, type Folder } from '../contract/files.ts';
import type { RemovalView } from '../contract/privacy.ts';
import { tenantKey, untilSeen } from '../directory/tenants.ts';
import { closeSockets, presencePartitions } from '../inbox/presence.ts';
import { tenantOf } from '../notifications/notification.ts';
import { log } from '../platform/log.ts';
import { notFound } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Key, Table } from '../platform/table.ts';
import { DAY, epochSeconds, iso, lapsed } from '../platform/time.ts';
import { LEASE } from '../scheduler/due.ts';
import { writeJob } from '../scheduler/leased-jobs.ts';
import { jobRunner } from '../scheduler/runner.ts';
import { type JobStep, nextPage, PAGE_COST, type Stepped, takeSteps } from '../scheduler/stepped-jobs.ts';
import type { Running } from '../tasks/task.ts';

type View = z.input<typeof RemovalView>;
type Scanned = Key & { tenant?: string };

/**
 * Takes the place of the tenant's item, so that one write both shuts the tenant out and makes the purge sure to happen.
 */
interface Removal extends Stepped {
  id: string;
  removal: View['status'];
  archives: View['archives'];
  requestedAt: number;
  finishedAt?: number;
  /** What had been deleted when this pass began. The first pass has none. */
  clearedBefore?: number;
}

const RECORD_KEPT = 30 * DAY;
const AT_ONCE = { concurrency: 16 };
/** The deployment's own items, whose second part could be taken for a tenant's id. */
const DEPLOYMENT = /^(lane#|rate#behind#(inbox|send)#)/;

/** The tenant that a main-table item belongs to. */
export function ownerOf({ pk, tenant }: Scanned): string | undefined {
  const [kind, second] = pk.split('#');
  if (kind === 'socket') return tenant;
  return DEPLOYMENT.test(pk) ? undefined : second;
}

const closeAllSockets: JobStep<Removal> = async (services, { id }, cursor) => {
  const { items, ...page } = await nextPage(services.main, presencePartitions(id), cursor);
  await pMap(items, ({ sk }) => closeSockets(services, id, sk), AT_ONCE);
  return page;
};

/** No index lists a tenant's partitions, and a scan also finds the kinds of item that are added later. */
const purgeTable =
  (name: 'main' | 'inbox', owner: (item: Scanned) => string | undefined): JobStep<Removal> =>
  async ({ [name]: table }, removal, cursor) => {
    const { items, next } = await table.scanKeys<Scanned>(['tenant'], cursor && JSON.parse(cursor));
    const own = items.filter(
      (item) => owner(item) === removal.id && (item.pk !== removal.pk || item.sk !== removal.sk),
    );
    await pMap(own, (item) => table.delete(item), AT_ONCE);
    return { cursor: next && JSON.stringify(next), cleared: own.length, cost: next && PAGE_COST };
  };

const purgeFolder =
  (folder: Folder): JobStep<Removal> =>
  async ({ files }, { id, archives }, cursor) => {
    if (folder === 'archive' && archives === 'keep') return {};
    const { paths, next } = await files.list(`${folder}/${id}/`, 200, cursor);
    await pMap(paths, (path) => files.delete(path), AT_ONCE);
    return { cursor: next, cleared: paths.length };
  };

const STEPS: Record<string, JobStep<Removal>> = {
  sockets: closeAllSockets,
  inbox: purgeTable('inbox', tenantOf),
  main: purgeTable('main', ownerOf),
  ...Object.fromEntries(Object.keys(FOLDERS).map((folder) => [folder, purgeFolder(folder as Folder)])),
};

function describe(item: Removal | undefined): View {
  if (!item?.removal || lapsed(item)) throw notFound('removal');
  const { id, removal: status, archives, cleared: deleted } = item;
  return { id, status, archives, deleted, requestedAt: iso(item.requestedAt), finishedAt: iso(item.finishedAt) };
}

export const findRemoval = async (main: Table, id: string) => describe(await main.get<Removal>(tenantKey(id)));

/** A repeat changes nothing, unless it asks for the archives that were to be kept. */
export async function startRemoval({ main, queues }: Needs<'main' | 'queues'>, id: string, archives: View['archives']) {
  const begin = (stored: Removal | undefined): Removal | undefined => {
    if (!stored || lapsed(stored)) throw notFound('tenant');
    if (stored.removal && (archives === 'keep' || stored.archives === 'delete')) return undefined;
    const { requestedAt = Date.now(), cleared = 0 } = stored;
    const start = { lane: 'system', step: 'sockets', at: Date.now() } as const;
    return { ...tenantKey(id), ...start, id, removal: 'removing', archives, requestedAt, cleared };
  };
  const { job, messages } = await writeJob(main, tenantKey(id), begin, { hops: 1, prompt: true });
  await untilSeen();
  await queues.send(messages);
  return describe(job);
}

/** Work that was under way can write behind a pass, so the purge ends only with a later pass that finds nothing. */
export const runRemoval = jobRunner(async (services: Running, removal: Removal) => {
  const { step, ...progress } = await takeSteps(services, removal, STEPS);
  const now = Date.now();
  let next: Partial<Removal> = { step };
  if (!step && progress.cleared === removal.clearedBefore) {
    next = { removal: 'removed', finishedAt: now, at: undefined, ttl: epochSeconds(now + RECORD_KEPT) };
    log('tenant_removed', { tenant: removal.id });
  } else if (!step) next = { step: 'sockets', clearedBefore: progress.cleared, at: now + LEASE };
  return { progress: { ...progress, ...next } };
});

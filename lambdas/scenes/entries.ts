// An entry says which version of a scene or a part is current. A tenant's own entry hides the operator's.
import { type Settings, type Tenant, tenantPartition } from '../directory/tenants.ts';
import { cache } from '../platform/cache.ts';
import { Problem } from '../platform/problem.ts';
import type { Item, Table } from '../platform/table.ts';
import { MINUTE } from '../platform/time.ts';

export interface CatalogEntry extends Item {
  version: string;
  /** The parts that it names itself, such as `layout/default`. */
  uses?: string[];
  updatedAt: number;
  actor?: string;
}

// The time limit only matters when a save broke off before it could move the tenant's rev.
const catalogs = cache<CatalogEntry[]>({ max: 3000, ttl: 5 * MINUTE });

export const readEntries = <T extends CatalogEntry>(main: Table, owner: string, prefix: string) =>
  main.queryAll<T>({ partition: tenantPartition(owner), prefix });

export async function entriesOf<T extends CatalogEntry>(main: Table, { tenant, shared }: Settings, prefix: string) {
  const of = ({ id, rev }: Tenant) =>
    rev ? catalogs(`${id}#${rev}#${prefix}`, () => readEntries(main, id, prefix)) : [];
  const [own, defaults] = (await Promise.all([of(tenant), of(shared)])) as [T[], T[]];
  return defaults.length ? [...new Map([...defaults, ...own].map((entry) => [entry.sk, entry])).values()] : own;
}

/** Lists the tenants whose own scenes or parts use parts, since a change to the operator's can reach those. */
export const USES_PARTS = 'uses-parts';
export const listedIfUsingParts = (owner: string, sk: string, uses: string[]) =>
  uses.length ? { uses, lookupKey: USES_PARTS, lookupOrder: `${owner}#${sk}` } : {};

/** Who saves, and over which versions: any or none if they are left out, any for `*`, and none for `null`. */
export interface Saving {
  actor: string;
  expected?: string[] | null;
}

/** A repeat of a save whose answer was lost finds its own version, and passes. */
export function requireExpected({ expected }: Saving, current: string | undefined, next?: string): void {
  if (expected === undefined || (next && next === current)) return;
  if (current ? expected?.some((version) => version === current || version === '*') : !expected) return;
  const now = current ? `its version is now ${current}` : 'it has been deleted';
  throw new Problem('stale', 'version_conflict', `Someone else has changed this since it was read: ${now}.`);
}

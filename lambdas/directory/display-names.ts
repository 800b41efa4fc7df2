// What users see categories and scenes called. The names have an item of their own, which no send reads.
import type { Named } from '../contract/inbox.ts';
import type { DisplayNames, DisplayNamesChange } from '../contract/preferences.ts';
import { cache } from '../platform/cache.ts';
import { Problem } from '../platform/problem.ts';
import type { Item, Table } from '../platform/table.ts';
import { MINUTE } from '../platform/time.ts';
import { localeFor } from './locales.ts';
import { changeTenant, type Settings, type Tenant, tenantPartition } from './tenants.ts';

interface StoredNames extends Item {
  /** As JSON. */
  names: string;
}

const MAX_BYTES = 262_144;

const namesKey = (owner: string) => ({ pk: tenantPartition(owner), sk: 'display-names' });
const parsed = (item?: StoredNames): DisplayNames => JSON.parse(item?.names ?? '{"categories":{},"scenes":{}}');
const copies = cache<DisplayNames>({ max: 200, ttl: 5 * MINUTE });

export const ownDisplayNames = (main: Table, { id, rev }: Tenant): Promise<DisplayNames> =>
  copies(`${id}#${rev}`, async () => parsed(await main.get<StoredNames>(namesKey(id))));

export async function changeDisplayNames(
  main: Table,
  owner: string,
  change: DisplayNamesChange,
): Promise<DisplayNames> {
  const { item } = await main.change<StoredNames>(namesKey(owner), (stored) => {
    const changed = (kind: keyof DisplayNames) =>
      Object.fromEntries(Object.entries({ ...parsed(stored)[kind], ...change[kind] }).filter(([, name]) => name));
    const names = JSON.stringify({ categories: changed('categories'), scenes: changed('scenes') });
    if (Buffer.byteLength(names) <= MAX_BYTES) return { ...namesKey(owner), names };
    throw new Problem('too_large', 'too_large', `A tenant's display names must fit in ${MAX_BYTES} bytes.`);
  });
  await changeTenant(main, owner);
  return parsed(item);
}

/** Gives a function that names things for a reader of `locale`. A tenant's own name hides the operator's. */
export async function namerFor(main: Table, { tenant, shared }: Settings, locale: string | undefined) {
  const all = await Promise.all([tenant, shared].map((owner) => ownDisplayNames(main, owner)));
  return (kind: keyof DisplayNames, id: string): Named => {
    const names = all.find((each) => Object.hasOwn(each[kind], id))?.[kind][id];
    if (typeof names !== 'object') return { id, name: names };
    const tags = [locale, tenant.locale, 'en'].map((each) =>
      localeFor(Object.keys(names), tenant, { locale: each }, null),
    );
    const tag = tags.find(Boolean);
    return { id, name: tag && names[tag], names };
  };
}
export type Namer = Awaited<ReturnType<typeof namerFor>>;

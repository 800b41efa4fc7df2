import { changeTenant, type Settings, tenantPartition } from '../directory/tenants.ts';
import { Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { type CatalogEntry, listedIfUsingParts, readEntries, requireExpected, type Saving } from './entries.ts';
import { PART_PREFIX, type Part, partIndexOf, partsUsedByPart } from './parts.ts';
import { putVersion } from './versions.ts';

const MAX_PARTS = 200;

const entryKey = (owner: string, reference: string) => ({ pk: tenantPartition(owner), sk: PART_PREFIX + reference });

/** What this tenant would have if it had no part of its own by that name: the operator's, or the built-in one. */
export async function inheritedPart(main: Table, { tenant, shared, status }: Settings, reference: string) {
  const above = tenant.id === shared.id ? { ...shared, rev: undefined } : shared;
  return (await partIndexOf(main, { tenant: above, shared: above, status })).get(reference);
}

export async function savePart(main: Table, settings: Settings, reference: string, part: Part, saving: Saving) {
  const owner = settings.tenant.id;
  const key = entryKey(owner, reference);
  if ((await readEntries(main, owner, PART_PREFIX)).filter(({ sk }) => sk !== key.sk).length >= MAX_PARTS) {
    throw new Problem('conflict', 'too_many_parts', `A tenant can hold ${MAX_PARTS} layouts and partials.`);
  }
  const version = await putVersion(main, owner, { part: JSON.stringify(part) });
  const listed = listedIfUsingParts(owner, key.sk, partsUsedByPart(part));
  const { item } = await main.change<CatalogEntry>(key, async (before) => {
    requireExpected(saving, (before ?? (await inheritedPart(main, settings, reference)))?.version, version);
    if (before?.version === version) return undefined;
    return { ...key, version, ...listed, updatedAt: Date.now(), actor: saving.actor };
  });
  await changeTenant(main, owner);
  return item as CatalogEntry;
}

export const findOwnPart = (main: Table, owner: string, reference: string) =>
  main.get<CatalogEntry>(entryKey(owner, reference));

export async function deletePart(main: Table, owner: string, reference: string): Promise<void> {
  await main.delete(entryKey(owner, reference));
  await changeTenant(main, owner);
}

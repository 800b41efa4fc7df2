import { chainsOf } from '../contract/chains.ts';
import type { SceneDefinition } from '../contract/scenes.ts';
import { changeTenant, type Settings, tenantPartition } from '../directory/tenants.ts';
import { Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { findEntry, SCENE_PREFIX, type SceneEntry } from './catalog.ts';
import { listedIfUsingParts, readEntries, requireExpected, type Saving } from './entries.ts';
import { addToHistory } from './history.ts';
import { partsUsedBy } from './parts.ts';
import { putVersion } from './versions.ts';

const MAX_SCENES = 500;
const MAX_SCENE_BYTES = 350_000;

const entryKey = (owner: string, code: string) => ({ pk: tenantPartition(owner), sk: SCENE_PREFIX + code });

export function requireFit(definition: SceneDefinition): void {
  if (Buffer.byteLength(JSON.stringify(definition)) <= MAX_SCENE_BYTES) return;
  throw new Problem('too_large', 'too_large', `A scene with all its locales must fit in ${MAX_SCENE_BYTES} bytes.`);
}

/** Stores a version without making it current. */
export async function storeVersion(main: Table, owner: string, code: string, definition: SceneDefinition) {
  requireFit(definition);
  const uses = partsUsedBy(definition);
  const version = await putVersion(main, owner, { scene: JSON.stringify({ ...definition, code }), builtIns: true });
  return { version, uses };
}

const sharedVersion = async (main: Table, { shared, status }: Settings, code: string) =>
  (await findEntry(main, { tenant: shared, shared, status }, code))?.version;

export async function saveScene(
  main: Table,
  settings: Settings,
  code: string,
  definition: SceneDefinition,
  saving: Saving,
): Promise<SceneEntry> {
  const owner = settings.tenant.id;
  const others = (await readEntries<SceneEntry>(main, owner, SCENE_PREFIX)).filter((entry) => entry.code !== code);
  if (others.length >= MAX_SCENES)
    throw new Problem('conflict', 'too_many_scenes', `A tenant can hold ${MAX_SCENES} scenes.`);
  const { version, uses } = await storeVersion(main, owner, code, definition);
  const { lane, category, critical, trigger } = definition;
  const routes = chainsOf(definition.channels).flat();
  const key = entryKey(owner, code);

  const { item } = await main.change<SceneEntry>(key, async (before) => {
    requireExpected(saving, before?.version ?? (await sharedVersion(main, settings, code)), version);
    if (before?.version === version) return undefined;
    if (before) await addToHistory(main, owner, before);
    return {
      ...{ ...key, code, version, lane, category, critical, event: trigger?.event },
      channels: routes.map(({ channel }) => channel),
      optIn: routes.filter(({ optIn }) => optIn).map(({ channel }) => channel),
      ...listedIfUsingParts(owner, key.sk, uses),
      // The history is in this order, and two instances' clocks may differ.
      updatedAt: Math.max(Date.now(), (before?.updatedAt ?? 0) + 1),
      actor: saving.actor,
    };
  });
  await changeTenant(main, owner);
  return item as SceneEntry;
}

export async function deleteScene(main: Table, owner: string, code: string, saving: Saving): Promise<void> {
  const entry = await main.get<SceneEntry>(entryKey(owner, code));
  if (entry) {
    requireExpected(saving, entry.version);
    await addToHistory(main, owner, entry);
    await main.delete(entry);
  }
  await changeTenant(main, owner);
}

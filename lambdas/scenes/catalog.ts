import type { SceneDefinition } from '../contract/scenes.ts';
import type { Channel, Lane } from '../contract/vocabulary.ts';
import type { Settings } from '../directory/tenants.ts';
import { cache } from '../platform/cache.ts';
import { parseAsWritten } from '../platform/json.ts';
import { Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { MINUTE } from '../platform/time.ts';
import { type CatalogEntry, entriesOf } from './entries.ts';
import { loadParts, type PartsByReference, partIndexOf, pinsFor } from './parts.ts';
import { putVersion, versionLoader } from './versions.ts';

/** One version of a scene. Versions never change, so a notification is sent as it was checked when accepted. */
export interface Scene extends SceneDefinition {
  code: string;
  /** Begins with `*` if the operator holds it. */
  version: string;
  /** The layouts and partials that this version is pinned to. */
  parts?: PartsByReference;
  /** Stored by a release whose templates had fewer built-in names. */
  lacksBuiltIns?: true;
}

/** A scene, in the tenant that sends it. */
export interface SceneContext {
  settings: Settings;
  scene: Scene;
}

/** Has just enough to route an event without loading the scene. */
export interface SceneEntry extends CatalogEntry {
  code: string;
  lane: Lane;
  category: string;
  channels: Channel[];
  optIn: Channel[];
  critical?: boolean;
  event?: string;
}

export const SCENE_PREFIX = 'scene#';

/** The tenant's own scenes, and those of the operator that it has not overridden. */
export const catalogOf = (main: Table, settings: Settings) => entriesOf<SceneEntry>(main, settings, SCENE_PREFIX);

export const findEntry = async (main: Table, settings: Settings, code: string) =>
  (await catalogOf(main, settings)).find((each) => each.code === code);

export const loadScene: (main: Table, tenant: string, version: string) => Promise<Scene> = versionLoader(
  async ({ scene = '{}', builtIns, base, pins = {} }, version, main, tenant) => {
    if (!base) return { ...parseAsWritten(scene), version, lacksBuiltIns: builtIns ? undefined : true };
    const [unpinned, parts] = await Promise.all([loadScene(main, tenant, base), loadParts(main, tenant, pins)]);
    return { ...unpinned, version, parts };
  },
);

export const definitionOf = ({ code, version, parts, lacksBuiltIns, ...definition }: Scene): SceneDefinition =>
  definition;

const pinned = cache<string>({ max: 2000, ttl: 5 * MINUTE });

/**
 * A scene with the layouts and partials that are current for this tenant. That is a version of its own, which is
 * stored when it is first sent. So one edit reaches every later send in every tenant, and none that was accepted before.
 */
export async function sceneToSend(
  main: Table,
  settings: Settings,
  { version: base, uses }: Pick<SceneEntry, 'version' | 'uses'>,
): Promise<Scene> {
  const { tenant, shared } = settings;
  if (!uses?.length) return loadScene(main, tenant.id, base);
  const version = await pinned([tenant.id, tenant.rev, shared.rev, base].join('#'), async () =>
    putVersion(main, tenant.id, { base, pins: pinsFor(uses, await partIndexOf(main, settings)) }),
  );
  return loadScene(main, tenant.id, version);
}

export const unknownScene = (code: string) =>
  new Problem('refused', 'unknown_scene', `scene: there is no scene ${JSON.stringify(code.slice(0, 80))}`);

export async function currentScene(main: Table, settings: Settings, code: string): Promise<Scene> {
  const entry = await findEntry(main, settings, code);
  if (!entry) throw unknownScene(code);
  return sceneToSend(main, settings, entry);
}

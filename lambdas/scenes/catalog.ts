import { chainsOf } from '../contract/chains.ts';
import type { SceneDefinition } from '../contract/scenes.ts';
import { ALL_TENANTS, type Channel, type Lane } from '../contract/vocabulary.ts';
import { changeTenant, type Settings, type Tenant, tenantPartition } from '../directory/tenants.ts';
import { cache } from '../platform/cache.ts';
import { fingerprint } from '../platform/ids.ts';
import { Problem } from '../platform/problem.ts';
import type { Item, Table } from '../platform/table.ts';
import { MINUTE } from '../platform/time.ts';
import { checkTemplates } from './compose.ts';

/** One version of a scene. Versions never change, so a notification is sent as it was checked when accepted. */
export interface Scene extends SceneDefinition {
  code: string;
  /** Begins with `*` if the scene is the operator's. */
  version: string;
}

/** A scene, in the tenant that sends it. */
export interface SceneContext {
  settings: Settings;
  scene: Scene;
}

/** Says which version of a scene is current, and just enough to route an event without loading it. */
export interface SceneEntry extends Item {
  code: string;
  version: string;
  lane: Lane;
  category: string;
  channels: Channel[];
  optIn: Channel[];
  critical?: boolean;
  event?: string;
  updatedAt: number;
}

const MAX_SCENES = 500;
const MAX_SCENE_BYTES = 350_000;

export const isShared = (version: string) => version.startsWith(ALL_TENANTS);
const entryKey = (owner: string, code: string) => ({ pk: tenantPartition(owner), sk: `scene#${code}` });
const versionKey = (tenant: string, version: string) => ({
  pk: `scenes#${isShared(version) ? ALL_TENANTS : tenant}`,
  sk: version,
});

// The time limit only matters when a save broke off before it could move the tenant's rev.
const catalogs = cache<SceneEntry[]>({ max: 2000, ttl: 5 * MINUTE });
const versions = cache<Scene>({ max: 500 });

const readCatalog = (main: Table, owner: string) =>
  main.queryAll<SceneEntry>({ partition: tenantPartition(owner), prefix: 'scene#' });

/** The tenant's own scenes, and those of the operator that it has not overridden. */
export async function catalogOf(main: Table, { tenant, shared }: Settings): Promise<SceneEntry[]> {
  const of = ({ id, rev }: Tenant) => (rev ? catalogs(`${id}#${rev}`, () => readCatalog(main, id)) : []);
  const [own, defaults] = await Promise.all([of(tenant), of(shared)]);
  return defaults.length ? [...new Map([...defaults, ...own].map((entry) => [entry.code, entry])).values()] : own;
}

export function loadScene(main: Table, tenant: string, version: string): Promise<Scene> {
  const key = versionKey(tenant, version);
  return versions(`${key.pk}#${version}`, async () => {
    const item = await main.get<Item & { scene: string }>(key);
    if (!item) throw new Error(`The scene version ${version} is missing`);
    return { ...JSON.parse(item.scene), version };
  });
}

export const unknownScene = (code: string) =>
  new Problem('refused', 'unknown_scene', `scene: there is no scene ${JSON.stringify(code.slice(0, 80))}`);

export async function currentScene(main: Table, settings: Settings, code: string): Promise<Scene> {
  const entry = (await catalogOf(main, settings)).find((each) => each.code === code);
  if (!entry) throw unknownScene(code);
  return loadScene(main, settings.tenant.id, entry.version);
}

/** Checks and stores a version without making it current. */
export async function storeVersion(
  main: Table,
  owner: string,
  code: string,
  definition: SceneDefinition,
): Promise<Scene> {
  const scene = JSON.stringify({ ...definition, code });
  if (Buffer.byteLength(scene) > MAX_SCENE_BYTES) {
    throw new Problem('too_large', 'too_large', `A scene with all its locales must fit in ${MAX_SCENE_BYTES} bytes.`);
  }
  checkTemplates(definition);
  const version = (owner === ALL_TENANTS ? ALL_TENANTS : '') + fingerprint(scene).slice(0, 16);
  await main.put({ ...versionKey(owner, version), scene });
  return { ...definition, code, version };
}

export async function saveScene(
  main: Table,
  owner: string,
  code: string,
  definition: SceneDefinition,
): Promise<SceneEntry> {
  const others = (await readCatalog(main, owner)).filter((entry) => entry.code !== code);
  if (others.length >= MAX_SCENES)
    throw new Problem('conflict', 'too_many_scenes', `A tenant can hold ${MAX_SCENES} scenes.`);
  const { version, lane, category, channels, trigger } = await storeVersion(main, owner, code, definition);
  const entry: SceneEntry = {
    ...entryKey(owner, code),
    code,
    version,
    lane,
    category,
    channels: chainsOf(channels).flatMap((chain) => chain.map(({ channel }) => channel)),
    optIn: chainsOf(channels).flatMap((chain) => chain.filter(({ optIn }) => optIn).map(({ channel }) => channel)),
    critical: definition.critical,
    event: trigger?.event,
    updatedAt: Date.now(),
  };
  await main.put(entry);
  await changeTenant(main, owner);
  return entry;
}

export async function deleteScene(main: Table, owner: string, code: string): Promise<void> {
  await main.delete(entryKey(owner, code));
  await changeTenant(main, owner);
}

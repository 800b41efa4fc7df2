// A version of a scene, a layout or a partial never changes, and its id is made from its content.
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { cache } from '../platform/cache.ts';
import { fingerprint } from '../platform/ids.ts';
import type { Item, Table } from '../platform/table.ts';

export interface VersionContent {
  /** The JSON of a scene's definition. */
  scene?: string;
  /** Its templates see `tenant`, `data` and `user.timezone`. Where a release gave those no meaning, they gain none. */
  builtIns?: true;
  /** The JSON of a layout or a partial. */
  part?: string;
  /** Another version of a scene, with the versions of the parts that go with it. */
  base?: string;
  pins?: Record<string, string>;
}

export const isShared = (version: string) => version.startsWith(ALL_TENANTS);
export const versionPartition = (owner: string) => `scenes#${owner}`;
const versionKey = (tenant: string, version: string) => ({
  pk: versionPartition(isShared(version) ? ALL_TENANTS : tenant),
  sk: version,
});

export const versionOf = (owner: string, content: VersionContent) =>
  (owner === ALL_TENANTS ? ALL_TENANTS : '') + fingerprint(JSON.stringify(content)).slice(0, 16);

export async function putVersion(main: Table, owner: string, content: VersionContent): Promise<string> {
  const version = versionOf(owner, content);
  await main.put({ ...versionKey(owner, version), ...content });
  return version;
}

/** Gives a function that loads versions, and remembers what `read` makes of each. */
export function versionLoader<T>(
  read: (content: VersionContent, version: string, main: Table, tenant: string) => T | Promise<T>,
) {
  const loaded = cache<T>({ max: 500 });
  return (main: Table, tenant: string, version: string): Promise<T> => {
    const key = versionKey(tenant, version);
    return loaded(`${key.pk}#${version}`, async () => {
      const item = await main.get<Item & VersionContent>(key);
      if (!item) throw new Error(`The version ${version} is missing`);
      return read(item, version, main, tenant);
    });
  };
}

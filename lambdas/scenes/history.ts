// An entry goes into the history just before it is replaced or deleted, so the history never has a save that failed.
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import type { Settings } from '../directory/tenants.ts';
import type { Item, Table } from '../platform/table.ts';
import { sortable } from '../platform/time.ts';
import { findEntry, type SceneEntry } from './catalog.ts';
import { isShared, versionPartition } from './versions.ts';

export type SavedVersion = Pick<SceneEntry, 'version' | 'updatedAt' | 'actor'>;

/** Older ones stay stored, for the notifications that name them. */
const LISTED = 1000;
const prefixOf = (code: string) => `history#${code}#`;

export const addToHistory = (main: Table, owner: string, { code, version, updatedAt, actor }: SceneEntry) =>
  main.put({ pk: versionPartition(owner), sk: prefixOf(code) + sortable(updatedAt), version, updatedAt, actor });

/** Latest first. A tenant sees the operator's current version of a shared scene, but not the operator's earlier ones. */
export async function historyOf(main: Table, settings: Settings, code: string): Promise<SavedVersion[]> {
  const { id } = settings.tenant;
  const query = { partition: versionPartition(id), prefix: prefixOf(code), descending: true, limit: LISTED };
  const [current, { items }] = await Promise.all([
    findEntry(main, settings, code),
    main.query<Item & SavedVersion>(query),
  ]);
  const isOwn = current && (id === ALL_TENANTS || !isShared(current.version));
  const earlier = items.filter(({ updatedAt }) => !isOwn || updatedAt !== current.updatedAt);
  return current ? [current, ...earlier] : earlier;
}

import type * as z from 'zod';
import type { Page } from '../../../lambdas/contract/fields.ts';
import type { SceneVersion } from '../../../lambdas/contract/scenes.ts';
import type { KeyView } from '../../../lambdas/contract/tenants.ts';
import { ALL_TENANTS } from '../../../lambdas/contract/vocabulary.ts';
import { get, getAll, path } from '../api.ts';
import { describeActor } from '../parts/history.tsx';
import { session } from '../session.ts';
import { t } from '../words/translate.ts';

export type AuthoredVersion = z.output<typeof SceneVersion> & { author: string };

/** A key that may only read cannot list the keys, and a revoked key is not listed. The id then stands for the name. */
async function keyNames(): Promise<Map<string, string | undefined>> {
  if (session?.tenant === ALL_TENANTS) return new Map();
  const keys = await get<Page<z.output<typeof KeyView>>>('/v1/keys').catch(() => undefined);
  return new Map(keys?.items.map(({ id, name }) => [id, name]));
}

/** Latest first. */
export async function versionsOf(code: string): Promise<AuthoredVersion[]> {
  const [versions, names] = await Promise.all([
    getAll<z.output<typeof SceneVersion>>(path`/v1/scenes/${code}/versions`),
    keyNames(),
  ]);
  function authorOf(actor: string) {
    if (actor === 'operator') return describeActor(actor);
    return actor === 'unknown' ? t('Unknown author') : names.get(actor) || t('Key {id}', { id: actor });
  }
  return versions.map((each) => ({ ...each, author: authorOf(each.actor) }));
}

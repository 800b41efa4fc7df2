import type * as z from 'zod';
import type { SceneVersion } from '../../../lambdas/contract/scenes.ts';
import { getAll, path } from '../api.ts';
import { actorsAmong, loadKeys } from '../parts/actors.ts';

export type AuthoredVersion = z.output<typeof SceneVersion> & { author: string };

/** Latest first. */
export async function versionsOf(code: string): Promise<AuthoredVersion[]> {
  const [versions, authorOf] = await Promise.all([
    getAll<z.output<typeof SceneVersion>>(path`/v1/scenes/${code}/versions`),
    loadKeys().then(actorsAmong),
  ]);
  return versions.map((each) => ({ ...each, author: authorOf(each.actor) }));
}

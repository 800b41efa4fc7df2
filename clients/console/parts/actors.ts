import type * as z from 'zod';
import type { KeyView } from '../../../lambdas/contract/tenants.ts';
import { ALL_TENANTS } from '../../../lambdas/contract/vocabulary.ts';
import { getAll } from '../api.ts';
import { useLoad } from '../loading.ts';
import { may, session } from '../session.ts';
import { formatTime } from '../words/format.ts';
import { t } from '../words/translate.ts';

export const loadKeys = async () =>
  may('admin') && session?.tenant !== ALL_TENANTS ? getAll<z.output<typeof KeyView>>('/v1/keys', { state: 'all' }) : [];

/** Gives a function that says who an actor is. A key goes by its id only if no more is known of it. */
export function actorsAmong(keys: z.output<typeof KeyView>[] | undefined): (actor: string) => string {
  return (actor) => {
    if (actor === 'unknown') return t('Unknown author');
    if (actor === 'operator') return t('The operator');
    if (actor === 'schedule') return t('The schedule');
    if (actor.startsWith('event:')) return t('An event from {source}', { source: actor.slice('event:'.length) });
    const key = keys?.find(({ id }) => id === actor);
    if (!key) return t('The key {id}', { id: actor });
    return key.name
      ? t('The key “{name}”', { name: key.name })
      : t('The key made on {time}', { time: formatTime(key.createdAt) });
  };
}

export const useActors = () => actorsAmong(useLoad(loadKeys).data);

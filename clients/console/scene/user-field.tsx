import type * as z from 'zod';
import type { Page } from '../../../lambdas/contract/fields.ts';
import type { UserView } from '../../../lambdas/contract/users.ts';
import { get } from '../api.ts';
import { useLoad } from '../loading.ts';
import { type Bound, type Labelled, TextField } from '../parts/fields.tsx';

/** Takes any user's id, and suggests the first few. */
export function UserField(field: Labelled & Bound<string> & { required?: boolean; placeholder?: string }) {
  const { data } = useLoad(() => get<Page<z.output<typeof UserView>>>('/v1/users', { limit: 20 }), null, {
    once: true,
  });
  return <TextField {...field} suggestions={data?.items.map(({ id, locale = '' }) => [id, locale] as const) ?? []} />;
}

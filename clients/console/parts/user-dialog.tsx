import type * as z from 'zod';
import { ADDRESS_FIELDS } from '../../../lambdas/contract/addresses.ts';
import type { Page } from '../../../lambdas/contract/fields.ts';
import type { UserView } from '../../../lambdas/contract/users.ts';
import { get, send } from '../api.ts';
import { go } from '../location.ts';
import { channelWords } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import { changesBetween } from './changes.ts';
import { FormDialog } from './dialog.tsx';
import { readObject, TextField, useValues } from './fields.tsx';

export type UserDetails = z.output<typeof UserView>;

export const findUser = async (id: string) => (await get<Page<UserDetails>>('/v1/users', { id })).items[0];

/** Devices are registered by their app. */
const TYPED_ADDRESSES = ADDRESS_FIELDS.filter((address) => address.type === 'text');

export function UserDialog({ user }: { user?: UserDetails }) {
  const { id = '', locale = '', timezone = '' } = user ?? {};
  const addresses = Object.fromEntries(TYPED_ADDRESSES.map(({ field }) => [field, user?.[field] ?? '']));
  const before = { ...(addresses as Record<(typeof TYPED_ADDRESSES)[number]['field'], string>), locale, timezone };
  const [values, bind] = useValues({ id, ...before, attributes: JSON.stringify(user?.attributes ?? {}, null, 2) });

  async function save() {
    const id = user?.id ?? values.id.trim();
    if (!user && (await findUser(id))) throw new Error(t('A user with this id exists already.'));
    // The API merges, so only what changed is sent, and null clears.
    const changed = (Object.keys(before) as (keyof typeof before)[]).filter((name) => values[name] !== before[name]);
    const fields = Object.fromEntries(changed.map((name) => [name, values[name].trim() || null]));
    const attributes = changesBetween(user?.attributes ?? {}, readObject(t('Attributes'), values.attributes));
    await send('POST', '/v1/users', { users: [{ id, ...fields, attributes }] });
    go('users', id);
  }

  return (
    <FormDialog title={user ? t('Edit user') : t('New user')} submit={t('Save')} run={save} done={t('Saved')}>
      <div class="pairs">
        <TextField label={t('User id')} required readOnly={Boolean(user)} {...bind('id')} />
        {TYPED_ADDRESSES.map(({ field, label }) => (
          <TextField key={field} label={channelWords(label)} {...bind(field)} />
        ))}
        <TextField label={t('Locale')} placeholder="zh-CN" {...bind('locale')} />
        <TextField label={t('Time zone')} placeholder="Asia/Shanghai" {...bind('timezone')} />
      </div>
      <TextField
        label={t('Attributes')}
        hint={t('JSON. Audiences and templates can use them.')}
        rows={4}
        code
        {...bind('attributes')}
      />
    </FormDialog>
  );
}

import { useState } from 'preact/hooks';
import type * as z from 'zod';
import type { ErasureView } from '../../../lambdas/contract/privacy.ts';
import { get, getAll, send } from '../api.ts';
import { useLoad } from '../loading.ts';
import { t } from '../words/translate.ts';
import { FormDialog } from './dialog.tsx';
import { TextField } from './fields.tsx';
import { Empty, Loaded } from './states.tsx';

export async function exportUser(user: string): Promise<void> {
  const json = JSON.stringify({ items: await getAll('/v1/users/export', { user }) }, null, 2);
  const href = URL.createObjectURL(new Blob([json], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: `user-${user}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function EraseDialog({ user }: { user: string }) {
  const [typed, setTyped] = useState('');
  return (
    <FormDialog
      title={t('Erase {name}?', { name: user })}
      submit={t('Erase')}
      danger
      disabled={typed.trim() !== user.trim()}
      run={() => send('POST', '/v1/users/erase', { user })}
      done={t('Erasure started')}
    >
      <p>{t('Their profile, inbox and history are deleted for good, and nothing more is sent to them.')}</p>
      <p>{t('The record of a notice keeps their id, and a suppression stays in force.')}</p>
      <TextField label={t("Type the user's id to confirm")} value={typed} onChange={setTyped} />
    </FormDialog>
  );
}

export function MissingUser({ user }: { user: string }) {
  const erasure = useLoad(() => get<z.output<typeof ErasureView>>('/v1/users/erasure', { user }), user, {
    poll: ({ erasing }) => erasing && 5,
  });
  return (
    <Loaded from={erasure}>
      {({ erasing }) => (
        <Empty
          icon="user"
          title={erasing ? t('This user is being erased.') : t('There is no such user.')}
          hint={
            erasing
              ? t('That takes a few minutes, and goes on by itself.')
              : t('The id may be mistyped, or the user erased.')
          }
        />
      )}
    </Loaded>
  );
}

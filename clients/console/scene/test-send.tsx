import { useState } from 'preact/hooks';
import type * as z from 'zod';
import type { Accepted } from '../../../lambdas/contract/messages.ts';
import { send } from '../api.ts';
import { go } from '../location.ts';
import { FormDialog } from '../parts/dialog.tsx';
import { readObject, TextField } from '../parts/fields.tsx';
import { t } from '../words/translate.ts';

export function TestSend({ code, data }: { code: string; data: string }) {
  const [user, setUser] = useState('');
  async function run() {
    const body = { scene: code, to: user.trim(), data: readObject(t('Sample data'), data) };
    const { notifications } = await send<z.output<typeof Accepted>>('POST', '/v1/notifications', body);
    go('notifications', notifications[0]?.id);
  }
  return (
    <FormDialog title={t('Send a test')} submit={t('Send')} run={run}>
      <p>{t('This sends the saved scene with the sample data, for real, on all its channels.')}</p>
      <TextField label={t('User id')} required value={user} onChange={setUser} />
    </FormDialog>
  );
}

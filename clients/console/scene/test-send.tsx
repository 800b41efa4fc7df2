import { useState } from 'preact/hooks';
import type * as z from 'zod';
import type { Accepted } from '../../../lambdas/contract/messages.ts';
import { send } from '../api.ts';
import { CodeField } from '../editing/code-field.tsx';
import { writeExactly } from '../editing/exact-json.ts';
import { go } from '../location.ts';
import { FormDialog } from '../parts/dialog.tsx';
import { useValues } from '../parts/fields.tsx';
import { t } from '../words/translate.ts';
import { type Draft, readExample } from './draft.ts';
import { placeholderIn, sampleDataOf } from './sample-data.ts';
import { UserField } from './user-field.tsx';

export function TestSend({ code, draft, user }: { code: string; draft: Draft; user: string }) {
  const [{ to, data }, bind] = useValues({ to: user, data: sampleDataOf(draft) });
  // New for each test, since a second message with the same one would be a duplicate.
  const [bizId] = useState(() => `test-${crypto.randomUUID().slice(0, 8)}`);
  async function run() {
    const placeholder = placeholderIn(draft, data);
    if (placeholder) throw new Error(t('Put a real value in place of {placeholder}, or take it out.', { placeholder }));
    const body = writeExactly({ scene: code, to: to.trim(), bizId, data: readExample(data) });
    const { notifications } = await send<z.output<typeof Accepted>>('POST', '/v1/notifications', body);
    go('notifications', notifications[0]?.id);
  }
  return (
    <FormDialog title={t('Send a test')} submit={t('Send')} run={run}>
      <p>{t('This sends the saved scene with the sample data, for real, on all its channels.')}</p>
      <UserField label={t('User id')} required {...bind('to')} />
      <CodeField label={t('Data for this test')} syntax="data" rows={3} {...bind('data')} />
    </FormDialog>
  );
}

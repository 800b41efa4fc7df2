import type * as z from 'zod';
import type { Suppression } from '../../../lambdas/contract/channels.ts';
import { OUTSIDE_CHANNELS, type OutsideChannel } from '../../../lambdas/contract/vocabulary.ts';
import { send } from '../api.ts';
import { Button } from '../parts/button.tsx';
import { confirm, FormDialog, openDialog } from '../parts/dialog.tsx';
import { SelectField, TextField, useValues } from '../parts/fields.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { explain, term, termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';

type SuppressionRow = z.output<typeof Suppression>;

/** Lifting by address spares paging through a long list. */
function AddressDialog({ lifting }: { lifting?: boolean }) {
  const [values, bind] = useValues({ channel: 'email' as OutsideChannel, address: '' });
  return (
    <FormDialog
      title={lifting ? t('Lift by address') : t('Suppress an address')}
      submit={lifting ? t('Lift') : t('Suppress')}
      run={() =>
        send('POST', lifting ? '/v1/suppressions/lift' : '/v1/suppressions', {
          ...values,
          address: values.address.trim(),
        })
      }
      done={t('Saved')}
    >
      <SelectField label={t('Channel')} options={termOptions(OUTSIDE_CHANNELS)} {...bind('channel')} />
      <TextField label={t('Address')} required {...bind('address')} />
    </FormDialog>
  );
}

const lift = ({ channel, address = '' }: SuppressionRow) =>
  confirm({
    title: t('Send to {address} again?', { address }),
    text: t('Sending to an address that bounced or complained can harm your reputation with providers.'),
    submit: t('Lift'),
    run: () => send('POST', '/v1/suppressions/lift', { channel, address }),
    done: t('Saved'),
  });

export const Suppressions = () => (
  <Page
    title={t('Suppressions')}
    hint={t('Addresses that nothing is sent to, after a bounce, a complaint or a STOP.')}
    actions={
      <>
        <Button onClick={() => openDialog(<AddressDialog lifting />)}>{t('Lift by address')}</Button>
        <Button tone="primary" icon="plus" onClick={() => openDialog(<AddressDialog />)}>
          {t('Suppress an address')}
        </Button>
      </>
    }
  >
    <Card>
      <PagedTable<SuppressionRow>
        label={t('Suppressions')}
        path="/v1/suppressions"
        columns={[
          [t('Address'), ({ address }) => <strong>{address ?? '—'}</strong>, 'wide'],
          [t('Channel'), ({ channel }) => term(channel)],
          [t('Reason'), ({ reason }) => explain(reason)],
          [t('Since'), ({ createdAt }) => when(createdAt)],
        ]}
        actions={(row) => row.address && <Button onClick={() => lift(row)}>{t('Lift')}</Button>}
        empty={<Empty icon="ban" title={t('No suppressed addresses')} />}
      />
    </Card>
  </Page>
);

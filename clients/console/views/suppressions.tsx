import type { ComponentChildren } from 'preact';
import type * as z from 'zod';
import type { Suppression, SuppressionScope } from '../../../lambdas/contract/channels.ts';
import { OUTSIDE_CHANNELS, type OutsideChannel } from '../../../lambdas/contract/vocabulary.ts';
import { send } from '../api.ts';
import { Button } from '../parts/button.tsx';
import { FormDialog, openDialog } from '../parts/dialog.tsx';
import { SelectField, TextField, useValues } from '../parts/fields.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { explain, term, termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';

type SuppressionRow = z.output<typeof Suppression>;

const scopeName = (scope: SuppressionScope) => (scope === 'all' ? t('Every lane') : t('Marketing only'));
const reasonName = (reason: string) => (reason === 'unsubscribed' ? t('The recipient unsubscribed.') : explain(reason));

/** A line for each cause, so that the columns line up. */
const perCause = (show: (cause: SuppressionRow['causes'][number]) => ComponentChildren) => (row: SuppressionRow) =>
  row.causes.map((cause) => <div key={`${cause.reason} ${cause.scope} ${cause.group}`}>{show(cause)}</div>);

/** Lifting by address spares paging through a long list. */
function AddressDialog({ lifting }: { lifting?: boolean }) {
  const [values, bind] = useValues({
    channel: 'email' as OutsideChannel,
    address: '',
    scope: 'all' as SuppressionScope,
  });
  return (
    <FormDialog
      title={lifting ? t('Lift by address') : t('Suppress an address')}
      submit={lifting ? t('Lift') : t('Suppress')}
      run={() =>
        send('POST', lifting ? '/v1/suppressions/lift' : '/v1/suppressions', {
          channel: values.channel,
          address: values.address.trim(),
          ...(!lifting && { scope: values.scope }),
        })
      }
      done={t('Saved')}
    >
      <SelectField label={t('Channel')} options={termOptions(OUTSIDE_CHANNELS)} {...bind('channel')} />
      <TextField label={t('Address')} required {...bind('address')} />
      {!lifting && (
        <SelectField
          label={t('Applies to')}
          options={[
            ['all', scopeName('all')],
            ['marketing', scopeName('marketing')],
          ]}
          {...bind('scope')}
        />
      )}
    </FormDialog>
  );
}

/** Undoing a suppression made by hand must not have to undo the person's own STOP as well. */
function LiftDialog({ channel, address = '', causes }: SuppressionRow) {
  const reasons = [...new Set(causes.map(({ reason }) => reason))];
  const [{ reason }, bind] = useValues({ reason: (reasons.length > 1 && reasons[0]) || '' });
  return (
    <FormDialog
      title={reason ? t('Lift one reason for {address}?', { address }) : t('Send to {address} again?', { address })}
      submit={t('Lift')}
      run={() => send('POST', '/v1/suppressions/lift', { channel, address, reason: reason || undefined })}
      done={t('Saved')}
    >
      <p>{t('Sending to an address that bounced or complained can harm your reputation with providers.')}</p>
      {reasons.length > 1 && (
        <SelectField
          label={t('Reason')}
          options={[...reasons.map((each): [string, string] => [each, reasonName(each)]), ['', t('Every reason')]]}
          {...bind('reason')}
        />
      )}
    </FormDialog>
  );
}

export const Suppressions = () => (
  <Page
    title={t('Suppressions')}
    hint={t('Addresses that get no messages, or no marketing, after a bounce, a complaint or an opt-out.')}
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
          [t('Reason'), perCause(({ reason }) => reasonName(reason))],
          [t('Applies to'), perCause(({ scope }) => scopeName(scope))],
          [t('Since'), perCause(({ createdAt }) => when(createdAt))],
        ]}
        actions={(row) =>
          row.address && <Button onClick={() => openDialog(<LiftDialog {...row} />)}>{t('Lift')}</Button>
        }
        empty={<Empty icon="ban" title={t('No suppressed addresses')} />}
      />
    </Card>
  </Page>
);

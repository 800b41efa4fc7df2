import type { ComponentChildren } from 'preact';
import type * as z from 'zod';
import type { Suppression, SuppressionScope } from '../../../lambdas/contract/channels.ts';
import { OUTSIDE_CHANNELS, type OutsideChannel } from '../../../lambdas/contract/vocabulary.ts';
import { getAll, type QueryParams, send } from '../api.ts';
import { Button } from '../parts/button.tsx';
import { FormDialog, openDialog } from '../parts/dialog.tsx';
import { SelectField, TextField, useValues } from '../parts/fields.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { toast } from '../parts/toasts.tsx';
import { explain, term, termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';

type SuppressionRow = z.output<typeof Suppression>;

const scopeName = (scope: SuppressionScope) => (scope === 'all' ? t('Every lane') : t('Marketing only'));
const reasonName = (reason: string) => (reason === 'unsubscribed' ? t('The recipient unsubscribed.') : explain(reason));

const Causes = ({ causes, shared }: SuppressionRow) => (
  <ul class="causes">
    {causes.map(({ reason, scope, group, createdAt }) => (
      <li key={`${reason} ${scope} ${group}`}>
        {reasonName(reason)}
        <small>
          {scopeName(scope)} · {when(createdAt)} {shared && `· ${t('Held by the operator')}`}
        </small>
      </li>
    ))}
  </ul>
);

/** The API answers alike whatever it lifted, so the address is looked at before and after. */
async function lift(where: { channel: OutsideChannel; address: string }, reason?: string) {
  const inForce = () => getAll<SuppressionRow>('/v1/suppressions', where);
  const before = await inForce();
  if (!before.length) throw new Error(t('This address is not suppressed on this channel, so nothing was lifted.'));
  if (before.every(({ shared }) => shared))
    throw new Error(t('The operator holds this suppression, and only they can lift it.'));
  await send('POST', '/v1/suppressions/lift', { ...where, reason });
  const after = await inForce();
  if (after.some(({ shared }) => shared)) toast(t("Lifted, but the operator's suppression still holds."), 'bad');
  else toast(after.length ? t('Lifted, but another reason still holds.') : t('Lifted'));
}

/** Lifting by address spares paging through a long list. */
function AddressDialog({ lifting }: { lifting?: boolean }) {
  const [values, bind] = useValues({
    channel: 'email' as OutsideChannel,
    address: '',
    scope: 'all' as SuppressionScope,
  });
  const where = { channel: values.channel, address: values.address.trim() };
  return (
    <FormDialog
      title={lifting ? t('Lift by address') : t('Suppress an address')}
      submit={lifting ? t('Lift') : t('Suppress')}
      run={() => (lifting ? lift(where) : send('POST', '/v1/suppressions', { ...where, scope: values.scope }))}
      done={lifting ? undefined : t('Saved')}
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
      run={() => lift({ channel, address }, reason || undefined)}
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

export const SuppressionTable = (source: { query?: QueryParams; empty: ComponentChildren }) => (
  <PagedTable<SuppressionRow>
    {...source}
    label={t('Suppressions')}
    path="/v1/suppressions"
    columns={[
      [t('Address'), ({ address }) => <strong>{address ?? '—'}</strong>, 'wide'],
      [t('Channel'), ({ channel }) => term(channel)],
      [t('Reason'), (row) => <Causes {...row} />, 'wide'],
    ]}
    actions={(row) =>
      row.address &&
      !row.shared && (
        <Button needs="admin" onClick={() => openDialog(<LiftDialog {...row} />)}>
          {t('Lift')}
        </Button>
      )
    }
  />
);

export const Suppressions = () => (
  <Page
    title={t('Suppressions')}
    hint={t('Addresses that get no messages, or no marketing, after a bounce, a complaint or an opt-out.')}
    actions={
      <>
        <Button needs="admin" onClick={() => openDialog(<AddressDialog lifting />)}>
          {t('Lift by address')}
        </Button>
        <Button tone="primary" icon="plus" onClick={() => openDialog(<AddressDialog />)}>
          {t('Suppress an address')}
        </Button>
      </>
    }
  >
    <Card>
      <SuppressionTable empty={<Empty icon="ban" title={t('No suppressed addresses')} />} />
    </Card>
  </Page>
);

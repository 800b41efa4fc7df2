import type { Page as PageOf } from '../../../lambdas/contract/fields.ts';
import { ALL_TENANTS, OUTSIDE_CHANNELS, type OutsideChannel } from '../../../lambdas/contract/vocabulary.ts';
import { get, send } from '../api.ts';
import { useLoad } from '../loading.ts';
import {
  AccountDialog,
  type AccountEntry,
  type AccountsAnswer,
  type ProviderDescription,
} from '../parts/account-dialog.tsx';
import { Badge, StateBadge } from '../parts/badge.tsx';
import { Button, Copyable } from '../parts/button.tsx';
import { changesBetween } from '../parts/changes.ts';
import { act, confirm, inform, openDialog } from '../parts/dialog.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { Loaded, Note } from '../parts/states.tsx';
import { Table } from '../parts/table.tsx';
import { session } from '../session.ts';
import { formatNumber, formatTime } from '../words/format.ts';
import { term } from '../words/terms.ts';
import { t } from '../words/translate.ts';

const urlOf = (channel: OutsideChannel) => `/v1/channels/${channel}/accounts`;
const loadAccounts = (channel: OutsideChannel) => get<AccountsAnswer>(urlOf(channel));
const isInherited = ({ shared }: AccountsAnswer) => shared && session?.tenant !== ALL_TENANTS;

const showReceiptUrl = (url: string) =>
  inform(
    t('Receipt URL'),
    <>
      <p>{t("Enter this in the provider's console, so that it reports deliveries and bounces. Keep it secret.")}</p>
      <Copyable text={url} />
    </>,
  );

const DailyQuota = ({
  limit,
  sent,
  waiting,
  readAt,
}: NonNullable<AccountsAnswer['accounts'][number]['dailyQuota']>) => (
  <>
    <small>{t('Daily quota: {limit}', { limit })}</small>
    {sent !== undefined && <small>{t('{sent} used, as of {time}', { sent, time: formatTime(readAt) })}</small>}
    {waiting.length > 0 && <Badge tone="warn">{t('Waiting: {lanes}', { lanes: waiting.map(term).join(', ') })}</Badge>}
  </>
);

/** Makes the changes from `before` to `edited` in the account as it now is. */
function withEdits(current: AccountEntry, before: AccountEntry, edited: AccountEntry): AccountEntry {
  const settings = Object.entries({ ...current.settings, ...changesBetween(before.settings, edited.settings) });
  return {
    ...edited,
    settings: Object.fromEntries(settings.filter(([, value]) => value !== null)),
    perMinute: edited.perMinute === before.perMinute ? current.perMinute : edited.perMinute,
  };
}

function ChannelAccounts({ channel, providers }: { channel: OutsideChannel; providers: ProviderDescription[] }) {
  const loading = useLoad(() => loadAccounts(channel));
  const inherited = loading.data && isInherited(loading.data) && loading.data.accounts.length > 0;

  /** A rate that is the provider's default stays unset, and so follows that default. */
  const asInput = ({ id, provider, settings = {}, perMinute }: AccountsAnswer['accounts'][number]): AccountEntry => ({
    ...{ id, provider, settings },
    perMinute: perMinute === providers.find(({ name }) => name === provider)?.perMinute ? undefined : perMinute,
  });

  /** The API takes the whole list, so it is read again first, lest a colleague's change be undone. */
  async function change(edit: (accounts: AccountEntry[]) => AccountEntry[]) {
    const current = await loadAccounts(channel);
    const accounts = edit(isInherited(current) ? [] : current.accounts.map(asInput));
    return accounts.length ? send('PUT', urlOf(channel), { accounts }) : send('DELETE', urlOf(channel));
  }

  const add = () =>
    openDialog(
      <AccountDialog
        providers={providers}
        warning={inherited ? t("An account of your own replaces all of the operator's on this channel.") : undefined}
        save={(added) => change((list) => [...list, added])}
      />,
    );
  const edit = (account: AccountEntry) =>
    openDialog(
      <AccountDialog
        providers={providers}
        account={account}
        save={(edited) =>
          change((list) => list.map((each) => (each.id === edited.id ? withEdits(each, account, edited) : each)))
        }
      />,
    );
  const promote = (id: string) =>
    act(
      change((list) => list.toSorted((a, b) => Number(b.id === id) - Number(a.id === id))),
      t('Saved'),
    );
  const remove = (id: string) =>
    confirm({
      title: t('Remove {name}?', { name: id }),
      text: t('Its secrets are deleted, and nothing more is sent through it.'),
      submit: t('Remove'),
      danger: true,
      run: () => change((list) => list.filter((each) => each.id !== id)),
      done: t('Removed'),
    });

  const actions = (account: AccountsAnswer['accounts'][number]) => (
    <>
      {account !== loading.data?.accounts[0] && <Button onClick={() => promote(account.id)}>{t('Try first')}</Button>}
      {account.receiptUrl && (
        <Button onClick={() => showReceiptUrl(account.receiptUrl ?? '')}>{t('Receipt URL')}</Button>
      )}
      <Button onClick={() => edit(asInput(account))}>{t('Edit')}</Button>
      <Button tone="danger" onClick={() => remove(account.id)}>
        {t('Remove')}
      </Button>
    </>
  );

  return (
    <Card
      title={term(channel)}
      actions={
        <Button icon="plus" onClick={add}>
          {t('Add an account')}
        </Button>
      }
    >
      {inherited && <Note>{t("These are the operator's shared accounts.")}</Note>}
      <Loaded from={loading}>
        {({ accounts }) => (
          <div class="even-columns">
            <Table
              label={term(channel)}
              rows={accounts}
              columns={[
                [t('Account'), ({ id }) => <strong>{id}</strong>],
                [t('Provider'), ({ provider }) => provider],
                [
                  t('Messages a minute'),
                  ({ perMinute, dailyQuota }) => (
                    <>
                      {formatNumber(perMinute)}
                      {dailyQuota && <DailyQuota {...dailyQuota} />}
                    </>
                  ),
                ],
                [t('Health'), ({ health }) => <StateBadge state={health} />],
              ]}
              actions={inherited ? undefined : actions}
              empty={<p class="muted">{t('No provider account is set up for this channel.')}</p>}
            />
          </div>
        )}
      </Loaded>
    </Card>
  );
}

export function Providers() {
  const providers = useLoad(() => get<PageOf<ProviderDescription>>('/v1/providers'));
  return (
    <Page title={t('Providers')} hint={t('Accounts are tried from the top. When one fails, the next takes over.')}>
      <Loaded from={providers}>
        {({ items }) =>
          OUTSIDE_CHANNELS.map((channel) => (
            <ChannelAccounts
              key={channel}
              channel={channel}
              providers={items.filter((each) => each.channel === channel)}
            />
          ))
        }
      </Loaded>
    </Page>
  );
}

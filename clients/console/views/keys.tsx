import type * as z from 'zod';
import type { Page as PageOf } from '../../../lambdas/contract/fields.ts';
import type { KeyView, Scope } from '../../../lambdas/contract/tenants.ts';
import { get, path, send } from '../api.ts';
import { useLoad } from '../loading.ts';
import { Badges } from '../parts/badge.tsx';
import { Button, Copyable } from '../parts/button.tsx';
import { confirm, FormDialog, inform, openDialog } from '../parts/dialog.tsx';
import { CheckList, TextField, useValues } from '../parts/fields.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty, Loaded, Note } from '../parts/states.tsx';
import { Table } from '../parts/table.tsx';
import { readTime } from '../words/format.ts';
import { term, termOptions } from '../words/terms.ts';
import { t } from '../words/translate.ts';

type KeyRow = z.output<typeof KeyView>;

/** Importing the contract's list would bring zod into the bundle. */
const SCOPES: Scope[] = ['send', 'read', 'admin'];

export const revealKey = ({ apiKey }: { apiKey: string }) =>
  inform(
    t('Your new API key'),
    <>
      <Note tone="warn">{t('Copy it now. It is never shown again.')}</Note>
      <Copyable text={apiKey} />
    </>,
  );

function NewKey() {
  const [{ name, scopes, expiresAt }, bind] = useValues({ name: '', scopes: ['send'] as Scope[], expiresAt: '' });
  const create = async () =>
    revealKey(await send('POST', '/v1/keys', { name, scopes, expiresAt: readTime(expiresAt) }));
  return (
    <FormDialog title={t('New key')} submit={t('Create')} disabled={!scopes.length} run={create}>
      <TextField label={t('Name')} required {...bind('name')} />
      <CheckList label={t('Scopes')} options={termOptions(SCOPES)} {...bind('scopes')} />
      <TextField label={t('Expires')} hint={t('Leave empty for never.')} type="datetime-local" {...bind('expiresAt')} />
    </FormDialog>
  );
}

const rotate = ({ id, name }: KeyRow) =>
  confirm({
    title: t('Rotate {name}?', { name: name || id }),
    text: t('You get a new key with the same scopes and lifetime. The old one works for up to 24 hours more.'),
    submit: t('Rotate'),
    run: async () => revealKey(await send('POST', path`/v1/keys/${id}/rotate`, { graceSeconds: 86_400 })),
  });

const revoke = ({ id, name }: KeyRow) =>
  confirm({
    title: t('Revoke {name}?', { name: name || id }),
    text: t('Every server and console that uses this key stops working. This cannot be undone.'),
    submit: t('Revoke'),
    danger: true,
    run: () => send('DELETE', path`/v1/keys/${id}`),
    done: t('Revoked'),
  });

export function Keys() {
  const keys = useLoad(() => get<PageOf<KeyRow>>('/v1/keys'));
  return (
    <Page
      title={t('API keys')}
      hint={t('Give each server its own key, with no more scope than it needs.')}
      actions={
        <Button tone="primary" icon="plus" onClick={() => openDialog(<NewKey />)}>
          {t('New key')}
        </Button>
      }
    >
      <Card>
        <Loaded from={keys}>
          {({ items }) => (
            <Table
              label={t('API keys')}
              rows={items}
              columns={[
                [
                  t('Name'),
                  ({ name, id }) => (
                    <>
                      <strong>{name || t('Unnamed')}</strong>
                      <small class="code">{id}</small>
                    </>
                  ),
                ],
                [t('Scopes'), ({ scopes }) => <Badges of={scopes.map(term)} />],
                [t('Created'), ({ createdAt }) => when(createdAt)],
                [t('Expires'), ({ expiresAt }) => when(expiresAt) ?? t('Never')],
              ]}
              actions={(key) => (
                <>
                  <Button onClick={() => rotate(key)}>{t('Rotate')}</Button>
                  <Button tone="danger" onClick={() => revoke(key)}>
                    {t('Revoke')}
                  </Button>
                </>
              )}
              empty={<Empty icon="key" title={t('No live keys')} />}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

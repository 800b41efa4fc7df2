import type * as z from 'zod';
import type { TenantView } from '../../../lambdas/contract/tenants.ts';
import { send } from '../api.ts';
import { go, here } from '../location.ts';
import { Badges } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { FormDialog, openDialog } from '../parts/dialog.tsx';
import { TextField, useValues } from '../parts/fields.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { actFor } from '../session.ts';
import { t } from '../words/translate.ts';
import { revealKey } from './keys.tsx';

function NewTenant() {
  const [{ id, name }, bind] = useValues({ id: '', name: '' });
  const create = async () => revealKey(await send('POST', '/v1/tenants', { id: id.trim(), name: name || undefined }));
  return (
    <FormDialog title={t('New tenant')} submit={t('Create')} run={create}>
      <TextField
        label={t('Tenant id')}
        hint={t('Letters, digits, _ and -. It cannot be changed later.')}
        required
        code
        {...bind('id')}
      />
      <TextField label={t('Name')} {...bind('name')} />
    </FormDialog>
  );
}

function open(id: string) {
  if (here().section === 'tenants') go('overview');
  actFor(id);
}

export const TenantTable = () => (
  <PagedTable<z.output<typeof TenantView>>
    label={t('Tenants')}
    path="/v1/tenants"
    columns={[
      [t('Tenant'), ({ id }) => <strong>{id}</strong>],
      [t('Name'), ({ name }) => name],
      [t('Event sources'), ({ sources }) => <Badges of={sources} />],
      [t('Created'), ({ createdAt }) => when(createdAt)],
    ]}
    actions={({ id }) => <Button onClick={() => open(id)}>{t('Open')}</Button>}
    empty={<Empty icon="building" title={t('No tenants yet')} hint={t('Create the first one under Tenants.')} />}
  />
);

export const Tenants = () => (
  <Page
    title={t('Tenants')}
    hint={t('Each shop or site has its own users, scenes, keys and provider accounts.')}
    actions={
      <Button tone="primary" icon="plus" onClick={() => openDialog(<NewTenant />)}>
        {t('New tenant')}
      </Button>
    }
  >
    <Card>
      <TenantTable />
    </Card>
  </Page>
);

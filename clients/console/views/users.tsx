import { useState } from 'preact/hooks';
import { go, here, linkTo } from '../location.ts';
import { StateBadge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { openDialog } from '../parts/dialog.tsx';
import { TextField } from '../parts/fields.tsx';
import { Form } from '../parts/form.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { type UserDetails, UserDialog } from '../parts/user-dialog.tsx';
import { t } from '../words/translate.ts';

function Finder({ id = '' }: { id?: string }) {
  const [typed, setTyped] = useState(id);
  return (
    <Form inline submit={t('Search')} onSubmit={() => go('users', undefined, { id: typed.trim() })}>
      <TextField label={t('User id')} type="search" value={typed} onChange={setTyped} />
    </Form>
  );
}

export function Users() {
  const { id } = here().query;
  return (
    <Page
      title={t('Users')}
      hint={t('Only these people can be sent to. Your servers keep them up to date through the API.')}
      actions={
        <Button tone="primary" icon="plus" onClick={() => openDialog(<UserDialog />)}>
          {t('New user')}
        </Button>
      }
    >
      <Card>
        <Finder id={id} />
        <PagedTable<UserDetails>
          label={t('Users')}
          path="/v1/users"
          query={{ id }}
          columns={[
            [t('User'), (user) => <a href={linkTo('users', user.id)}>{user.id}</a>],
            [t('Email address'), ({ email }) => email],
            [t('Phone'), ({ phone }) => phone],
            [t('Status'), ({ active }) => <StateBadge state={active ? 'active' : 'inactive'} />],
            [t('Last seen'), ({ lastSeenAt }) => when(lastSeenAt)],
          ]}
          empty={<Empty icon="user" title={id ? t('There is no such user.') : t('No users yet')} />}
        />
      </Card>
    </Page>
  );
}

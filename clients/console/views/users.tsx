import type { Page as PageOf } from '../../../lambdas/contract/fields.ts';
import { ApiRefusal, type QueryParams } from '../api.ts';
import { here, linkTo } from '../location.ts';
import { StateBadge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { openDialog } from '../parts/dialog.tsx';
import { TextField } from '../parts/fields.tsx';
import { useFilter } from '../parts/filter.ts';
import { Form } from '../parts/form.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { fetchPage, PagedTable } from '../parts/table.tsx';
import { findUser, type UserDetails, UserDialog } from '../parts/user-dialog.tsx';
import { t } from '../words/translate.ts';

function Finder({ search }: { search: string }) {
  const [typed, bind, apply] = useFilter({ search });
  return (
    <Form inline submit={t('Search')} onSubmit={() => apply('users', undefined, { search: typed.search.trim() })}>
      <TextField label={t('User id, email or phone')} type="search" {...bind('search')} />
    </Form>
  );
}

/** An id can look like an address, so what was typed is tried as both. */
async function findUsers(path: string, { search, ...paging }: QueryParams): Promise<PageOf<UserDetails>> {
  const text = String(search);
  const field = /[@＠]/.test(text) ? 'email' : /\p{Nd}/u.test(text) && 'phone';
  const unlessInvalid = (error: Error) => {
    if (!(error instanceof ApiRefusal && error.status === 400)) throw error;
    return undefined;
  };
  const [named, page] = await Promise.all([
    paging.cursor ? undefined : findUser(text).catch(unlessInvalid),
    field ? fetchPage<UserDetails>(path, { ...paging, [field]: text }).catch(unlessInvalid) : undefined,
  ]);
  return { ...page, items: [...(named ? [named] : []), ...(page?.items ?? []).filter(({ id }) => id !== text)] };
}

export function Users() {
  const { id = '', search = id } = here().query;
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
        <Finder search={search} />
        <PagedTable<UserDetails>
          label={t('Users')}
          path="/v1/users"
          {...(search && { query: { search }, load: findUsers })}
          columns={[
            [t('User'), (user) => <a href={linkTo('users', user.id)}>{user.id}</a>],
            [t('Email address'), ({ email }) => email],
            [t('Phone'), ({ phone }) => phone],
            [t('Status'), ({ active }) => <StateBadge state={active ? 'active' : 'inactive'} />],
            [t('Last seen'), ({ lastSeenAt }) => when(lastSeenAt)],
          ]}
          empty={
            search ? (
              <Empty
                icon="user"
                title={t('No user has this id, email or phone.')}
                hint={t('Type all of it. Begin a phone number with + and its country code.')}
              />
            ) : (
              <Empty icon="user" title={t('No users yet')} />
            )
          }
        />
      </Card>
    </Page>
  );
}

import pMap from 'p-map';
import { useEffect, useState } from 'preact/hooks';
import type * as z from 'zod';
import type { RefusedEvent } from '../../../lambdas/contract/notifications.ts';
import { ALL_TENANTS } from '../../../lambdas/contract/vocabulary.ts';
import { ApiRefusal, get, getAll, path, type QueryParams, send } from '../api.ts';
import { useLoad } from '../loading.ts';
import { here } from '../location.ts';
import { Button } from '../parts/button.tsx';
import { act, confirm, FormDialog, inform, openDialog } from '../parts/dialog.tsx';
import { SelectField, TextField } from '../parts/fields.tsx';
import { useFilter } from '../parts/filter.ts';
import { Form } from '../parts/form.tsx';
import { Card, Json, Page, when } from '../parts/layout.tsx';
import { userLink } from '../parts/notification-table.tsx';
import { Empty, Loaded, Note, Original } from '../parts/states.tsx';
import { countRows, describeCount, PagedTable } from '../parts/table.tsx';
import { toast } from '../parts/toasts.tsx';
import { session } from '../session.ts';
import { describeProblem } from '../words/problems.ts';
import { explain } from '../words/terms.ts';
import { t } from '../words/translate.ts';

type Refused = z.output<typeof RefusedEvent>;

const LIST = '/v1/refused-events';
const urlOf = (id: string) => path`/v1/refused-events/${id}`;
const USERS_SHOWN = 3;
const CODES = [
  'unknown_user',
  'inactive_user',
  'unknown_scene',
  'missing_variable',
  'render_failed',
  'invalid_data',
  'invalid_request',
  'too_large',
  'inbox_full',
  'unknown_tenant',
  'wrong_source',
];

function Actions({ id, detailType, reason }: Refused) {
  const url = urlOf(id);
  async function inspect() {
    const { detail } = await get<Refused>(url);
    inform(
      detailType,
      <>
        <Original text={reason} />
        {detail === undefined ? <p>{t('The event was too large to keep.')}</p> : <Json value={detail} />}
      </>,
    );
  }
  const discard = () =>
    confirm({
      title: t('Discard this event?'),
      text: t('Its notifications will never be sent.'),
      submit: t('Discard'),
      danger: true,
      run: () => send('DELETE', url),
      done: t('Discarded'),
    });
  return (
    <>
      <Button onClick={inspect}>{t('Inspect')}</Button>
      <Button needs="admin" onClick={() => act(send('POST', `${url}/replay`), t('The event was accepted'))}>
        {t('Retry')}
      </Button>
      <Button needs="admin" tone="danger" onClick={discard}>
        {t('Discard')}
      </Button>
    </>
  );
}

const Recipients = ({ users = [], userCount = 0 }: Refused) => (
  <>
    {users.slice(0, USERS_SHOWN).map((user) => (
      <div key={user}>{session?.tenant === ALL_TENANTS ? user : userLink(user)}</div>
    ))}
    {userCount > USERS_SHOWN && <small>{t('and {count} more', { count: userCount - USERS_SHOWN })}</small>}
  </>
);

export const RefusedTable = ({ query }: { query?: QueryParams }) => (
  <PagedTable<Refused>
    label={t('Refused events')}
    path={LIST}
    query={query}
    columns={[
      [
        t('Event'),
        ({ detailType, source }) => (
          <>
            <strong>{detailType}</strong>
            <small>{source}</small>
          </>
        ),
        'wide',
      ],
      [t('User'), (event) => (event.userCount ? <Recipients {...event} /> : undefined)],
      [t('Business id'), ({ bizId }) => bizId],
      [t('Reason'), ({ reason, code }) => describeProblem(reason, code), 'wide'],
      [t('Refused'), ({ refusedAt }) => when(refusedAt)],
    ]}
    actions={(event) => <Actions {...event} />}
    empty={
      <Empty
        icon="check"
        title={Object.values(query ?? {}).some(Boolean) ? t('No refused events match') : t('No refused events')}
      />
    }
  />
);

/** Replays the events a few at a time, for as long as it is open. */
function RetryAll({ query, total }: { query: QueryParams; total: string }) {
  const [progress, setProgress] = useState<{ accepted: number; refused: number }>();
  const [closing] = useState(() => new AbortController());
  useEffect(() => () => closing.abort(), []);
  async function run() {
    const counts = { accepted: 0, refused: 0 };
    async function replay({ id }: Refused) {
      if (closing.signal.aborted) return;
      try {
        await send('POST', `${urlOf(id)}/replay`);
        counts.accepted++;
      } catch (error) {
        if (!(error instanceof ApiRefusal && [404, 409, 422].includes(error.status))) throw error;
        // One that has gone was retried or discarded by someone else.
        if (error.status !== 404) counts.refused++;
      }
      setProgress({ ...counts });
    }
    // Oldest first, so that an order's events keep their order as far as they can.
    await pMap((await getAll<Refused>(LIST, query)).reverse(), replay, { concurrency: 4 });
    toast(t('Accepted: {accepted}. Refused again: {refused}.', counts), counts.refused ? 'bad' : 'good');
  }
  return (
    <FormDialog title={t('Retry these events: {total}?', { total })} submit={t('Retry')} run={run}>
      <p>{t('Those who have had a notification do not get it twice. Keep this open until it has finished.')}</p>
      {progress && <Note>{t('Accepted: {accepted}. Refused again: {refused}.', progress)}</Note>}
    </FormDialog>
  );
}

function Filter({ user = '', bizId = '', code = '', detailType = '' }: Record<string, string | undefined>) {
  const [typed, bind, apply] = useFilter({ user, bizId, code, detailType });
  function filter() {
    const query = {
      code: typed.code,
      user: typed.user.trim(),
      bizId: typed.bizId.trim(),
      detailType: typed.detailType.trim(),
    };
    if (query.user && query.bizId) throw new Error(t('Give a user id or a business id, not both.'));
    apply('refused-events', undefined, query);
  }
  return (
    <Form inline submit={t('Filter')} onSubmit={filter}>
      <TextField label={t('User id')} type="search" {...bind('user')} />
      <TextField label={t('Business id')} type="search" {...bind('bizId')} />
      <TextField label={t('Event')} type="search" {...bind('detailType')} />
      <SelectField
        label={t('Reason')}
        options={[['', t('All')], ...CODES.map((each) => [each, explain(each)] as const)]}
        {...bind('code')}
      />
    </Form>
  );
}

export function RefusedEvents() {
  const { user, bizId, code, detailType } = here().query;
  const query = { user, bizId, code, detailType };
  const counting = useLoad(() => countRows(LIST, query), query);
  const counted = counting.data;
  const total = counted && (counted.count || counted.more) ? describeCount(counted) : '';
  return (
    <Page
      title={t('Refused events')}
      hint={t('Events from the bus that could not be accepted. Fix the cause, then retry.')}
      actions={
        <Button needs="admin" disabled={!total} onClick={() => openDialog(<RetryAll query={query} total={total} />)}>
          {t('Retry all')}
        </Button>
      }
    >
      <Card>
        <Filter {...query} />
        <Loaded from={counting}>{() => total && <small>{t('Events: {total}', { total })}</small>}</Loaded>
        <RefusedTable query={query} />
      </Card>
    </Page>
  );
}

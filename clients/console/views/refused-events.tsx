import type * as z from 'zod';
import type { RefusedEvent } from '../../../lambdas/contract/notifications.ts';
import { get, path, type QueryParams, send } from '../api.ts';
import { Button } from '../parts/button.tsx';
import { act, confirm, inform } from '../parts/dialog.tsx';
import { Card, Json, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { t } from '../words/translate.ts';

type Refused = z.output<typeof RefusedEvent>;

function Actions({ id, detailType }: Refused) {
  const url = path`/v1/refused-events/${id}`;
  async function inspect() {
    const { detail } = await get<Refused>(url);
    inform(detailType, detail === undefined ? <p>{t('The event was too large to keep.')}</p> : <Json value={detail} />);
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
      <Button onClick={() => act(send('POST', `${url}/replay`), t('The event was accepted'))}>{t('Retry')}</Button>
      <Button tone="danger" onClick={discard}>
        {t('Discard')}
      </Button>
    </>
  );
}

export const RefusedTable = ({ query }: { query?: QueryParams }) => (
  <PagedTable<Refused>
    label={t('Refused events')}
    path="/v1/refused-events"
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
      ],
      [t('Reason'), ({ reason }) => reason, 'wide'],
      [t('Refused'), ({ refusedAt }) => when(refusedAt)],
    ]}
    actions={(event) => <Actions {...event} />}
    empty={<Empty icon="check" title={t('No refused events')} />}
  />
);

export const RefusedEvents = () => (
  <Page
    title={t('Refused events')}
    hint={t('Events from the bus that could not be accepted. Fix the cause, then retry.')}
  >
    <Card>
      <RefusedTable />
    </Card>
  </Page>
);

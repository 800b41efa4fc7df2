import { useState } from 'preact/hooks';
import type { RetryRun } from '../../../lambdas/contract/operations.ts';
import { get, path, send } from '../api.ts';
import { useLoad } from '../loading.ts';
import { here } from '../location.ts';
import { Button } from '../parts/button.tsx';
import { confirm } from '../parts/dialog.tsx';
import { TextField } from '../parts/fields.tsx';
import { useFilter } from '../parts/filter.ts';
import { Form } from '../parts/form.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { NotificationTable } from '../parts/notification-table.tsx';
import { Empty, Loaded, Note } from '../parts/states.tsx';
import { countRows, describeCount } from '../parts/table.tsx';
import { toast } from '../parts/toasts.tsx';
import { readTime, typeTime } from '../words/format.ts';
import { t } from '../words/translate.ts';

type FailurePeriod = { from?: string; to?: string };

function Filter({ from, to }: FailurePeriod) {
  const [typed, bind, apply] = useFilter({ from: typeTime(from), to: typeTime(to) });
  return (
    <Form
      inline
      submit={t('Filter')}
      onSubmit={() => apply('failures', undefined, { from: readTime(typed.from), to: readTime(typed.to) })}
    >
      <TextField label={t('From')} type="datetime-local" {...bind('from')} />
      <TextField label={t('To')} type="datetime-local" {...bind('to')} />
    </Form>
  );
}

function RunProgress({ id }: { id: string }) {
  const run = useLoad(() => get<RetryRun>(path`/v1/failures/retries/${id}`), id, { poll: ({ done }) => !done && 3 });
  return (
    <div role="status">
      <Loaded from={run}>
        {({ done, retried: count }) => (
          <Note>
            {done
              ? t('Started again: {count}.', { count })
              : t('Started again so far: {count}. The rest follow in the background.', { count })}
          </Note>
        )}
      </Loaded>
    </div>
  );
}

export function Failures() {
  const { from, to } = here().query;
  const [run, setRun] = useState<RetryRun>();
  const period = { from, to, state: 'retrying' };
  const retrying = useLoad(() => countRows('/v1/failures', period), period, { poll: () => 30 });
  async function retryAll() {
    const { count, more } = await countRows('/v1/failures', { from, to });
    if (!count && !more) return toast(t('Nothing has failed that could be retried.'));
    confirm({
      title: more
        ? t('Retry more than {count} notifications?', { count })
        : t('Retry {count} notification?|Retry {count} notifications?', { count }),
      text: t('Only the channels that failed are sent again.'),
      submit: t('Retry'),
      run: async () => setRun(await send<RetryRun>('POST', '/v1/failures/retry', { from, to })),
    });
  }
  return (
    <Page
      title={t('Failures')}
      hint={t('Notifications with a channel that is being retried, or was given up. The latest come first.')}
      actions={
        <Button needs="admin" onClick={retryAll}>
          {t('Retry all')}
        </Button>
      }
    >
      {run && <RunProgress id={run.id} />}
      <Filter from={from} to={to} />
      <Loaded from={retrying}>
        {(total) =>
          total.count > 0 && (
            <Card
              title={t('Being retried: {total}', { total: describeCount(total) })}
              hint={t('These go out by themselves if the provider works again before their retries run out.')}
            >
              <NotificationTable path="/v1/failures" query={period} empty={null} />
            </Card>
          )
        }
      </Loaded>
      <Card title={t('Failed for good')}>
        <NotificationTable
          path="/v1/failures"
          query={{ from, to }}
          version={retrying.data}
          empty={
            <Empty
              icon="check"
              title={retrying.data?.count === 0 ? t('No failures') : t('Nothing has been given up yet')}
            />
          }
        />
      </Card>
    </Page>
  );
}

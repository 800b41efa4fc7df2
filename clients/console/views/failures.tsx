import { useState } from 'preact/hooks';
import type { Page as PageOf } from '../../../lambdas/contract/fields.ts';
import type { RetryRun } from '../../../lambdas/contract/operations.ts';
import { get, path, send } from '../api.ts';
import { useLoad } from '../loading.ts';
import { go, here } from '../location.ts';
import { Button } from '../parts/button.tsx';
import { confirm } from '../parts/dialog.tsx';
import { TextField, useValues } from '../parts/fields.tsx';
import { Form } from '../parts/form.tsx';
import { Card, Page } from '../parts/layout.tsx';
import { NotificationTable } from '../parts/notification-table.tsx';
import { Empty, Loaded, Note } from '../parts/states.tsx';
import { toast } from '../parts/toasts.tsx';
import { readTime, typeTime } from '../words/format.ts';
import { t } from '../words/translate.ts';

type FailurePeriod = { from?: string; to?: string };
const PAGES_COUNTED = 10;

async function countFailures(range: FailurePeriod) {
  let [count, cursor]: [number, string | undefined] = [0, undefined];
  for (let pages = 0; pages < PAGES_COUNTED && (cursor || !pages); pages++) {
    const page: PageOf<unknown> = await get('/v1/failures', { ...range, cursor, limit: 100 });
    [count, cursor] = [count + page.items.length, page.cursor];
  }
  return { count, more: Boolean(cursor) };
}

function Filter({ from, to }: FailurePeriod) {
  const [typed, bind] = useValues({ from: typeTime(from), to: typeTime(to) });
  return (
    <Form
      inline
      submit={t('Filter')}
      onSubmit={() => go('failures', undefined, { from: readTime(typed.from), to: readTime(typed.to) })}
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
  async function retryAll() {
    const { count, more } = await countFailures({ from, to });
    if (!count && !more) return toast(t('No failures'));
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
      hint={t('Notifications with a channel that was given up, latest first.')}
      actions={<Button onClick={retryAll}>{t('Retry all')}</Button>}
    >
      {run && <RunProgress id={run.id} />}
      <Card>
        <Filter from={from} to={to} />
        <NotificationTable
          path="/v1/failures"
          query={{ from, to }}
          empty={<Empty icon="check" title={t('No failures')} />}
        />
      </Card>
    </Page>
  );
}

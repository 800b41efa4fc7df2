import type * as z from 'zod';
import type { Page as PageOf } from '../../../lambdas/contract/fields.ts';
import type { Cleared, DeadLetter, DeadLetterQueues } from '../../../lambdas/contract/operations.ts';
import { LANES, type Lane } from '../../../lambdas/contract/vocabulary.ts';
import { get, send } from '../api.ts';
import { refresh, useLoad } from '../loading.ts';
import { go, here } from '../location.ts';
import { Button } from '../parts/button.tsx';
import { confirm, inform } from '../parts/dialog.tsx';
import { Segments } from '../parts/fields.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { Table } from '../parts/table.tsx';
import { toast } from '../parts/toasts.tsx';
import { formatNumber } from '../words/format.ts';
import { term } from '../words/terms.ts';
import { type PlainPhrase, t } from '../words/translate.ts';

const SHOWN = 25;
const KINDS: Record<DeadLetter['kind'], PlainPhrase> = {
  event: 'Event',
  receipt: 'Receipt',
  job: 'Job',
  stream: 'Stream record',
  unreadable: 'Unreadable message',
};

async function clear(lane: Lane, how: 'redrive' | 'discard', ids?: string[]) {
  const { redriven, discarded, more } = await send<Cleared>('POST', `/v1/dead-letters/${lane}/${how}`, { ids });
  const counts = t('{redriven} put back, {discarded} discarded.', { redriven, discarded });
  if (more) toast(`${counts} ${t('More remain, so do it again.')}`, 'bad');
  else if (redriven + discarded) toast(counts);
  else toast(t('Nothing changed. The messages cannot be read, or are no longer there.'), 'bad');
}

function Letters({ lane }: { lane: Lane }) {
  const letters = useLoad(() => get<PageOf<DeadLetter>>(`/v1/dead-letters/${lane}`, { limit: SHOWN }), lane);
  const discard = ({ id, kind }: DeadLetter) =>
    confirm({
      title: t('Discard this message?'),
      text:
        kind === 'event' || kind === 'receipt'
          ? t('It is the only copy, so what it says is lost.')
          : t('Any work that it stood for is picked up again without it.'),
      submit: t('Discard'),
      danger: true,
      run: () => clear(lane, 'discard', [id]),
    });
  return (
    <Loaded from={letters}>
      {({ items }) => (
        <Table
          label={t('Dead letters')}
          rows={items}
          columns={[
            [t('Kind'), ({ kind }) => <strong>{t(KINDS[kind])}</strong>],
            [t('Tenant'), ({ tenant }) => tenant],
            [t('Details'), ({ error, notification }) => error ?? notification, 'wide'],
            [t('Time'), ({ sentAt }) => when(sentAt)],
          ]}
          actions={(letter) => (
            <>
              <Button onClick={() => inform(t(KINDS[letter.kind]), <pre class="json">{letter.body}</pre>)}>
                {t('Inspect')}
              </Button>
              {letter.kind !== 'unreadable' && (
                <Button onClick={() => clear(lane, 'redrive', [letter.id]).then(refresh)}>{t('Retry')}</Button>
              )}
              <Button tone="danger" onClick={() => discard(letter)}>
                {t('Discard')}
              </Button>
            </>
          )}
          empty={<Empty icon="check" title={t('No dead letters')} />}
        />
      )}
    </Loaded>
  );
}

export function DeadLetters() {
  const queues = useLoad(() => get<z.output<typeof DeadLetterQueues>>('/v1/dead-letters'));
  const lane = LANES.find((each) => each === here().query.lane) ?? 'transactional';
  const count = queues.data?.items.find((each) => each.lane === lane)?.count ?? 0;
  const retryAll = () =>
    confirm({
      title: t('Retry {count} message?|Retry {count} messages?', { count }),
      text: `${t('They go back to their queues. Nothing that was sent already is sent twice.')} ${t('Unreadable messages stay here.')}`,
      submit: t('Retry'),
      run: () => clear(lane, 'redrive'),
    });
  return (
    <Page
      title={t('Dead letters')}
      hint={t('Queue messages, of all tenants, that failed again and again.')}
      actions={
        <Button disabled={!count} onClick={retryAll}>
          {t('Retry all')}
        </Button>
      }
    >
      <Card>
        <Loaded from={queues}>
          {({ items }) => (
            <>
              <Segments
                label={t('Lane')}
                value={lane}
                options={items.map((each) => [each.lane, `${term(each.lane)} · ${formatNumber(each.count)}`])}
                onChange={(next) => go('dead-letters', undefined, { lane: next })}
              />
              {count > SHOWN && <small>{t('A sample of {count} is shown.', { count: SHOWN })}</small>}
              <Letters lane={lane} />
            </>
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

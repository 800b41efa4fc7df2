import type { VNode } from 'preact';
import type { NotificationView } from '../../../lambdas/contract/notifications.ts';
import { get, path, send } from '../api.ts';
import { publishedOrScheduled } from '../audience/timing.ts';
import { refresh, useLoad } from '../loading.ts';
import { linkTo } from '../location.ts';
import { StateBadge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { confirm } from '../parts/dialog.tsx';
import { Card, Facts, Page, when } from '../parts/layout.tsx';
import {
  broadcastOf,
  deliveriesOf,
  hasEnded,
  isHeld,
  NotificationBadge,
  RetryButton,
  titleOf,
  userLink,
} from '../parts/notification-table.tsx';
import { Loaded } from '../parts/states.tsx';
import { toast } from '../parts/toasts.tsx';
import { formatSize } from '../words/format.ts';
import { explain, STATES, type Tone, term } from '../words/terms.ts';
import { t } from '../words/translate.ts';

interface TimelineStep {
  at?: string;
  tone: Tone;
  text: string;
  detail?: string;
}

function stepsOf(view: NotificationView): TimelineStep[] {
  const steps: TimelineStep[] = [
    { at: view.createdAt, tone: 'info', text: t('Accepted') },
    { at: isHeld(view) ? undefined : view.sendAt, tone: 'plain', text: t('Time to send') },
    { at: view.readAt, tone: 'good', text: t('Read in the inbox') },
    ...view.deliveries.flatMap(({ channel, attempts, receiptAt, nextAttemptAt }): TimelineStep[] => [
      ...attempts.map(
        ({ at, outcome, provider, account, code, messageId }, index): TimelineStep => ({
          at,
          tone: outcome === 'sent' ? 'good' : 'bad',
          text: t('{channel}, attempt {number}: {outcome}', {
            channel: term(channel),
            number: index + 1,
            outcome: explain(outcome),
          }),
          detail: [...new Set([provider, account, code, messageId])].filter(Boolean).join(' · '),
        }),
      ),
      { at: receiptAt, tone: 'good', text: t('{channel}: delivery confirmed', { channel: term(channel) }) },
      { at: nextAttemptAt, tone: 'plain', text: t('{channel}: next attempt', { channel: term(channel) }) },
    ]),
  ];
  return steps.filter(({ at }) => at).sort((a, b) => Date.parse(a.at ?? '') - Date.parse(b.at ?? ''));
}

function Actions({ view }: { view: NotificationView }) {
  const url = path`/v1/notifications/${view.id}`;
  const recall = () =>
    confirm({
      title: t('Recall this notification?'),
      text: t('It leaves the inbox and nothing more is sent. Messages that have gone out cannot be taken back.'),
      submit: t('Recall'),
      danger: true,
      run: () => send('POST', `${url}/recall`),
      done: t('Recalled'),
    });
  async function publish() {
    const after = await send<NotificationView>('POST', `${url}/publish`).finally(refresh);
    if (isHeld(after)) toast(explain(after.reason ?? ''));
    else if (after.status === 'expired') toast(explain('expired'), 'bad');
    else toast(publishedOrScheduled(after.status === 'scheduled' ? after.sendAt : undefined));
  }
  return (
    <>
      {view.status === 'draft' && (
        <Button tone="primary" onClick={publish}>
          {t('Publish')}
        </Button>
      )}
      <RetryButton of={view} />
      {!broadcastOf(view) && !hasEnded(view) && (
        <Button tone="danger" onClick={recall}>
          {t('Recall')}
        </Button>
      )}
    </>
  );
}

function origin(view: NotificationView): [string, VNode] {
  const broadcast = broadcastOf(view);
  if (broadcast) return [broadcast.kind, <a href={broadcast.href}>{t('Open')}</a>];
  return [t('Scene'), <a href={linkTo('scenes', view.scene)}>{view.scene}</a>];
}

const Story = ({ view }: { view: NotificationView }) => (
  <div class="split">
    <div class="stack">
      <Card title={t('Channels')}>
        <ul class="rows">
          {deliveriesOf(view).map(({ channel, status, reason }) => (
            <li key={channel}>
              <div>
                <strong>{term(channel)}</strong>
                {reason && <small>{explain(reason)}</small>}
              </div>
              <StateBadge state={status} />
            </li>
          ))}
        </ul>
      </Card>
      <Card title={t('Timeline')}>
        <ol class="timeline">
          {stepsOf(view).map(({ at, tone, text, detail }, index) => (
            <li key={index} class={`marked ${tone}`}>
              <div>
                <p>{text}</p>
                {detail && <small class="code">{detail}</small>}
              </div>
              {when(at, 'medium')}
            </li>
          ))}
        </ol>
      </Card>
    </div>
    <Card title={t('Details')}>
      <Facts
        of={[
          [t('Status'), <NotificationBadge {...view} />],
          [t('Reason'), view.reason && explain(view.reason)],
          [t('User'), userLink(view.user)],
          origin(view),
          [t('Lane'), term(view.lane)],
          [t('Category'), view.category],
          [
            t('Business id'),
            view.bizId && <a href={linkTo('notifications', undefined, { bizId: view.bizId })}>{view.bizId}</a>,
          ],
          [t('Body'), view.body],
          [t('Link'), view.link],
          [
            t('Attachments'),
            view.attachments?.map(({ filename, size }) => `${filename} (${formatSize(size)})`).join('\n'),
          ],
          [t('Expires'), when(view.expiresAt)],
          [t('Digest'), view.digestId && <a href={linkTo('notifications', view.digestId)}>{t('Open')}</a>],
          [t('Repeats dropped'), view.duplicates || undefined],
          [t('Notification id'), <code>{view.id}</code>],
        ]}
      />
    </Card>
  </div>
);

export function Timeline({ id }: { id: string }) {
  const notification = useLoad(() => get<NotificationView>(path`/v1/notifications/${id}`), id, {
    // A receipt or a read may still come once it is sent.
    poll: ({ status }) => (STATES[status][1] === 'info' ? 2 : 15),
  });
  const { data } = notification;
  return (
    <Page
      title={data ? titleOf(data) : t('Notification')}
      back={[linkTo('notifications', undefined, { user: data?.user }), t('Notifications')]}
      actions={data && <Actions view={data} />}
    >
      <Loaded from={notification}>{(view) => <Story view={view} />}</Loaded>
    </Page>
  );
}

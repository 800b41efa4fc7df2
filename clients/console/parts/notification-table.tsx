import type { ComponentChildren } from 'preact';
import type { NotificationView } from '../../../lambdas/contract/notifications.ts';
import { ANNOUNCEMENT_SCENE, isOutsideChannel, NOTICE_SCENE } from '../../../lambdas/contract/vocabulary.ts';
import { path, type QueryParams, send } from '../api.ts';
import { linkTo } from '../location.ts';
import { formatTime } from '../words/format.ts';
import { explain, STATES, type StatusTerm, term } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import { StateBadge } from './badge.tsx';
import { Button } from './button.tsx';
import { act } from './dialog.tsx';
import { when } from './layout.tsx';
import { PagedTable } from './table.tsx';

export const userLink = (user?: string) => user && <a href={linkTo('users', user)}>{user}</a>;

/** What a notification stands for, if no scene of the tenant's sent it. */
export function broadcastOf({ scene, bizId }: NotificationView) {
  if (scene === NOTICE_SCENE) return { kind: t('Notice'), href: linkTo('notices', bizId) };
  return scene === ANNOUNCEMENT_SCENE ? { kind: t('Announcement'), href: linkTo('announcements') } : undefined;
}

export const titleOf = (view: NotificationView) => view.title || (broadcastOf(view)?.kind ?? view.scene);

export const hasEnded = ({ status }: NotificationView) => ['recalled', 'cancelled', 'expired'].includes(status);

export const RetryButton = ({ of: view }: { of: NotificationView }) =>
  !hasEnded(view) &&
  view.deliveries.some(({ channel, status }) => isOutsideChannel(channel) && status === 'final_failed') && (
    <Button
      needs="send"
      onClick={() => act(send('POST', path`/v1/notifications/${view.id}/retry`), t('Retry started'))}
    >
      {t('Retry')}
    </Button>
  );

/** What marketing's pause or rate holds is `scheduled` to the API, though nobody chose a time for it. */
export const isHeld = ({ reason }: NotificationView) =>
  reason === 'marketing_paused' || reason === 'marketing_throttle';

export const NotificationBadge = (view: NotificationView) => <StateBadge state={isHeld(view) ? 'held' : view.status} />;

/** Until it is released, the API has all of its channels on `standby`, which would read as if each were a spare. */
export function deliveriesOf(view: NotificationView) {
  const waiting: StatusTerm | undefined = isHeld(view)
    ? 'held'
    : (['draft', 'scheduled'] as const).find((each) => each === view.status);
  return view.deliveries.map((each) => ({ ...each, status: (each.status === 'standby' && waiting) || each.status }));
}

const Outcomes = (view: NotificationView) => (
  <ul class="outcomes">
    {deliveriesOf(view)
      .filter(({ reason }) => reason !== 'not_needed')
      .map(({ channel, status, reason, nextAttemptAt }) => (
        <li key={channel} class={`marked ${STATES[status][1]}`}>
          {term(channel)} <span class="muted">{reason ? explain(reason) : t(STATES[status][0])}</span>
          {reason && nextAttemptAt && <small>{t('Next attempt: {time}', { time: formatTime(nextAttemptAt) })}</small>}
        </li>
      ))}
  </ul>
);

export const NotificationTable = (source: {
  path: string;
  query: QueryParams;
  version?: unknown;
  empty: ComponentChildren;
}) => (
  <PagedTable<NotificationView>
    {...source}
    label={t('Notifications')}
    changing={({ status }) => status === 'pending'}
    columns={[
      [
        t('Notification'),
        (row) => (
          <>
            <a href={linkTo('notifications', row.id)}>{titleOf(row)}</a>
            <small>{broadcastOf(row)?.kind ?? [row.scene, row.bizId].filter(Boolean).join(' · ')}</small>
          </>
        ),
        'wide',
      ],
      [t('User'), ({ user }) => userLink(user)],
      [
        t('Status'),
        (row) => (
          <>
            <NotificationBadge {...row} />
            {isHeld(row) && <small>{explain(row.reason ?? '')}</small>}
          </>
        ),
      ],
      [t('Channels'), (row) => <Outcomes {...row} />, 'wide'],
      [t('Created'), ({ createdAt }) => when(createdAt)],
    ]}
    actions={(row) => <RetryButton of={row} />}
  />
);

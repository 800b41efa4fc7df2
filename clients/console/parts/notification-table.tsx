import type { ComponentChildren } from 'preact';
import type { NotificationView } from '../../../lambdas/contract/notifications.ts';
import { ANNOUNCEMENT_SCENE, NOTICE_SCENE } from '../../../lambdas/contract/vocabulary.ts';
import { path, type QueryParams, send } from '../api.ts';
import { linkTo } from '../location.ts';
import { explain, STATES, term } from '../words/terms.ts';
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

export const RetryButton = ({ of: { id, deliveries } }: { of: NotificationView }) =>
  deliveries.some(({ status }) => status === 'final_failed') ? (
    <Button onClick={() => act(send('POST', path`/v1/notifications/${id}/retry`), t('Retry started'))}>
      {t('Retry')}
    </Button>
  ) : null;

const Outcomes = ({ deliveries }: NotificationView) => (
  <ul class="outcomes">
    {deliveries
      .filter(({ reason }) => reason !== 'not_needed')
      .map(({ channel, status, reason }) => (
        <li key={channel} class={`marked ${STATES[status][1]}`}>
          {term(channel)} <span class="muted">{reason ? explain(reason) : t(STATES[status][0])}</span>
        </li>
      ))}
  </ul>
);

export const NotificationTable = (source: { path: string; query: QueryParams; empty: ComponentChildren }) => (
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
      [t('Status'), ({ status }) => <StateBadge state={status} />],
      [t('Channels'), (row) => <Outcomes {...row} />, 'wide'],
      [t('Created'), ({ createdAt }) => when(createdAt)],
    ]}
    actions={(row) => <RetryButton of={row} />}
  />
);

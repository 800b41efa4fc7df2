import type { AnnouncementView } from '../../../lambdas/contract/announcements.ts';
import { path, send } from '../api.ts';
import { describeAudience } from '../audience/choice.ts';
import { confirmSend } from '../audience/confirm.tsx';
import { confirmPublish } from '../audience/publishing.ts';
import { linkTo } from '../location.ts';
import { StateBadge } from '../parts/badge.tsx';
import { Button, NewLink } from '../parts/button.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { formatNumber } from '../words/format.ts';
import { t } from '../words/translate.ts';

function Actions(announcement: AnnouncementView) {
  const { id, title, status, audience } = announcement;
  const url = path`/v1/announcements/${id}`;
  const publish = () => confirmPublish(announcement, () => send('POST', `${url}/publish`));
  const withdraw = () =>
    confirmSend(audience, {
      title: t('Withdraw “{name}”?', { name: title }),
      text: t('It leaves every inbox, and cannot be published again.'),
      submit: t('Withdraw'),
      danger: true,
      run: () => send('POST', `${url}/withdraw`),
      done: t('Withdrawn'),
    });
  return (
    <>
      {status === 'draft' && (
        <Button needs="send" onClick={publish}>
          {t('Publish')}
        </Button>
      )}
      {status !== 'withdrawn' && status !== 'expired' && (
        <Button tone="danger" onClick={withdraw}>
          {t('Withdraw')}
        </Button>
      )}
    </>
  );
}

export const Announcements = () => (
  <Page
    title={t('Announcements')}
    hint={t('Stored once, and shown in the inbox of everyone who matches.')}
    actions={<NewLink href="#/announcements?new">{t('New announcement')}</NewLink>}
  >
    <Card>
      <PagedTable<AnnouncementView>
        label={t('Announcements')}
        path="/v1/announcements"
        columns={[
          [
            t('Title'),
            ({ id, title, audience }) => (
              <>
                <a href={linkTo('announcements', id)}>{title}</a>
                <small>{describeAudience(audience)}</small>
              </>
            ),
            'wide',
          ],
          [t('Status'), ({ status }) => <StateBadge state={status} />],
          [t('Read'), ({ counts }) => formatNumber(counts.read), 'number'],
          [t('Dismissed'), ({ counts }) => formatNumber(counts.dismissed), 'number'],
          [
            t('Acknowledged'),
            ({ counts, needAck }) => (needAck ? formatNumber(counts.acknowledged) : undefined),
            'number',
          ],
          [t('Publish at'), ({ publishAt }) => when(publishAt)],
        ]}
        actions={(announcement) => <Actions {...announcement} />}
        empty={
          <Empty
            icon="megaphone"
            title={t('No announcements yet')}
            hint={t('Tell everyone about maintenance, a release or a sale.')}
          />
        }
      />
    </Card>
  </Page>
);

import type { NoticeView } from '../../../lambdas/contract/notices.ts';
import { linkTo } from '../location.ts';
import { StateBadge } from '../parts/badge.tsx';
import { NewLink } from '../parts/button.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Progress } from '../parts/progress.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { t } from '../words/translate.ts';

export const Notices = () => (
  <Page
    title={t('Notices')}
    hint={t('Messages that each recipient must acknowledge, with a record of who did and when.')}
    actions={<NewLink href="#/notices?new">{t('New notice')}</NewLink>}
  >
    <Card>
      <PagedTable<NoticeView>
        label={t('Notices')}
        path="/v1/notices"
        columns={[
          [t('Title'), ({ id, title }) => <a href={linkTo('notices', id)}>{title}</a>, 'wide'],
          [t('Status'), ({ status }) => <StateBadge state={status} />],
          [
            t('Acknowledged'),
            ({ totals }) => <Progress label={t('Acknowledged')} done={totals.acknowledged} total={totals.total} />,
          ],
          [t('Deadline'), ({ deadline }) => when(deadline)],
          [t('Created'), ({ createdAt }) => when(createdAt)],
        ]}
        empty={
          <Empty
            icon="signed"
            title={t('No notices yet')}
            hint={t('Use one for new terms, or anything else that you must prove was seen.')}
          />
        }
      />
    </Card>
  </Page>
);

import type { TaskView } from '../../../lambdas/contract/tasks.ts';
import { linkTo } from '../location.ts';
import { StateBadge } from '../parts/badge.tsx';
import { NewLink } from '../parts/button.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { isMoving, TaskProgress } from '../parts/task-progress.tsx';
import { formatNumber } from '../words/format.ts';
import { term } from '../words/terms.ts';
import { t } from '../words/translate.ts';

export const Tasks = () => (
  <Page
    title={t('Tasks')}
    hint={t('Send a scene to many users, now, later or on a schedule.')}
    actions={<NewLink href="#/tasks?new">{t('New task')}</NewLink>}
  >
    <Card>
      <PagedTable<TaskView>
        label={t('Tasks')}
        path="/v1/tasks"
        changing={isMoving}
        columns={[
          [
            t('Task'),
            ({ id, name, scene, lane }) => (
              <>
                <a href={linkTo('tasks', id)}>{name || scene}</a>
                <small>{term(lane)}</small>
              </>
            ),
            'wide',
          ],
          [t('Status'), ({ status }) => <StateBadge state={status} />],
          [t('Progress'), (task) => <TaskProgress {...task} />],
          [t('Failed'), ({ failed }) => formatNumber(failed), 'number'],
          [t('Created'), ({ createdAt }) => when(createdAt)],
        ]}
        empty={
          <Empty icon="send" title={t('No tasks yet')} hint={t('Choose a scene and an audience, or upload a list.')} />
        }
      />
    </Card>
  </Page>
);

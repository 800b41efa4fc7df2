import type { TaskAction, TaskFailure, TaskView } from '../../../lambdas/contract/tasks.ts';
import { get, path, send } from '../api.ts';
import { describeAudience } from '../audience/choice.ts';
import { useLoad } from '../loading.ts';
import { linkTo } from '../location.ts';
import { StateBadge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { act, confirm } from '../parts/dialog.tsx';
import { History } from '../parts/history.tsx';
import { Card, Facts, Figures, Page, when } from '../parts/layout.tsx';
import { userLink } from '../parts/notification-table.tsx';
import { Loaded, Note } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { isMoving, TaskProgress } from '../parts/task-progress.tsx';
import { explain, term } from '../words/terms.ts';
import { t } from '../words/translate.ts';

function Controls({ id, type, status, succeeded, failed, pending }: TaskView) {
  const run = (action: TaskAction) => send('POST', path`/v1/tasks/${id}/${action}`);
  const running = ['init', 'scheduled', 'processing'].includes(status);
  const cancel = () =>
    confirm({
      title: t('Cancel this task?'),
      text: t('Nothing more is sent, and it cannot be resumed. Recipients still waiting: {count}.', { count: pending }),
      submit: t('Cancel task'),
      danger: true,
      run: () => run('cancel'),
    });
  const recall = () =>
    confirm({
      title: t('Recall it from {count} user?|Recall it from {count} users?', { count: succeeded }),
      text: t('It leaves the inbox and nothing more is sent. Messages that have gone out cannot be taken back.'),
      submit: t('Recall'),
      danger: true,
      run: () => run('recall'),
    });
  const retry = () =>
    confirm({
      title: t('Retry for {count} user?|Retry for {count} users?', { count: failed }),
      text: t('Only those who failed are tried again.'),
      submit: t('Retry'),
      run: () => run('retry'),
      done: t('Retry started'),
    });
  return (
    <>
      {running && <Button onClick={() => act(run('pause'), t('Paused'))}>{t('Pause')}</Button>}
      {status === 'paused' && (
        <Button tone="primary" onClick={() => act(run('resume'), t('Resumed'))}>
          {t('Resume')}
        </Button>
      )}
      {(status === 'partial_success' || status === 'failed') && <Button onClick={retry}>{t('Retry failures')}</Button>}
      {(running || status === 'paused') && (
        <Button tone="danger" onClick={cancel}>
          {t('Cancel task')}
        </Button>
      )}
      {type === 'send' && succeeded > 0 && status !== 'recalling' && status !== 'recalled' && (
        <Button tone="danger" onClick={recall}>
          {t('Recall')}
        </Button>
      )}
    </>
  );
}

const Missed = ({ task, state, title }: { task: TaskView; state: 'failed' | 'skipped'; title: string }) => (
  <Card title={title}>
    <PagedTable<TaskFailure>
      label={title}
      path={path`/v1/tasks/${task.id}/failures`}
      query={{ state }}
      version={[task.status, task[state]]}
      columns={[
        [t('User'), ({ user }) => userLink(user)],
        [t('Row'), ({ row }) => row],
        [t('Reason'), ({ code, reason }) => explain(code, reason), 'wide'],
      ]}
    />
  </Card>
);

const Report = (task: TaskView) => (
  <>
    <Card title={task.type === 'schedule' ? t('Repeat') : t('Progress')} actions={<StateBadge state={task.status} />}>
      <TaskProgress {...task} />
      {task.type !== 'schedule' && (
        <Figures
          of={[
            [t('Recipients'), task.total],
            [t('Succeeded'), task.succeeded, 'delivered'],
            [t('Failed'), task.failed, 'failed'],
            [t('Skipped'), task.skipped, 'warn'],
            [t('Pending'), task.pending, 'sent'],
          ]}
        />
      )}
      {task.lastError && <Note tone="warn">{t('Last error: {cause}', { cause: explain(task.lastError) })}</Note>}
    </Card>
    {task.failed > 0 && <Missed task={task} state="failed" title={t('Failures')} />}
    {task.skipped > 0 && <Missed task={task} state="skipped" title={t('Skipped')} />}
    <div class="split">
      <Card title={t('Details')}>
        <Facts
          of={[
            task.type === 'notice'
              ? [t('Notice'), <a href={linkTo('notices', task.subject)}>{t('Open')}</a>]
              : [t('Scene'), <a href={linkTo('scenes', task.scene)}>{task.scene}</a>],
            [t('Lane'), term(task.lane)],
            [t('Audience'), task.audience && describeAudience(task.audience)],
            [t('Batches started'), task.batches > 0 && `${task.currentBatch} / ${task.batches}`],
            [t('Failed batches'), task.failedBatches || undefined],
            [t('Retries'), task.retries || undefined],
            [t('Next retry'), when(task.nextRetryAt)],
            [t('Next run'), when(task.nextRunAt)],
            [t('Time zone'), task.timezone],
            [t('Start at'), when(task.startedAt ?? task.sendAt)],
            [t('Expires'), when(task.expiresAt)],
            [t('Finished'), when(task.finishedAt)],
          ]}
        />
      </Card>
      <History entries={task.history} />
    </div>
  </>
);

export function Task({ id }: { id: string }) {
  const task = useLoad(() => get<TaskView>(path`/v1/tasks/${id}`), id, { poll: (each) => (isMoving(each) ? 1 : 10) });
  const { data } = task;
  return (
    <Page
      title={data?.name || data?.scene || t('Task')}
      back={[linkTo('tasks'), t('Tasks')]}
      actions={data && <Controls {...data} />}
    >
      <Loaded from={task}>{(each) => <Report {...each} />}</Loaded>
    </Page>
  );
}

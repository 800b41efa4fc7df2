import type { TaskAction, TaskFailure, TaskView } from '../../../lambdas/contract/tasks.ts';
import { get, path, send } from '../api.ts';
import { describeAudience } from '../audience/choice.ts';
import { useLoad } from '../loading.ts';
import { linkTo } from '../location.ts';
import { PauseNote } from '../overview/throttle.tsx';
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
import { TaskTable } from './tasks.tsx';

function Controls({ id, type, status, accepted, failed, retryable = failed, pending }: TaskView) {
  const run = (action: TaskAction) => send('POST', path`/v1/tasks/${id}/${action}`);
  // With no failed recipient, it is the reading of the audience that failed.
  const canRetry = type !== 'schedule' && ['partial_success', 'failed'].includes(status) && (retryable > 0 || !failed);
  const running = ['init', 'scheduled', 'processing'].includes(status);
  const cancel = () =>
    confirm({
      title: t('Cancel this task?'),
      text:
        type === 'schedule'
          ? t('No more runs start, and one that is under way stops. It cannot be resumed.')
          : t('Nothing more is sent, and it cannot be resumed. Recipients still waiting: {count}.', { count: pending }),
      submit: t('Cancel task'),
      danger: true,
      run: () => run('cancel'),
    });
  const recall = () =>
    confirm({
      title: t('Recall it from {count} user?|Recall it from {count} users?', { count: accepted }),
      text: t('It leaves the inbox and nothing more is sent. Messages that have gone out cannot be taken back.'),
      submit: t('Recall'),
      danger: true,
      run: () => run('recall'),
    });
  const retry = () =>
    confirm({
      title: failed
        ? t('Retry for up to {count} user?|Retry for up to {count} users?', { count: retryable })
        : t('Try this task again?'),
      text: [
        retryable < failed
          ? t('Left out, since they may have had it already: {count}.', { count: failed - retryable })
          : t('Only those who failed are tried again.'),
        t('Any that have been recalled or sent since are left out.'),
      ].join(' '),
      submit: t('Retry'),
      run: () => run('retry'),
      done: t('Retry started'),
    });
  return (
    <>
      {running && (
        <Button needs="send" onClick={() => act(run('pause'), t('Paused'))}>
          {t('Pause')}
        </Button>
      )}
      {status === 'paused' && (
        <Button tone="primary" onClick={() => act(run('resume'), t('Resumed'))}>
          {t('Resume')}
        </Button>
      )}
      {canRetry && (
        <Button needs="send" onClick={retry}>
          {t('Retry failures')}
        </Button>
      )}
      {(running || status === 'paused') && (
        <Button tone="danger" onClick={cancel}>
          {t('Cancel task')}
        </Button>
      )}
      {type === 'send' && accepted > 0 && status !== 'recalling' && status !== 'recalled' && (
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
      {task.lane === 'marketing' && !task.finishedAt && <PauseNote />}
      {task.lastError && <Note tone="warn">{t('Last error: {cause}', { cause: explain(task.lastError) })}</Note>}
    </Card>
    {task.type === 'schedule' && (
      <Card title={t('Runs')}>
        <TaskTable
          query={{ subject: task.id }}
          version={task.nextRunAt}
          empty={<p class="muted">{t('It has not run yet.')}</p>}
        />
      </Card>
    )}
    {task.failed > 0 && <Missed task={task} state="failed" title={t('Failures')} />}
    {task.skipped > 0 && <Missed task={task} state="skipped" title={t('Skipped')} />}
    <div class="split">
      <Card title={t('Details')}>
        <Facts
          of={[
            task.type === 'notice'
              ? [t('Notice'), <a href={linkTo('notices', task.subject)}>{t('Open')}</a>]
              : [t('Scene'), <a href={linkTo('scenes', task.scene)}>{task.scene}</a>],
            [
              t('Started by'),
              task.type === 'send' && task.subject && <a href={linkTo('tasks', task.subject)}>{t('The schedule')}</a>,
            ],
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

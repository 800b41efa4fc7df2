import type { TaskView } from '../../../lambdas/contract/tasks.ts';
import { STATES } from '../words/terms.ts';
import { t } from '../words/translate.ts';
import { Progress } from './progress.tsx';

export const isMoving = ({ status }: TaskView) => STATES[status][1] === 'info' && status !== 'scheduled';

export function TaskProgress(task: TaskView) {
  if (task.type === 'schedule') return <code>{task.cron}</code>;
  const counting = isMoving(task) && !task.expanded;
  return (
    <Progress
      label={t('Progress')}
      done={task.succeeded + task.failed + task.skipped}
      total={counting ? undefined : task.total}
    />
  );
}

import type { NoticeView } from '../../../lambdas/contract/notices.ts';
import type { TaskView } from '../../../lambdas/contract/tasks.ts';
import { ALL_TENANTS } from '../../../lambdas/contract/vocabulary.ts';
import { linkTo } from '../location.ts';
import { session } from '../session.ts';
import { type PlainPhrase, t } from '../words/translate.ts';
import { useActors } from './actors.ts';
import { Card, when } from './layout.tsx';

type HistoryRow = (NoticeView | TaskView)['history'][number];

const DEEDS: Record<HistoryRow['action'], PlainPhrase> = {
  create: 'Task created',
  pause: 'Paused',
  resume: 'Resumed',
  cancel: 'Cancelled',
  recall: 'Recalled',
  retry: 'Retry started',
  sent: 'Sent',
  added: 'Recipients added',
  reminded: 'Reminder sent',
  closed: 'Closed',
};

export function History({ entries }: { entries: HistoryRow[] }) {
  const describeActor = useActors();
  return (
    <Card title={t('History')}>
      <ol class="timeline">
        {entries.map((entry, index) => (
          <li key={index} class="marked info">
            <div>
              {'taskId' in entry && entry.taskId && session?.tenant !== ALL_TENANTS ? (
                <a href={linkTo('tasks', entry.taskId)}>{t(DEEDS[entry.action])}</a>
              ) : (
                t(DEEDS[entry.action])
              )}
              <small>{describeActor(entry.by)}</small>
            </div>
            {when(entry.at)}
          </li>
        ))}
      </ol>
    </Card>
  );
}

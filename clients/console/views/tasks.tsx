import type { ComponentChildren } from 'preact';
import type { TaskView } from '../../../lambdas/contract/tasks.ts';
import type { QueryParams } from '../api.ts';
import { here, linkTo } from '../location.ts';
import { StateBadge } from '../parts/badge.tsx';
import { NewLink } from '../parts/button.tsx';
import { SelectField, TextField } from '../parts/fields.tsx';
import { useFilter } from '../parts/filter.ts';
import { Form } from '../parts/form.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { isMoving, TaskProgress } from '../parts/task-progress.tsx';
import { formatNumber } from '../words/format.ts';
import { STATES, term } from '../words/terms.ts';
import { type PlainPhrase, t } from '../words/translate.ts';

const TYPES: Record<TaskView['type'], PlainPhrase> = { send: 'Single send', schedule: 'Repeating', notice: 'Notice' };
/** Those that a task stays in for more than a moment. */
const STATUSES: TaskView['status'][] = [
  'init',
  'scheduled',
  'processing',
  'paused',
  'success',
  'partial_success',
  'failed',
  'cancelled',
  'recalled',
];

export const TaskTable = (source: { query: QueryParams; version?: unknown; empty: ComponentChildren }) => (
  <PagedTable<TaskView>
    {...source}
    label={t('Tasks')}
    path="/v1/tasks"
    changing={isMoving}
    columns={[
      [
        t('Task'),
        ({ id, name, scene, lane, type }) => (
          <>
            <a href={linkTo('tasks', id)}>{name || scene}</a>
            <small>
              {term(lane)} · {t(TYPES[type])}
            </small>
          </>
        ),
        'wide',
      ],
      [t('Status'), ({ status }) => <StateBadge state={status} />],
      [t('Progress'), (task) => <TaskProgress {...task} />],
      [t('Failed'), ({ failed }) => formatNumber(failed), 'number'],
      [t('Created'), ({ createdAt }) => when(createdAt)],
    ]}
  />
);

function Filter({ search = '', type = '', status = '' }: Record<string, string | undefined>) {
  const [typed, bind, apply] = useFilter({ search, type, status });
  const any = ['', t('All')] as const;
  return (
    <Form
      inline
      submit={t('Filter')}
      onSubmit={() => apply('tasks', undefined, { ...typed, search: typed.search.trim() })}
    >
      <TextField label={t('Name, scene or id')} type="search" {...bind('search')} />
      <SelectField
        label={t('Kind')}
        options={[any, ...Object.entries(TYPES).map(([each, name]) => [each, t(name)] as const)]}
        {...bind('type')}
      />
      <SelectField
        label={t('Status')}
        options={[any, ...STATUSES.map((each) => [each, t(STATES[each][0])] as const)]}
        {...bind('status')}
      />
    </Form>
  );
}

export function Tasks() {
  const { search, type, status } = here().query;
  const query = { search, type, status };
  return (
    <Page
      title={t('Tasks')}
      hint={t('Send a scene to many users, now, later or on a schedule.')}
      actions={<NewLink href="#/tasks?new">{t('New task')}</NewLink>}
    >
      <Card>
        <Filter {...query} />
        <TaskTable
          query={query}
          empty={
            search || type || status ? (
              <Empty icon="search" title={t('No tasks match')} />
            ) : (
              <Empty
                icon="send"
                title={t('No tasks yet')}
                hint={t('Choose a scene and an audience, or upload a list.')}
              />
            )
          }
        />
      </Card>
    </Page>
  );
}

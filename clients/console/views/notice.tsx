import { useState } from 'preact/hooks';
import type * as z from 'zod';
import type { ArchiveCheck, NoticeExport, NoticeView, Recipient } from '../../../lambdas/contract/notices.ts';
import type { TaskView } from '../../../lambdas/contract/tasks.ts';
import { ALL_TENANTS } from '../../../lambdas/contract/vocabulary.ts';
import { get, getAll, path, send } from '../api.ts';
import { type AudienceChoice, audienceOf, EVERYONE } from '../audience/choice.ts';
import { confirmSend } from '../audience/confirm.tsx';
import { AudienceFields } from '../audience/fields.tsx';
import { useLoad } from '../loading.ts';
import { go, here, linkTo } from '../location.ts';
import { Badge, StateBadge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { confirm, FormDialog, inform, openDialog } from '../parts/dialog.tsx';
import { Segments } from '../parts/fields.tsx';
import { History } from '../parts/history.tsx';
import { Icon } from '../parts/icon.tsx';
import { Card, Facts, Figures, Page, when } from '../parts/layout.tsx';
import { userLink } from '../parts/notification-table.tsx';
import { Progress } from '../parts/progress.tsx';
import { Empty, Loaded, Note } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { isMoving } from '../parts/task-progress.tsx';
import { toast } from '../parts/toasts.tsx';
import { session } from '../session.ts';
import { t } from '../words/translate.ts';

type NoticeDownload = z.output<typeof NoticeExport>;

function Download({ url, id }: { url: string; id: string }) {
  const file = useLoad(() => get<NoticeDownload>(`${url}/exports/${id}`), id, {
    poll: ({ status }) => status === 'preparing' && 2,
  });
  return (
    <Loaded from={file}>
      {({ url: href, rows: count }) =>
        href ? (
          <a class="button" href={href} download>
            <Icon name="download" />
            {t('Download {count} row|Download {count} rows', { count })}
          </a>
        ) : (
          <Note>{t('Writing the file: {count} rows so far.', { count })}</Note>
        )
      }
    </Loaded>
  );
}

function MoreRecipients({ url }: { url: string }) {
  const [choice, setChoice] = useState<AudienceChoice>({
    ...EVERYONE,
    kind: session?.tenant === ALL_TENANTS ? 'where' : 'users',
  });
  function review() {
    const audience = audienceOf(choice);
    return confirmSend(audience, {
      title: t('Add these recipients?'),
      text: t('Those who have it already do not get it again.'),
      submit: t('Send'),
      run: () => send('POST', `${url}/recipients`, { audience }),
      done: t('Sending has started'),
    });
  }
  return (
    <FormDialog title={t('Add recipients')} submit={t('Review and send')} run={review}>
      <AudienceFields value={choice} onChange={setChoice} />
    </FormDialog>
  );
}

function Actions({ notice: { status, totals }, url }: { notice: NoticeView; url: string }) {
  const count = totals.unacknowledged;
  const remind = () =>
    confirm({
      title: t('Remind {count} user?|Remind {count} users?', { count }),
      text: t('Everyone who has not acknowledged it is told again, on the same channels.'),
      submit: t('Remind'),
      run: () => send('POST', `${url}/remind`),
      done: t('Sending has started'),
    });
  const close = () =>
    confirm({
      title: t('Close this notice?'),
      text: t('It is archived for good. Not yet acknowledged, and no longer able to: {count}.', { count }),
      submit: t('Close notice'),
      danger: true,
      run: () => send('POST', `${url}/close`),
    });
  async function startExport() {
    const { id } = await send<NoticeDownload>('POST', `${url}/exports`);
    inform(t('Export CSV'), <Download url={url} id={id} />);
  }
  async function verify() {
    const { intact, altered } = await get<z.output<typeof ArchiveCheck>>(`${url}/archive`);
    if (intact) toast(t('The archive is intact.'));
    else toast(t('The archive has been altered: {names}', { names: altered.join(', ') }), 'bad');
  }
  return (
    <>
      <Button icon="download" onClick={startExport}>
        {t('Export CSV')}
      </Button>
      {status === 'closed' && <Button onClick={verify}>{t('Check the archive')}</Button>}
      {status === 'open' && (
        <>
          <Button needs="send" onClick={() => openDialog(<MoreRecipients url={url} />)}>
            {t('Add recipients')}
          </Button>
          <Button needs="send" disabled={!count} onClick={remind}>
            {t('Remind')}
          </Button>
          <Button needs="admin" tone="danger" onClick={close}>
            {t('Close notice')}
          </Button>
        </>
      )}
    </>
  );
}

function Recipients({ notice: { id, totals }, url }: { notice: NoticeView; url: string }) {
  const filters = [
    ['unacknowledged', t('Unacknowledged')],
    ['acknowledged', t('Acknowledged')],
    ['late', t('Late')],
    ['all', t('All')],
  ] as const;
  const [state] = filters.find(([each]) => each === here().query.state) ?? filters[0];
  return (
    <Card
      title={t('Recipients')}
      actions={
        <Segments
          label={t('Status')}
          value={state}
          options={[...filters]}
          onChange={(next) => go('notices', id, { state: next })}
        />
      }
    >
      <PagedTable<Recipient>
        label={t('Recipients')}
        path={`${url}/recipients`}
        query={{ state: state === 'all' ? undefined : state }}
        version={totals}
        columns={[
          [t('User'), ({ user, tenant }) => (tenant === session?.tenant ? userLink(user) : `${tenant} / ${user}`)],
          [
            t('Status'),
            (each) => (
              <>
                <StateBadge state={each.state} /> {each.late && <Badge tone="warn">{t('Late')}</Badge>}
              </>
            ),
          ],
          [t('Delivered'), ({ deliveredAt }) => when(deliveredAt)],
          [t('Read'), ({ readAt }) => when(readAt)],
          [t('Acknowledged'), ({ acknowledgedAt }) => when(acknowledgedAt)],
        ]}
        empty={<Empty icon="user" title={t('Nobody is in this list')} />}
      />
    </Card>
  );
}

/** Whom its tasks could not reach, such as a mistyped id, is in none of its totals. */
function Unreached({ notice: { id, history } }: { notice: NoticeView }) {
  const tasks = useLoad(() => getAll<TaskView>('/v1/tasks', { subject: id }), history.length, {
    poll: (all) => (all.some(isMoving) ? 3 : 30),
  });
  return tasks.data
    ?.filter(({ failed }) => failed)
    .map((task) => (
      <Note key={task.id} tone="warn">
        <a href={linkTo('tasks', task.id)}>
          {t('A send failed for {count} user. See why.|A send failed for {count} users. See why.', {
            count: task.failed,
          })}
        </a>
      </Note>
    ));
}

function Report({ notice, url }: { notice: NoticeView; url: string }) {
  const { totals } = notice;
  return (
    <>
      <Card title={t('Progress')} actions={<StateBadge state={notice.status} />}>
        <Progress label={t('Acknowledged')} done={totals.acknowledged} total={totals.total} />
        <Figures
          of={[
            [t('Recipients'), totals.total],
            [t('Acknowledged'), totals.acknowledged, 'delivered'],
            [t('Unacknowledged'), totals.unacknowledged, 'sent'],
            [t('Expired'), totals.expired, 'failed'],
            [t('Late'), totals.late],
          ]}
        />
        {session?.tenant !== ALL_TENANTS && <Unreached notice={notice} />}
      </Card>
      <Recipients notice={notice} url={url} />
      <div class="split">
        <Card title={t('Details')}>
          <Facts
            of={[
              [t('Body'), notice.body],
              [t('Link'), notice.link],
              [t('Deadline'), when(notice.deadline)],
              [t('Remind at'), when(notice.remindAt[0])],
              ['SHA-256', notice.digest && <code>{notice.digest}</code>],
            ]}
          />
        </Card>
        <History entries={notice.history} />
      </div>
    </>
  );
}

export function Notice({ id }: { id: string }) {
  const url = path`/v1/notices/${id}`;
  const loading = useLoad(() => get<NoticeView>(url), id, { poll: ({ status }) => status !== 'closed' && 3 });
  const { data } = loading;
  return (
    <Page
      title={data?.title ?? t('Notices')}
      back={[linkTo('notices'), t('Notices')]}
      actions={data && <Actions notice={data} url={url} />}
    >
      <Loaded from={loading}>{(notice) => <Report notice={notice} url={url} />}</Loaded>
    </Page>
  );
}

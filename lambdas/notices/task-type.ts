// What makes the rows of a task into those of a notice.

import { shownIn } from '../announcements/wording.ts';
import { localeFor } from '../directory/locales.ts';
import { factsOf } from '../inbox/audit.ts';
import { entryKey, type LedgerEntry, mendLedger, post } from '../inbox/ledger.ts';
import { shareContent } from '../notifications/content.ts';
import { cache } from '../platform/cache.ts';
import type { Table } from '../platform/table.ts';
import type { TaskContext, TaskType } from '../tasks/types.ts';
import { loadNotice, type Notice } from './notice.ts';
import { templateData } from './scene.ts';

const refs = cache<string>({ max: 500 });

const bookFor = ({ brief }: TaskContext) => ({ owner: String(brief.details?.owner), id: brief.key });

/** It has no TTL, since a row can await acknowledgement for any length of time. */
const contentRef = (main: Table, tenant: string, notice: Notice, locale: string | undefined) =>
  refs(`${tenant}#${notice.sk}#${notice.createdAt}#${locale}`, () => {
    const [view, data] = [shownIn(notice, locale), templateData(notice, locale)].map((each) => JSON.stringify(each));
    return shareContent(main, tenant, notice.sk, { view, data });
  });

export const noticeTask: TaskType = {
  refuses: ['recall'],
  rowName: ({ brief }) => brief.key,

  /** A recipient is in the ledger before their row exists, so closing the notice finds every row. */
  async beforeRows(context, recipients) {
    const { services, task, settings } = context;
    const [{ main, retention }, book] = [services, bookFor(context)];
    const [notice, entries] = await Promise.all([
      loadNotice(main, book.owner, book.id),
      Promise.all(recipients.map(({ user }) => main.get<LedgerEntry>(entryKey(book, user.sk)))),
    ]);
    if (notice.status !== 'open') return recipients.map(() => 'notice_closed');

    const expansion = { taskId: task.id, expandedAt: task.startedAt ?? task.createdAt };
    const fresh = recipients.filter((_, index) => !entries[index]?.deliveredAt);
    await post(
      main,
      book,
      fresh.map(({ user }) => ({ handle: user.sk, tenant: task.tenant, user: user.id, ...expansion })),
    );
    for (const { user, row } of fresh) {
      const locale = localeFor(Object.keys(notice.locales ?? {}), settings.tenant, user);
      Object.assign(row, {
        ref: await contentRef(main, task.tenant, notice, locale),
        view: undefined,
        data: undefined,
      });
      row.inbox = { state: 'flagged' };
      row.audit = { owner: book.owner, needAck: true, deadline: notice.deadline, keepFor: retention };
      row.ttl = undefined;
      row.bizId = notice.sk;
    }
    // The ledger outlives their row, which may have lapsed since they acknowledged.
    return entries.map((entry) => (entry?.deliveredAt ? 'duplicate' : undefined));
  },

  afterFault: (context) => mendLedger(context.services.main, bookFor(context)),
  afterRows: (context, rows) => post(context.services.main, bookFor(context), rows.map(factsOf)),
};

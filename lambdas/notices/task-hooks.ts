// What makes the notifications of a task into those of a notice.

import { shownIn } from '../announcements/wording.ts';
import { localeFor } from '../directory/locales.ts';
import { factsOf } from '../inbox/audit.ts';
import { entryKey, type LedgerEntry, mendLedger, post } from '../inbox/ledger.ts';
import type { Prepared } from '../intake/prepare.ts';
import { shareContent } from '../notifications/content.ts';
import { mustTransition } from '../notifications/lifecycle.ts';
import { cache } from '../platform/cache.ts';
import type { Table } from '../platform/table.ts';
import type { TaskContext, TaskHooks } from '../tasks/hooks.ts';
import { loadNotice, type Notice } from './notice.ts';
import { templateData } from './scene.ts';

const refs = cache<string>({ max: 500 });

const ledgerFor = ({ spec }: TaskContext) => ({ owner: String(spec.details?.owner), id: spec.key });

/** It has no TTL, since a notification can await acknowledgement for any length of time. */
const contentRef = (main: Table, tenant: string, notice: Notice, locale: string | undefined) =>
  refs(`${tenant}#${notice.sk}#${notice.createdAt}#${locale}`, () => {
    const [view, data] = [shownIn(notice, locale), templateData(notice, locale)].map((each) => JSON.stringify(each));
    return shareContent(main, tenant, notice.sk, { view, data });
  });

export const noticeHooks: TaskHooks = {
  sortKey: ({ spec }) => spec.key,

  /** A recipient is in the ledger before their notification exists, so closing the notice finds every notification. */
  async beforeAccept(context, recipients) {
    const { services, task, settings } = context;
    const [{ main, retention }, ledger] = [services, ledgerFor(context)];
    const [notice, entries] = await Promise.all([
      loadNotice(main, ledger.owner, ledger.id),
      Promise.all(recipients.map(({ user }) => main.get<LedgerEntry>(entryKey(ledger, user.sk)))),
    ]);
    if (notice.status !== 'open') return recipients.map(() => ({ skip: 'notice_closed' }));

    const expansion = { taskId: task.id, expandedAt: task.startedAt ?? task.createdAt };
    const fresh = recipients.filter((_, index) => !entries[index]?.deliveredAt);
    await post(
      main,
      ledger,
      fresh.map(({ user }) => ({ handle: user.sk, tenant: task.tenant, user: user.id, ...expansion })),
    );
    const event = { type: 'require_ack', owner: ledger.owner, deadline: notice.deadline, keepFor: retention } as const;
    const asNotice = async ({ user, notification }: Prepared, index: number) => {
      // The ledger outlives their notification, which may have lapsed since they acknowledged.
      if (entries[index]?.deliveredAt) return { skip: 'duplicate' };
      const locale = localeFor(Object.keys(notice.locales ?? {}), settings.tenant, user);
      const content = { ref: await contentRef(main, task.tenant, notice, locale), view: undefined, data: undefined };
      return mustTransition({ ...notification, ...content, bizId: notice.sk }, { type: 'inbox', event });
    };
    return Promise.all(recipients.map(asNotice));
  },

  afterFault: (context) => mendLedger(context.services.main, ledgerFor(context)),
  afterAccept: (context, notifications) => post(context.services.main, ledgerFor(context), notifications.map(factsOf)),
};

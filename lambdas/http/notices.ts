import * as z from 'zod';
import { viewerOf } from '../announcements/in-inbox.ts';
import { pageOf, paging, userId } from '../contract/fields.ts';
import { InboxItem } from '../contract/inbox.ts';
import {
  ArchiveCheck,
  MoreRecipients,
  NewNotice,
  NoticeExport,
  NoticeView,
  Recipient,
  RecipientQuery,
  Reminder,
} from '../contract/notices.ts';
import { highlightsOf } from '../inbox/highlights.ts';
import { checkArchive } from '../notices/archive.ts';
import { CSV_TYPE } from '../notices/audit-file.ts';
import { closeNotice } from '../notices/closing.ts';
import { describeExport, exportAtOnce, startExport } from '../notices/exports.ts';
import { describeNotice, listNotices, loadNotice } from '../notices/notice.ts';
import { listRecipients } from '../notices/recipients.ts';
import { remind } from '../notices/reminders.ts';
import { addRecipients, newNoticeId, sendNotice } from '../notices/sending.ts';
import type { Table } from '../platform/table.ts';
import { sortable } from '../platform/time.ts';
import { pageIn } from './pages.ts';
import { byId, routesUsing, type Server } from './route.ts';
import { loadUser } from './users.ts';

const route = routesUsing<'main' | 'inbox' | 'queues' | 'files' | 'retention'>();
const onOne = { shared: true, params: byId } as const;
const Started = z.object({ id: z.string(), taskId: z.string() });

const named = ({ main }: { main: Table }, { caller, params }: { caller: Server; params: { id: string } }) =>
  loadNotice(main, caller.tenant.id, params.id);
const callOf = ({ caller, idempotencyKey }: { caller: Server; idempotencyKey?: string }) => ({
  by: caller.actor,
  idempotencyKey,
});

export const noticeRoutes = [
  route({
    method: 'POST',
    path: '/v1/notices',
    summary: 'Send a notice that each recipient must acknowledge',
    access: 'send',
    audited: true,
    shared: true,
    body: NewNotice,
    status: 202,
    response: Started,
    async handle(services, call) {
      const id = newNoticeId(call.caller.tenant, call.idempotencyKey);
      await call.audit?.({ target: id });
      const { taskId } = await sendNotice(services, call.caller.tenant, id, call.body, callOf(call));
      return { id, taskId };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/notices',
    summary: 'List notices, newest first',
    access: 'read',
    shared: true,
    query: z.strictObject(paging),
    response: pageOf(NoticeView),
    handle: ({ main }, { caller, query }) => listNotices(main, caller.tenant.id, query),
  }),
  route({
    method: 'GET',
    path: '/v1/notices/pending',
    summary: 'List the notices and announcements that one user has yet to acknowledge',
    access: 'read',
    query: z.strictObject({ ...paging, user: userId }),
    response: pageOf(InboxItem),
    async handle(services, { caller, query }) {
      const user = await loadUser(services.main, caller.tenant.id, query.user);
      const { pending } = await highlightsOf(services, viewerOf(services, { ...caller, user }));
      // Newest first.
      const positionOf = ({ createdAt, id }: InboxItem) => sortable(2 ** 45 - Date.parse(createdAt)) + id;
      return pageIn(pending, `pending#${user.sk}`, positionOf, query);
    },
  }),
  route({
    ...onOne,
    method: 'GET',
    path: '/v1/notices/{id}',
    summary: 'Read a notice, with its totals and history',
    access: 'read',
    response: NoticeView,
    handle: async (services, call) => describeNotice(services.main, await named(services, call)),
  }),
  route({
    ...onOne,
    method: 'GET',
    path: '/v1/notices/{id}/recipients',
    summary: "List a notice's recipients, with their states and times",
    access: 'read',
    query: RecipientQuery,
    response: pageOf(Recipient),
    handle: async (services, call) => listRecipients(services.main, await named(services, call), call.query),
  }),
  route({
    ...onOne,
    method: 'POST',
    path: '/v1/notices/{id}/recipients',
    summary: 'Add recipients to a notice',
    access: 'send',
    audited: true,
    body: MoreRecipients,
    status: 202,
    response: Started,
    async handle(services, call) {
      const notice = await named(services, call);
      return { id: notice.sk, taskId: await addRecipients(services, notice, call.body.audience, callOf(call)) };
    },
  }),
  route({
    ...onOne,
    method: 'POST',
    path: '/v1/notices/{id}/remind',
    summary: 'Remind those who have not acknowledged',
    access: 'send',
    audited: true,
    body: Reminder,
    status: 202,
    response: NoticeView,
    handle: async (services, call) =>
      describeNotice(
        services.main,
        await remind(services, await named(services, call), call.body.channels, callOf(call)),
      ),
  }),
  route({
    ...onOne,
    method: 'POST',
    path: '/v1/notices/{id}/close',
    summary: 'Close a notice for good, and archive it',
    access: 'admin',
    status: 202,
    response: NoticeView,
    handle: async (services, call) =>
      describeNotice(services.main, await closeNotice(services, await named(services, call), call.caller.actor)),
  }),
  route({
    ...onOne,
    method: 'GET',
    path: '/v1/notices/{id}/export',
    summary: "Download a small notice's audit as CSV",
    access: 'read',
    produces: ['text/csv'],
    async handle(services, call) {
      const notice = await named(services, call);
      const disposition = `attachment; filename="${notice.sk}.csv"`;
      return new Response(new Uint8Array(await exportAtOnce(services.main, notice)), {
        headers: { 'content-type': CSV_TYPE, 'content-disposition': disposition, 'cache-control': 'no-store' },
      });
    },
  }),
  route({
    ...onOne,
    method: 'POST',
    path: '/v1/notices/{id}/exports',
    summary: "Prepare a notice's audit as a CSV file, whatever its size",
    access: 'read',
    status: 202,
    response: NoticeExport,
    handle: async (services, call) => startExport(services, await named(services, call), callOf(call)),
  }),
  route({
    ...onOne,
    method: 'GET',
    path: '/v1/notices/{id}/exports/{export}',
    summary: 'Read how far an export has come, and its link once it is ready',
    access: 'read',
    params: byId.extend({ export: byId.shape.id }),
    response: NoticeExport,
    handle: async (services, call) => describeExport(services, await named(services, call), call.params.export),
  }),
  route({
    ...onOne,
    method: 'GET',
    path: '/v1/notices/{id}/archive',
    summary: "Check a closed notice's archive against its digest, and link to its files",
    access: 'read',
    response: ArchiveCheck,
    handle: async (services, call) => checkArchive(services.files, await named(services, call)),
  }),
];

import * as z from 'zod';
import {
  createAnnouncement,
  editAnnouncement,
  loadAnnouncement,
  newAnnouncementId,
  publishAnnouncement,
  withdrawAnnouncement,
} from '../announcements/publishing.ts';
import { describeAnnouncement, listAnnouncements } from '../announcements/view.ts';
import { AnnouncementChange, AnnouncementView, NewAnnouncement } from '../contract/announcements.ts';
import { instant, pageOf, paging } from '../contract/fields.ts';
import { byId, routesUsing } from './route.ts';

const route = routesUsing<'main' | 'queues' | 'retention'>();
const onOne = { shared: true, params: byId, response: AnnouncementView } as const;

export const announcementRoutes = [
  route({
    method: 'POST',
    path: '/v1/announcements',
    summary: 'Publish or schedule an announcement, or save a draft',
    access: 'send',
    audited: true,
    shared: true,
    body: NewAnnouncement,
    status: 201,
    response: AnnouncementView,
    async handle(services, { caller: { tenant }, body, idempotencyKey, audit }) {
      const id = newAnnouncementId(tenant, idempotencyKey);
      await audit?.({ target: id });
      return describeAnnouncement(services.main, await createAnnouncement(services, tenant, id, body));
    },
  }),
  route({
    method: 'GET',
    path: '/v1/announcements',
    summary: 'List announcements, newest first',
    access: 'read',
    shared: true,
    query: z.strictObject(paging),
    response: pageOf(AnnouncementView),
    handle: ({ main }, { caller, query }) => listAnnouncements(main, caller.tenant.id, query),
  }),
  route({
    ...onOne,
    method: 'GET',
    path: '/v1/announcements/{id}',
    summary: 'Read an announcement and its read counts',
    access: 'read',
    handle: async ({ main }, { caller, params }) =>
      describeAnnouncement(main, await loadAnnouncement(main, caller.tenant.id, params.id)),
  }),
  route({
    ...onOne,
    method: 'PATCH',
    path: '/v1/announcements/{id}',
    summary: 'Edit an announcement',
    access: 'send',
    audited: true,
    body: AnnouncementChange,
    handle: async (services, { caller, params, body }) =>
      describeAnnouncement(services.main, await editAnnouncement(services, caller.tenant, params.id, body)),
  }),
  route({
    ...onOne,
    method: 'POST',
    path: '/v1/announcements/{id}/publish',
    summary: 'Publish a draft, now or at a time',
    access: 'send',
    audited: true,
    body: z.strictObject({ publishAt: instant.optional() }),
    async handle(services, { caller, params, body }) {
      const published = await publishAnnouncement(services, caller.tenant, params.id, body.publishAt);
      return describeAnnouncement(services.main, published);
    },
  }),
  route({
    ...onOne,
    method: 'POST',
    path: '/v1/announcements/{id}/withdraw',
    summary: 'Take an announcement out of every inbox, for good',
    access: 'send',
    audited: true,
    handle: async (services, { caller, params }) =>
      describeAnnouncement(services.main, await withdrawAnnouncement(services, caller.tenant, params.id)),
  }),
];

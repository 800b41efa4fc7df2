import * as z from 'zod';
import { pageOf, paging } from '../contract/fields.ts';
import { ListOptions, ListUpload, ListView, MAX_POSTED_LIST_BYTES, Rejection } from '../contract/lists.ts';
import { findList } from '../directory/lists.ts';
import { creationId } from '../platform/ids.ts';
import { notFound, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { iso, SECOND } from '../platform/time.ts';
import { describeList, listRejections } from '../tasks/lists/view.ts';
import { byId, routesUsing } from './route.ts';

const route = routesUsing<'main' | 'queues' | 'files'>();

/** The CSV parser and the phone tables stay out of the cold start. */
const importer = () => import('../tasks/lists/import.ts');

async function loadList(main: Table, tenant: string, id: string) {
  const list = await findList(main, tenant, id);
  if (!list) throw notFound('list');
  return list;
}

export const listRoutes = [
  route({
    method: 'POST',
    path: '/v1/lists',
    summary: 'Make a list from a CSV body. A bad row is reported, and stops no other.',
    access: 'send',
    audited: true,
    query: ListOptions,
    accepts: ['text/csv', 'application/octet-stream'],
    status: 201,
    response: ListView,
    async handle(services, { caller: { tenant }, query, request, idempotencyKey, audit }) {
      const type = request.headers.get('content-type') ?? '';
      if (/^(multipart\/|application\/json)/i.test(type)) {
        throw new Problem('invalid', 'not_csv', 'Content-Type: must be text/csv, and the body the file itself');
      }
      const body = Buffer.from(await request.arrayBuffer());
      if (body.length > MAX_POSTED_LIST_BYTES) {
        const detail = `body: must be at most ${MAX_POSTED_LIST_BYTES} bytes; POST /v1/lists/uploads takes a larger file`;
        throw new Problem('too_large', 'too_large', detail);
      }
      const charset = query.charset ?? /;\s*charset="?([^";\s]+)/i.exec(type)?.[1];
      const file = { ...query, charset, body, asText: /^text\//i.test(type) };
      const { importPosted } = await importer();
      const id = creationId(tenant.id, 'list', idempotencyKey);
      await audit?.({ target: id });
      const list = await importPosted(services, tenant, id, file);
      return describeList(services.files, list);
    },
  }),
  route({
    method: 'POST',
    path: '/v1/lists/uploads',
    summary: 'Begin a list whose file goes straight to S3',
    access: 'send',
    audited: true,
    body: ListOptions,
    status: 201,
    response: ListUpload,
    async handle(services, { caller: { tenant }, body, idempotencyKey, audit }) {
      const id = creationId(tenant.id, 'upload', idempotencyKey);
      await audit?.({ target: id });
      const { beginUpload, UPLOAD_SECONDS } = await importer();
      const uploadUrl = await beginUpload(services, tenant, id, body);
      return { id, uploadUrl, expiresAt: iso(Date.now() + UPLOAD_SECONDS * SECOND) };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/lists/{id}/complete',
    summary: 'Say that the file is uploaded, and have it read',
    access: 'send',
    audited: true,
    params: byId,
    status: 202,
    response: ListView,
    handle: async (services, { caller, params }) =>
      describeList(services.files, await (await importer()).completeUpload(services, caller.tenant.id, params.id)),
  }),
  route({
    method: 'GET',
    path: '/v1/lists/{id}',
    summary: "Read a list's status and counts",
    access: 'read',
    params: byId,
    response: ListView,
    handle: async ({ main, files }, { caller, params }) =>
      describeList(files, await loadList(main, caller.tenant.id, params.id)),
  }),
  route({
    method: 'GET',
    path: '/v1/lists/{id}/rejections',
    summary: 'List the rows that were rejected',
    access: 'read',
    params: byId,
    query: z.strictObject(paging),
    response: pageOf(Rejection),
    handle: async ({ main, files }, { caller, params, query }) =>
      listRejections(files, await loadList(main, caller.tenant.id, params.id), query),
  }),
];

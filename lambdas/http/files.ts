import { FileUpload, NewFile } from '../contract/attachments.ts';
import { beginFile } from '../intake/files.ts';
import { creationId } from '../platform/ids.ts';
import { routesUsing } from './route.ts';

const route = routesUsing<'main' | 'files'>();

export const fileRoutes = [
  route({
    method: 'POST',
    path: '/v1/files',
    summary: 'Get a link to upload a file to, for attaching it to emails',
    access: 'send',
    body: NewFile,
    status: 201,
    response: FileUpload,
    handle: (services, { caller: { tenant }, body, idempotencyKey }) =>
      beginFile(services, tenant.id, creationId(tenant.id, 'file', idempotencyKey), body),
  }),
];

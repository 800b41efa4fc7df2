import { setTimeout as sleep } from 'node:timers/promises';
import type * as audiences from '../../lambdas/contract/audiences.ts';
import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import type * as lists from '../../lambdas/contract/lists.ts';
import type * as notices from '../../lambdas/contract/notices.ts';
import type * as tasks from '../../lambdas/contract/tasks.ts';
import { endpoints, type IdArgs, type PagingQuery } from './endpoints.ts';
import { BelfryError } from './error.ts';
import type { CallOptions, ClientOptions, Requester } from './http.ts';
import type { TypedTask } from './scene-types.ts';
import { bytesOf, putFile } from './uploads.ts';
import type { Json, JsonInput } from './wire.ts';

export type AudienceJson = Json<typeof audiences.Audience>;
export type TaskJson = tasks.TaskView;
export type NoticeJson = Json<typeof notices.NoticeView>;
export type ListJson = lists.ListView;
/** Named for the same reason as `SendCall`. */
export type TaskCall = (
  task: TypedTask<JsonInput<typeof tasks.TaskRequest>>,
  options?: CallOptions,
) => Promise<{ id: string }>;

type Started = { id: string; taskId: string };
type NoticeExportJson = Json<typeof notices.NoticeExport>;
type SubscriptionArgs = [topic: string, who: Json<typeof audiences.Subscribers>];
type Subscribed = Json<typeof audiences.SubscriptionResult>;

/** Up to this size a list is read within the call that posts it. */
const POSTED_BYTES = 1024 * 1024;

/** The calls that reach many users: tasks, lists, topics and notices. */
export function bulkCalls(request: Requester, options: ClientOptions) {
  const { taking, bare, listing } = endpoints(request);
  const getList = bare<IdArgs, ListJson>('GET /v1/lists/{id}');
  const control = (action: tasks.TaskAction) => bare<IdArgs, TaskJson>(`POST /v1/tasks/{id}/${action}`);

  /** Resolves once the file has been read. A large one goes straight to S3. */
  async function upload(csv: string | Uint8Array, about: Json<typeof lists.ListOptions> = {}, call: CallOptions = {}) {
    const body = bytesOf(csv);
    // As text/csv, API Gateway would decode it as UTF-8 whatever its encoding.
    const contentType = 'application/octet-stream';
    if (body.length <= POSTED_BYTES)
      return request<ListJson>('POST', '/v1/lists', { ...call, query: about, body, contentType });

    const { id, uploadUrl } = await request<Json<typeof lists.ListUpload>>('POST', '/v1/lists/uploads', {
      ...call,
      body: about,
    });
    await putFile(options, uploadUrl, body, call.signal);
    let list = await request<ListJson>('POST', `/v1/lists/${id}/complete`, call);
    while (list.status === 'processing') {
      await sleep(500);
      list = await getList(id, call);
    }
    if (list.status === 'failed') throw new BelfryError(list.error ?? '', { code: 'list_failed' });
    return list;
  }

  return {
    tasks: {
      create: taking('POST /v1/tasks') as TaskCall,
      get: bare<IdArgs, TaskJson>('GET /v1/tasks/{id}'),
      list: listing<[query?: Json<typeof tasks.TaskQuery>], TaskJson>('GET /v1/tasks'),
      failures: listing<[...IdArgs, query?: PagingQuery & { state?: 'failed' | 'skipped' }], tasks.TaskFailure>(
        'GET /v1/tasks/{id}/failures',
      ),
      pause: control('pause'),
      resume: control('resume'),
      cancel: control('cancel'),
      recall: control('recall'),
      retry: control('retry'),
    },
    previewAudience: taking<[{ audience: AudienceJson }], Json<typeof audiences.AudiencePreview>>(
      'POST /v1/audiences/preview',
    ),
    lists: {
      upload,
      get: getList,
      rejections: listing<[...IdArgs, query?: PagingQuery], lists.Rejection>('GET /v1/lists/{id}/rejections'),
    },
    topics: {
      subscribe: taking<SubscriptionArgs, Subscribed>('POST /v1/topics/{topic}/subscribe'),
      unsubscribe: taking<SubscriptionArgs, Subscribed>('POST /v1/topics/{topic}/unsubscribe'),
      subscribers: listing<[topic: string, query?: PagingQuery], { user: string }>(
        'GET /v1/topics/{topic}/subscribers',
      ),
    },
    notices: {
      create: taking<[JsonInput<typeof notices.NewNotice>], Started>('POST /v1/notices'),
      get: bare<IdArgs, NoticeJson>('GET /v1/notices/{id}'),
      list: listing<[query?: PagingQuery], NoticeJson>('GET /v1/notices'),
      pending: listing<[query: { user: string | number }], InboxItem>('GET /v1/notices/pending', false),
      recipients: listing<[...IdArgs, query?: Partial<notices.RecipientQuery>], notices.Recipient>(
        'GET /v1/notices/{id}/recipients',
      ),
      addRecipients: taking<[...IdArgs, who: { audience: AudienceJson }], Started>('POST /v1/notices/{id}/recipients'),
      remind: taking<[...IdArgs, how?: Json<typeof notices.Reminder>], NoticeJson>('POST /v1/notices/{id}/remind'),
      close: bare<IdArgs, NoticeJson>('POST /v1/notices/{id}/close'),
      startExport: bare<IdArgs, NoticeExportJson>('POST /v1/notices/{id}/exports'),
      getExport: bare<[...IdArgs, exportId: string], NoticeExportJson>('GET /v1/notices/{id}/exports/{export}'),
      checkArchive: bare<IdArgs, Json<typeof notices.ArchiveCheck>>('GET /v1/notices/{id}/archive'),
    },
  };
}

import type * as announcements from '../../lambdas/contract/announcements.ts';
import type * as channels from '../../lambdas/contract/channels.ts';
import type * as messages from '../../lambdas/contract/messages.ts';
import type * as notifications from '../../lambdas/contract/notifications.ts';
import type * as operations from '../../lambdas/contract/operations.ts';
import type * as parts from '../../lambdas/contract/parts.ts';
import type * as preferences from '../../lambdas/contract/preferences.ts';
import type * as privacy from '../../lambdas/contract/privacy.ts';
import type * as scenes from '../../lambdas/contract/scenes.ts';
import type * as tenants from '../../lambdas/contract/tenants.ts';
import type * as tokens from '../../lambdas/contract/tokens.ts';
import type * as users from '../../lambdas/contract/users.ts';
import type { Lane, OutsideChannel } from '../../lambdas/contract/vocabulary.ts';
import { bulkCalls } from './bulk.ts';
import { endpoints, type IdArgs, type PagingQuery } from './endpoints.ts';
import { type CallOptions, type ClientOptions, connect } from './http.ts';
import type { TypedCancellation, TypedMessage } from './scene-types.ts';
import { fileCalls } from './uploads.ts';
import type { Json, JsonInput } from './wire.ts';

export type MessageInput = TypedMessage<JsonInput<typeof messages.NotificationRequest>>;
export type Accepted = Json<typeof messages.Accepted>;
export type NotificationJson = Json<typeof notifications.NotificationView>;
export type SceneJson = Json<typeof scenes.SceneDefinition>;
export type UserJson = Json<typeof users.UserView>;
export type TenantJson = Json<typeof tenants.TenantView>;
export type AnnouncementJson = Json<typeof announcements.AnnouncementView>;

// Its name in the types of `belfry/testing`.
export type { SceneJson as Scene };

type UserId = string | number;
type KeyJson = Json<typeof tenants.KeyView>;
type WithKey<T> = T & { apiKey: string };
type SearchQuery = PagingQuery & { user?: UserId; bizId?: string | number };
type Period = { from?: string | Date; to?: string | Date };
type AccountsJson = Json<typeof channels.AccountsView>;
type RefusedEvent = Json<typeof notifications.RefusedEvent>;
type ThrottleJson = Json<typeof tenants.Throttle>;
type Checking = { checkWith?: Json<typeof operations.CheckWith> };
type All = [query?: PagingQuery];

// The published declarations keep these by name. Inferred, they would be worked out before `belfry types` has a say.
export type SendCall = (message: MessageInput, options?: CallOptions) => Promise<Accepted>;
export type CancelCall = (
  cancellation: TypedCancellation<Json<typeof notifications.Cancellation>>,
  options?: CallOptions,
) => Promise<{ notifications: Pick<NotificationJson, 'id' | 'user' | 'status'>[] }>;

export type Client = ReturnType<typeof createClient>;

/** Belfry's HTTP API, for a server. */
export function createClient(options: ClientOptions) {
  const request = connect(options);
  const { taking, bare, listing } = endpoints(request);
  return {
    /** Any call, with the same credential and retries. */
    request,
    send: taking('POST /v1/notifications') as SendCall,
    /** A token for one user's inbox, to hand to their browser. */
    token: taking<[Json<typeof tokens.TokenRequest>], Json<typeof tokens.Token>>('POST /v1/tokens'),
    files: fileCalls(request, options),
    notifications: {
      get: bare<IdArgs, NotificationJson>('GET /v1/notifications/{id}'),
      list: listing<[query: SearchQuery], NotificationJson>('GET /v1/notifications'),
      publish: taking<[...IdArgs, when?: Pick<MessageInput, 'sendAt'>], NotificationJson>(
        'POST /v1/notifications/{id}/publish',
      ),
      recall: bare<IdArgs, NotificationJson>('POST /v1/notifications/{id}/recall'),
      retry: bare<IdArgs, NotificationJson>('POST /v1/notifications/{id}/retry'),
      cancel: taking('POST /v1/notifications/cancel') as CancelCall,
    },
    users: {
      save: taking<[Json<typeof users.UserBatch>], Json<typeof users.UserBatchResult>>('POST /v1/users'),
      list: listing<[query?: PagingQuery & { id?: UserId; email?: string; phone?: string }], UserJson>('GET /v1/users'),
      changePreferences: taking<
        [Json<typeof preferences.PreferenceChange> & { user: UserId }],
        UserJson['preferences']
      >('PATCH /v1/users/preferences'),
      recordConsents: taking<[Json<typeof users.Consents> & { user: UserId }]>('POST /v1/users/consents'),
      export: listing<[query: PagingQuery & { user: UserId }], Json<typeof privacy.UserRecord>>('GET /v1/users/export'),
      erase: taking<[{ user: UserId }], Json<typeof privacy.ErasureView>>('POST /v1/users/erase'),
      erasure: taking<[query: { user: UserId }], Json<typeof privacy.ErasureView>>('GET /v1/users/erasure'),
    },
    scenes: {
      save: taking<[code: string, scene: SceneJson], Json<typeof scenes.SavedScene>>('PUT /v1/scenes/{code}'),
      get: bare<[code: string], Json<typeof scenes.SceneView>>('GET /v1/scenes/{code}'),
      list: listing<All, Json<typeof scenes.SceneSummary>>('GET /v1/scenes'),
      delete: bare<[code: string]>('DELETE /v1/scenes/{code}'),
      preview: taking<[Json<typeof operations.PreviewRequest>], operations.Preview>('POST /v1/scenes/preview'),
      variables: bare<[code: string], Json<typeof scenes.SceneVariables>>('GET /v1/scenes/{code}/variables'),
      versions: listing<[code: string, query?: PagingQuery], Json<typeof scenes.SceneVersion>>(
        'GET /v1/scenes/{code}/versions',
      ),
      version: bare<[code: string, version: string], SceneJson>('GET /v1/scenes/{code}/versions/{version}'),
      diff: taking<[code: string, query?: { from?: string; to?: string }], Json<typeof scenes.SceneDiff>>(
        'GET /v1/scenes/{code}/diff',
      ),
      restore: taking<[code: string, Json<typeof scenes.RestoreRequest>], Json<typeof scenes.SavedScene>>(
        'POST /v1/scenes/{code}/restore',
      ),
    },
    layouts: {
      save: taking<[name: string, layout: parts.Layout & Checking], Json<typeof parts.SavedLayout>>(
        'PUT /v1/layouts/{name}',
      ),
      get: bare<[name: string], Json<typeof parts.LayoutView>>('GET /v1/layouts/{name}'),
      list: listing<All, Json<typeof parts.PartSummary>>('GET /v1/layouts'),
      delete: bare<[name: string]>('DELETE /v1/layouts/{name}'),
    },
    partials: {
      save: taking<[name: string, partial: parts.PartialTemplate & Checking], Json<typeof parts.SavedPartial>>(
        'PUT /v1/partials/{name}',
      ),
      get: bare<[name: string], Json<typeof parts.PartialView>>('GET /v1/partials/{name}'),
      list: listing<All, Json<typeof parts.PartSummary>>('GET /v1/partials'),
      delete: bare<[name: string]>('DELETE /v1/partials/{name}'),
    },
    announcements: {
      create: taking<[JsonInput<typeof announcements.NewAnnouncement>], AnnouncementJson>('POST /v1/announcements'),
      get: bare<IdArgs, AnnouncementJson>('GET /v1/announcements/{id}'),
      list: listing<All, AnnouncementJson>('GET /v1/announcements'),
      change: taking<[...IdArgs, change: JsonInput<typeof announcements.AnnouncementChange>], AnnouncementJson>(
        'PATCH /v1/announcements/{id}',
      ),
      publish: taking<[...IdArgs, when?: { publishAt?: string | Date }], AnnouncementJson>(
        'POST /v1/announcements/{id}/publish',
      ),
      withdraw: bare<IdArgs, AnnouncementJson>('POST /v1/announcements/{id}/withdraw'),
    },
    ...bulkCalls(request, options),
    tenant: {
      get: bare<[], TenantJson>('GET /v1/tenant'),
      change: taking<[Json<typeof tenants.TenantSettings>], TenantJson>('PATCH /v1/tenant'),
      trustIssuer: taking<[Json<typeof tenants.Issuer>], TenantJson>('PUT /v1/tenant/oidc'),
      distrustIssuer: bare<[]>('DELETE /v1/tenant/oidc'),
    },
    displayNames: {
      get: bare<[], preferences.DisplayNames>('GET /v1/display-names'),
      change: taking<[Json<typeof preferences.DisplayNamesChange>], preferences.DisplayNames>(
        'PATCH /v1/display-names',
      ),
    },
    tenants: {
      create: taking<[Json<typeof tenants.NewTenant>], WithKey<TenantJson>>('POST /v1/tenants'),
      get: bare<IdArgs, TenantJson>('GET /v1/tenants/{id}'),
      list: listing<All, TenantJson>('GET /v1/tenants'),
      change: taking<[...IdArgs, change: Json<typeof tenants.TenantChange>], TenantJson>('PATCH /v1/tenants/{id}'),
      remove: taking<[...IdArgs, query?: { archives?: 'keep' | 'delete' }], Json<typeof privacy.RemovalView>>(
        'DELETE /v1/tenants/{id}',
      ),
      removal: bare<IdArgs, Json<typeof privacy.RemovalView>>('GET /v1/tenants/{id}/removal'),
    },
    keys: {
      create: taking<[key?: JsonInput<typeof tenants.NewKey>], WithKey<KeyJson>>('POST /v1/keys'),
      list: listing<[query?: { state?: 'live' | 'all' }], KeyJson>('GET /v1/keys', false),
      current: bare<[], KeyJson>('GET /v1/keys/current'),
      rotate: taking<[...IdArgs, how?: Json<typeof tenants.KeyRotation>], WithKey<KeyJson>>(
        'POST /v1/keys/{id}/rotate',
      ),
      revoke: bare<IdArgs>('DELETE /v1/keys/{id}'),
    },
    accounts: {
      health: bare<[], Json<typeof channels.ChannelHealth>>('GET /v1/channels'),
      get: bare<[channel: OutsideChannel], AccountsJson>('GET /v1/channels/{channel}/accounts'),
      save: taking<[channel: OutsideChannel, list: Json<typeof channels.AccountList>], AccountsJson>(
        'PUT /v1/channels/{channel}/accounts',
      ),
      delete: bare<[channel: OutsideChannel]>('DELETE /v1/channels/{channel}/accounts'),
    },
    suppressions: {
      list: listing<
        [query?: PagingQuery & { user?: UserId; channel?: OutsideChannel; address?: string }],
        Json<typeof channels.Suppression>
      >('GET /v1/suppressions'),
      add: taking<[Json<typeof channels.SuppressionRequest>]>('POST /v1/suppressions'),
      lift: taking<[Json<typeof channels.Address>]>('POST /v1/suppressions/lift'),
    },
    failures: {
      list: listing<[query?: PagingQuery & Period & { state?: 'failed' | 'retrying' }], NotificationJson>(
        'GET /v1/failures',
      ),
      retry: taking<[period?: Period], operations.RetryRun>('POST /v1/failures/retry'),
      retryProgress: bare<IdArgs, operations.RetryRun>('GET /v1/failures/retries/{id}'),
    },
    refusedEvents: {
      get: bare<IdArgs, RefusedEvent>('GET /v1/refused-events/{id}'),
      list: listing<[query?: SearchQuery & { code?: string; detailType?: string }], RefusedEvent>(
        'GET /v1/refused-events',
      ),
      replay: bare<IdArgs>('POST /v1/refused-events/{id}/replay'),
      discard: bare<IdArgs>('DELETE /v1/refused-events/{id}'),
    },
    deadLetters: {
      count: bare<[], Json<typeof operations.DeadLetterQueues>>('GET /v1/dead-letters'),
      inspect: taking<[lane: Lane, query?: { limit?: number }], { items: operations.DeadLetter[] }>(
        'GET /v1/dead-letters/{lane}',
      ),
      redrive: taking<[lane: Lane, which?: { ids?: string[] }], operations.Cleared>(
        'POST /v1/dead-letters/{lane}/redrive',
      ),
      discard: taking<[lane: Lane, which: { ids: string[] }], operations.Cleared>(
        'POST /v1/dead-letters/{lane}/discard',
      ),
    },
    lanes: {
      get: bare<[], operations.Lanes>('GET /v1/lanes'),
      throttleMarketing: taking<[ThrottleJson], Json<typeof tenants.ThrottleView>>('PUT /v1/lanes/marketing'),
    },
    stats: taking<[query?: Omit<Json<typeof operations.StatsQuery>, keyof Period> & Period], operations.Stats>(
      'GET /v1/stats',
    ),
    audit: listing<All, Json<typeof tenants.AuditView>>('GET /v1/audit'),
  };
}

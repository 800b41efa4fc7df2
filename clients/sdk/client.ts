import type * as announcements from '../../lambdas/contract/announcements.ts';
import type * as channels from '../../lambdas/contract/channels.ts';
import type * as messages from '../../lambdas/contract/messages.ts';
import type * as notifications from '../../lambdas/contract/notifications.ts';
import type * as operations from '../../lambdas/contract/operations.ts';
import type * as preferences from '../../lambdas/contract/preferences.ts';
import type * as privacy from '../../lambdas/contract/privacy.ts';
import type * as scenes from '../../lambdas/contract/scenes.ts';
import type * as tenants from '../../lambdas/contract/tenants.ts';
import type * as tokens from '../../lambdas/contract/tokens.ts';
import type * as users from '../../lambdas/contract/users.ts';
import type { Lane, OutsideChannel } from '../../lambdas/contract/vocabulary.ts';
import { bulkCalls } from './bulk.ts';
import { endpoints, type Paging } from './endpoints.ts';
import { type ClientOptions, connect } from './http.ts';
import type { Input, Json } from './wire.ts';

export type Message = Input<typeof messages.NotificationRequest>;
export type Accepted = Json<typeof messages.Accepted>;
export type Notification = Json<typeof notifications.NotificationView>;
export type Scene = Json<typeof scenes.SceneDefinition>;
export type User = Json<typeof users.UserView>;
export type Tenant = Json<typeof tenants.TenantView>;
export type Announcement = Json<typeof announcements.AnnouncementView>;

type UserId = string | number;
type Key = Json<typeof tenants.KeyView>;
type WithKey<T> = T & { apiKey: string };
type Search = Paging & { user?: UserId; bizId?: string | number };
type Period = { from?: string | Date; to?: string | Date };
type Accounts = Json<typeof channels.AccountsView>;
type Address = Json<typeof channels.Address>;
type RefusedEvent = Json<typeof notifications.RefusedEvent>;
type Throttle = Json<typeof tenants.Throttle>;
type Cleared = Json<typeof operations.Cleared>;
type RetryRun = Json<typeof operations.RetryRun>;
type Id = [id: string];
type All = [query?: Paging];

export type Client = ReturnType<typeof createClient>;

/** Belfry's HTTP API, for a server. */
export function createClient(options: ClientOptions) {
  const request = connect(options);
  const { taking, bare, listing } = endpoints(request);
  return {
    /** Any call, with the same credential and retries. */
    request,
    send: taking<[message: Message], Accepted>('POST /v1/notifications'),
    /** A token for one user's inbox, to hand to their browser. */
    token: taking<[Json<typeof tokens.TokenRequest>], Json<typeof tokens.Token>>('POST /v1/tokens'),
    notifications: {
      get: bare<Id, Notification>('GET /v1/notifications/{id}'),
      list: listing<[query: Search], Notification>('GET /v1/notifications'),
      publish: taking<[...Id, when?: Pick<Message, 'sendAt'>], Notification>('POST /v1/notifications/{id}/publish'),
      recall: bare<Id, Notification>('POST /v1/notifications/{id}/recall'),
      retry: bare<Id, Notification>('POST /v1/notifications/{id}/retry'),
      cancel: taking<
        [Json<typeof notifications.Cancellation>],
        { notifications: Pick<Notification, 'id' | 'user' | 'status'>[] }
      >('POST /v1/notifications/cancel'),
    },
    users: {
      save: taking<[Json<typeof users.UserBatch>], Json<typeof users.UserBatchResult>>('POST /v1/users'),
      list: listing<[query?: Paging & { id?: UserId }], User>('GET /v1/users'),
      changePreferences: taking<[Json<typeof preferences.PreferenceChange> & { user: UserId }], User['preferences']>(
        'PATCH /v1/users/preferences',
      ),
      recordConsents: taking<[Json<typeof users.Consents> & { user: UserId }]>('POST /v1/users/consents'),
      export: listing<[query: Paging & { user: UserId }], Json<typeof privacy.UserRecord>>('GET /v1/users/export'),
      erase: taking<[{ user: UserId }], Json<typeof privacy.ErasureView>>('POST /v1/users/erase'),
      erasure: taking<[query: { user: UserId }], Json<typeof privacy.ErasureView>>('GET /v1/users/erasure'),
    },
    scenes: {
      save: taking<[code: string, scene: Scene], Json<typeof scenes.SceneView>>('PUT /v1/scenes/{code}'),
      get: bare<[code: string], Json<typeof scenes.SceneView>>('GET /v1/scenes/{code}'),
      list: listing<All, Json<typeof scenes.SceneSummary>>('GET /v1/scenes'),
      delete: bare<[code: string]>('DELETE /v1/scenes/{code}'),
      preview: taking<[Json<typeof operations.PreviewRequest>], operations.Preview>('POST /v1/scenes/preview'),
    },
    announcements: {
      create: taking<[Input<typeof announcements.NewAnnouncement>], Announcement>('POST /v1/announcements'),
      get: bare<Id, Announcement>('GET /v1/announcements/{id}'),
      list: listing<All, Announcement>('GET /v1/announcements'),
      change: taking<[...Id, change: Input<typeof announcements.AnnouncementChange>], Announcement>(
        'PATCH /v1/announcements/{id}',
      ),
      publish: taking<[...Id, when?: { publishAt?: string | Date }], Announcement>(
        'POST /v1/announcements/{id}/publish',
      ),
      withdraw: bare<Id, Announcement>('POST /v1/announcements/{id}/withdraw'),
    },
    ...bulkCalls(request, options),
    tenant: {
      get: bare<[], Tenant>('GET /v1/tenant'),
      change: taking<[Json<typeof tenants.TenantSettings>], Tenant>('PATCH /v1/tenant'),
      trustIssuer: taking<[Json<typeof tenants.Issuer>], Tenant>('PUT /v1/tenant/oidc'),
      distrustIssuer: bare<[]>('DELETE /v1/tenant/oidc'),
    },
    tenants: {
      create: taking<[Json<typeof tenants.NewTenant>], WithKey<Tenant>>('POST /v1/tenants'),
      get: bare<Id, Tenant>('GET /v1/tenants/{id}'),
      list: listing<All, Tenant>('GET /v1/tenants'),
      change: taking<[...Id, change: Json<typeof tenants.TenantChange>], Tenant>('PATCH /v1/tenants/{id}'),
      remove: taking<[...Id, query?: { archives?: 'keep' | 'delete' }], Json<typeof privacy.RemovalView>>(
        'DELETE /v1/tenants/{id}',
      ),
      removal: bare<Id, Json<typeof privacy.RemovalView>>('GET /v1/tenants/{id}/removal'),
    },
    keys: {
      create: taking<[key?: Input<typeof tenants.NewKey>], WithKey<Key>>('POST /v1/keys'),
      list: listing<[query?: never], Key>('GET /v1/keys', false),
      rotate: taking<[...Id, how?: Json<typeof tenants.KeyRotation>], WithKey<Key>>('POST /v1/keys/{id}/rotate'),
      revoke: bare<Id>('DELETE /v1/keys/{id}'),
    },
    accounts: {
      get: bare<[channel: OutsideChannel], Accounts>('GET /v1/channels/{channel}/accounts'),
      save: taking<[channel: OutsideChannel, list: Json<typeof channels.AccountList>], Accounts>(
        'PUT /v1/channels/{channel}/accounts',
      ),
      delete: bare<[channel: OutsideChannel]>('DELETE /v1/channels/{channel}/accounts'),
    },
    suppressions: {
      list: listing<All, Json<typeof channels.Suppression>>('GET /v1/suppressions'),
      add: taking<[Address]>('POST /v1/suppressions'),
      lift: taking<[Address]>('POST /v1/suppressions/lift'),
    },
    failures: {
      list: listing<[query?: Paging & Period], Notification>('GET /v1/failures'),
      retry: taking<[period?: Period], RetryRun>('POST /v1/failures/retry'),
      retryProgress: bare<Id, RetryRun>('GET /v1/failures/retries/{id}'),
    },
    refusedEvents: {
      get: bare<Id, RefusedEvent>('GET /v1/refused-events/{id}'),
      list: listing<[query?: Search], RefusedEvent>('GET /v1/refused-events'),
      replay: bare<Id>('POST /v1/refused-events/{id}/replay'),
      discard: bare<Id>('DELETE /v1/refused-events/{id}'),
    },
    deadLetters: {
      count: bare<[], Json<typeof operations.DeadLetterQueues>>('GET /v1/dead-letters'),
      inspect: taking<[lane: Lane, query?: { limit?: number }], { items: operations.DeadLetter[] }>(
        'GET /v1/dead-letters/{lane}',
      ),
      redrive: taking<[lane: Lane, which?: { ids?: string[] }], Cleared>('POST /v1/dead-letters/{lane}/redrive'),
      discard: taking<[lane: Lane, which: { ids: string[] }], Cleared>('POST /v1/dead-letters/{lane}/discard'),
    },
    lanes: {
      get: bare<[], operations.Lanes>('GET /v1/lanes'),
      throttleMarketing: taking<[Throttle], Throttle>('PUT /v1/lanes/marketing'),
    },
    stats: taking<[query?: Omit<Json<typeof operations.StatsQuery>, keyof Period> & Period], operations.Stats>(
      'GET /v1/stats',
    ),
    audit: listing<All, Json<typeof tenants.AuditView>>('GET /v1/audit'),
  };
}

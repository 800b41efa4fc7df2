// The entry `belfry/client`. At run time it needs only Node, and the EventBridge client if the bus is used.
export type { AudienceJson as Audience, ListJson as List, NoticeJson as Notice, TaskJson as Task } from './bulk.ts';
export type {
  Accepted,
  AnnouncementJson as Announcement,
  Client,
  MessageInput as Message,
  NotificationJson as Notification,
  SceneJson as Scene,
  TenantJson as Tenant,
  UserJson as User,
} from './client.ts';
export { createClient } from './client.ts';
export type { PagedListing as Listing, PagingQuery as Paging } from './endpoints.ts';
export { BelfryError } from './error.ts';
export type { BelfryEvent, BusOptions } from './events.ts';
export { createBusClient, createOutbox, UnsentEventsError } from './events.ts';
export type { CallOptions, ClientOptions, RequestOptions } from './http.ts';
export type { BelfryScenes, BelfryTriggers } from './scene-types.ts';

// The entry `belfry/client`. At run time it needs only Node, and the EventBridge client if the bus is used.
export type { Audience, List, Notice, Task } from './bulk.ts';
export type { Accepted, Announcement, Client, Message, Notification, Scene, Tenant, User } from './client.ts';
export { createClient } from './client.ts';
export type { Listing, Paging } from './endpoints.ts';
export { BelfryError } from './error.ts';
export type { BelfryEvent, BusOptions } from './events.ts';
export { createBusClient, createOutbox, UnsentEventsError } from './events.ts';
export type { CallOptions, ClientOptions, RequestOptions } from './http.ts';

// Type-checked inside a project that has installed the package. These names are released, and must stay.

/**
 * @import { Accepted, Announcement, Audience, BelfryEvent, BusOptions, CallOptions, Client } from 'belfry/client'
 * @import { ClientOptions, List, Listing, Message, Notice, Notification, Paging } from 'belfry/client'
 * @import { RequestOptions, Scene, Task, Tenant, User } from 'belfry/client'
 * @import { ApiOptions, BelfryInbox, Inbox, InboxItem, InboxState, Labels } from 'belfry/inbox'
 * @import { Inbox as HeadlessInbox } from 'belfry/inbox/client'
 */

export {};

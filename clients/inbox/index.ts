// The entry `belfry/inbox`. In a browser, importing it defines <belfry-inbox>.
import './element.ts';

export type { InboxItem } from '../../lambdas/contract/inbox.ts';
export type { ApiOptions } from './api.ts';
export { createInbox, type InboxClient as Inbox } from './client.ts';
export type { BelfryInbox } from './element.ts';
export type { InboxClientState as InboxState } from './state.ts';
export type { Labels } from './words.ts';

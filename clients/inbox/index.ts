// The entry `belfry/inbox`. In a browser, importing it defines <belfry-inbox>.
import { defineElement } from './element.ts';

export type { Category, InboxCount, InboxItem } from '../../lambdas/contract/inbox.ts';
export type { PreferenceChange, Preferences } from '../../lambdas/contract/preferences.ts';
export type { ApiOptions } from './api.ts';
export { createInbox, type InboxClient as Inbox } from './client.ts';
export type { Filter as InboxFilter, InboxClientState as InboxState } from './state.ts';
export type * from './types.ts';
export type { Labels } from './words.ts';

defineElement(() => import('./preferences/view.tsx'));

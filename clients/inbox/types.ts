// The element as a page sees it. Nothing here may name Preact, which the page need not have.
import type { InboxCount, InboxItem } from '../../lambdas/contract/inbox.ts';
import type { ApiOptions } from './api.ts';
import type { InboxClient } from './client.ts';
import type { InboxClientState } from './state.ts';
import type { Labels } from './words.ts';

/** The element's properties. All but `getToken` are attributes too. */
export interface InboxProperties extends Partial<ApiOptions> {
  /** With `tokenUrl` or `getToken`, change it when someone else signs in. */
  user?: string | number | null;
  labels?: Labels;
  /** @default false */
  toasts?: boolean;
  /** @default true */
  banners?: boolean;
  /** @default true */
  notices?: boolean;
  /** By default it follows the page's `color-scheme`. */
  theme?: 'light' | 'dark' | 'auto';
}

/** What a framework's markup can give the tag: its properties, and the attributes whose names differ from them. */
export interface InboxTagProps extends InboxProperties {
  'api-url'?: string;
  'token-url'?: string;
}

export interface BelfryInbox extends HTMLElement, InboxProperties {
  /** The headless client behind the element, while that is in a page. */
  readonly inbox?: InboxClient;
}

/** A title or a link was pressed. `preventDefault()` leaves the link to your router. */
export type InboxOpenEvent = CustomEvent<{ item: InboxItem; link?: string }>;
export type InboxCountEvent = CustomEvent<InboxCount>;
export type InboxErrorEvent = CustomEvent<{ error: NonNullable<InboxClientState['error']> }>;

export interface InboxEventMap {
  'belfry-open': InboxOpenEvent;
  'belfry-count': InboxCountEvent;
  'belfry-error': InboxErrorEvent;
}

/** As React 19 and Preact name the listeners of a custom element. */
export type InboxListeners = { [Name in keyof InboxEventMap as `on${Name}`]?: (event: InboxEventMap[Name]) => void };

declare global {
  interface HTMLElementTagNameMap {
    'belfry-inbox': BelfryInbox;
  }
  // They bubble, so they can be heard anywhere above the element.
  interface GlobalEventHandlersEventMap extends InboxEventMap {}
}

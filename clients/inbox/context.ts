import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import type { InboxClient } from './client.ts';
import type { InboxClientState } from './state.ts';
import type { InboxWording } from './words.ts';

/** What the element's components share. */
export interface InboxContextValue {
  inbox: InboxClient;
  state: InboxClientState;
  t: InboxWording;
  root: ShadowRoot;
  /** The user's last change was not stored. */
  failed: boolean;
  clearFailure(): void;
  /** Tells the user if a change fails. */
  attempt(change: Promise<unknown>): Promise<void>;
  /** Marks an item read, and lets the page take over its link. */
  open(event: Event, item: InboxItem, link?: string): void;
}

export const InboxContext = createContext<InboxContextValue | undefined>(undefined);

export const useInbox = () => useContext(InboxContext) as InboxContextValue;

import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import type { InboxClient } from './client.ts';
import type { InboxClientState } from './state.ts';
import type { InboxWording } from './words.ts';

export interface InboxUndo {
  /** Says what was done. */
  text: string;
  run(): Promise<unknown>;
}

/** What the element's components share. */
export interface InboxContextValue {
  inbox: InboxClient;
  state: InboxClientState;
  t: InboxWording;
  root: ShadowRoot;
  /** The user's last change was not stored. */
  failed?: boolean;
  /** The last change, if it was stored and can be taken back. */
  undo?: InboxUndo;
  /** Forgets how the last change ended. */
  clearOutcome(): void;
  /** Tells the user if a change fails, and otherwise offers `undo`. */
  attempt(change: Promise<unknown>, undo?: InboxUndo): Promise<void>;
  /** Marks an item read, and lets the page take over its link. */
  open(event: Event, item: InboxItem, link?: string): void;
}

export const InboxContext = createContext<InboxContextValue | undefined>(undefined);

export const useInbox = () => useContext(InboxContext) as InboxContextValue;

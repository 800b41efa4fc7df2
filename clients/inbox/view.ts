import type { InboxItem } from '../../lambdas/contract/inbox.ts';
import type { Inbox } from './client.ts';
import type { InboxState } from './state.ts';
import type { Wording } from './words.ts';

/** What only this element knows. It starts afresh for each user. */
export interface Local {
  settings?: boolean;
  /** The item whose snooze times or delete button are showing. */
  asking?: [id: string, question: 'snooze' | 'remove'];
  /** The user's last change was not stored. */
  failed?: boolean;
  toasts: { item: InboxItem; stays: boolean }[];
  /** The notices that the user has put off until the next visit. */
  deferred: string[];
  /** The categories seen so far, whose tabs stay when their last item goes. */
  met: Set<string>;
  /** Preferences on their way to the server, by the name of their control. */
  unsaved: Map<string, unknown>;
}

/** What every part of the element is drawn from. */
export interface View {
  inbox: Inbox;
  state: InboxState;
  local: Local;
  t: Wording;
  update(change?: Partial<Local>): void;
  /** Tells the user if a change fails. */
  attempt(change: Promise<unknown>): Promise<void>;
  dropToast(id: string): void;
  /** Marks an item read, and lets the page take over its link. */
  open(event: Event, item: InboxItem, link?: string): void;
}

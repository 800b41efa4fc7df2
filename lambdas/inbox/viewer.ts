import type { Session } from '../directory/tokens.ts';
import type { Notification } from '../notifications/notification.ts';
import { inboxPartition } from '../notifications/notification.ts';
/** One announcement in one user's inbox. */
export interface Announced {
  /** It has no `rev`, and is not stored, until the user does something with it. */
  notification: Notification;
  /** The same as the feed shows it: with the announcement's present text, in the user's language. */
  shown(): Notification;
}

/** A signed-in user who is looking at their inbox. */
export interface Viewer extends Session {
  /**
   * The live announcements that they match, or the one with the id `only`. These are merged in as the inbox is read.
   */
  announcements(only?: string): Promise<Announced[]>;
}

export const partitionOf = ({ tenant, user }: Session) => inboxPartition(tenant.id, user.sk);

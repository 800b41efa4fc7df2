import { findSettings } from '../directory/tenants.ts';
import { type User, userKey } from '../directory/users.ts';
import type { Needs } from '../platform/services.ts';
import type { Key, Table } from '../platform/table.ts';
import { handleIn, type Notification, tenantOf } from './notification.ts';

/** Whose inbox a notification is in, even while that user is being erased. */
export const userOf = (main: Table, notification: Key) =>
  main.get<User>(userKey(tenantOf(notification), handleIn(notification)));

/** What a job starts from. The three are read side by side, and any may have gone since the job was queued. */
export async function loadWithRecipient({ main, inbox }: Needs<'main' | 'inbox'>, target: Key | Notification) {
  const [notification, settings, user] = await Promise.all([
    'deliveries' in target ? target : inbox.get<Notification>(target),
    findSettings(main, tenantOf(target)),
    userOf(main, target),
  ]);
  return { notification, settings, user };
}

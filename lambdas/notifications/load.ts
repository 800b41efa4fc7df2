import { findSettings } from '../directory/tenants.ts';
import { type User, userKey } from '../directory/users.ts';
import type { Needs } from '../platform/services.ts';
import type { Key, Table } from '../platform/table.ts';
import { handleIn, type Row, tenantOf } from './notification.ts';

/** Whose inbox a row is in, even while that user is being erased. */
export const userOf = (main: Table, row: Key) => main.get<User>(userKey(tenantOf(row), handleIn(row)));

/** What a job starts from. The three are read side by side, and any may have gone since the job was queued. */
export async function loadAddressed({ main, inbox }: Needs<'main' | 'inbox'>, target: Key | Row) {
  const [row, settings, user] = await Promise.all([
    'deliveries' in target ? target : inbox.get<Row>(target),
    findSettings(main, tenantOf(target)),
    userOf(main, target),
  ]);
  return { row, settings, user };
}

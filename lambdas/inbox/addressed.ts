import { findSettings } from '../directory/tenants.ts';
import { type User, userKey } from '../directory/users.ts';
import type { Needs } from '../platform/services.ts';
import type { Key, Table } from '../platform/table.ts';
import { handleIn, type Row, tenantOf } from './row.ts';

/** Whose inbox a row is in, even while that user is being erased. */
export const userOf = (main: Table, row: Key) => main.get<User>(userKey(tenantOf(row), handleIn(row)));

/** What a job starts from. The three are read side by side, and any may have gone since the job was queued. */
export async function loadAddressed({ main, inbox }: Needs<'main' | 'inbox'>, key: Key) {
  const [row, settings, user] = await Promise.all([
    inbox.get<Row>(key),
    findSettings(main, tenantOf(key)),
    userOf(main, key),
  ]);
  return { row, settings, user };
}

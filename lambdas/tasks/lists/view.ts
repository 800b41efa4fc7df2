import type { Page } from '../../contract/fields.ts';
import type { ListView, Rejection } from '../../contract/lists.ts';
import type { List } from '../../directory/lists.ts';
import type { Files } from '../../platform/files.ts';
import { type Paging, readCursor, writeCursor } from '../../platform/paging.ts';
import { iso, SECOND } from '../../platform/time.ts';
import { readPart } from './parts.ts';

const rejectedCount = ({ rejected }: List) => rejected.reduce((sum, count) => sum + count, 0);

export async function listRejections(files: Files, list: List, { limit, cursor }: Paging): Promise<Page<Rejection>> {
  const from = Number(readCursor(list.pk, cursor) ?? 0);
  const to = from + limit;
  let before = 0;
  const parts = list.rejected.map(async (count, number) => {
    const [start, end] = [Math.max(0, from - before), Math.min(count, to - before)];
    before += count;
    return start < end ? (await readPart(files, list, number, 'rejected')).slice(start, end) : [];
  });
  const items = (await Promise.all(parts)).flat();
  return { items, cursor: to < rejectedCount(list) ? writeCursor(list.pk, String(to)) : undefined };
}

export async function describeList(files: Files, list: List): Promise<ListView> {
  const { id, name, status, error, columns, accepted } = list;
  return {
    ...{ id, name, status, error, columns, accepted },
    rejectedCount: rejectedCount(list),
    rejected: (await listRejections(files, list, { limit: 100 })).items,
    createdAt: iso(list.createdAt),
    expiresAt: iso(list.ttl * SECOND),
  };
}

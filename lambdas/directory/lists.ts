import type { ListView } from '../contract/lists.ts';
import { Problem } from '../platform/problem.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import { lapsed } from '../platform/time.ts';

/** An uploaded list. Its rows are in the bucket, in numbered parts. */
export interface List extends Item {
  id: string;
  tenant: string;
  name?: string;
  charset?: string;
  status: ListView['status'];
  error?: string;
  /** The names of the columns that hold template data. */
  columns: string[];
  accepted: number;
  /** How many rows each part rejected. */
  rejected: number[];
  /** The schedules that send to it. It is renewed for as long as any of them runs. */
  schedules?: string[];
  createdAt: number;
  ttl: number;
}

export const listKey = (tenant: string, id: string): Key => ({ pk: `list#${tenant}#${id}`, sk: 'list' });

export async function findList<T extends List>(main: Table, tenant: string, id: string): Promise<T | undefined> {
  const list = await main.get<T>(listKey(tenant, id));
  return list && !lapsed(list) ? list : undefined;
}

export async function readyList(main: Table, tenant: string, id: string): Promise<List> {
  const list = await findList(main, tenant, id);
  if (!list) throw new Problem('refused', 'unknown_list', 'audience.list: there is no such list, or it has expired');
  if (list.status === 'ready') return list;
  throw new Problem('conflict', 'list_not_ready', `audience.list: its status is ${list.status}, and must be ready`);
}

import { wordingIn } from '../announcements/wording.ts';
import type { Wording } from '../contract/announcements.ts';
import type { Page } from '../contract/fields.ts';
import type { NewNotice, NoticeTotals, NoticeView } from '../contract/notices.ts';
import { countsOf, type LedgerId } from '../inbox/ledger.ts';
import { type Paging, pageThrough } from '../platform/paging.ts';
import { notFound, Problem } from '../platform/problem.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import { iso } from '../platform/time.ts';

export type NoticeChannels = NonNullable<NewNotice['channels']>;

/** Its text never changes. Its sort key is its id. */
export interface Notice extends Item, Wording {
  owner: string;
  status: NoticeView['status'];
  category: string;
  channels: NoticeChannels;
  /** Of the scene that its outside channels are sent with. */
  version: string;
  taskId: string;
  deadline?: number;
  remindAt: number[];
  createdAt: number;
  closedAt?: number;
  digest?: string;
  history: HistoryEntry[];
}

export interface HistoryEntry extends Omit<NoticeView['history'][number], 'at'> {
  /** The same when a call is repeated. */
  id: string;
  at: number;
}

/** Leaves room in the item for closing it. */
const MAX_BYTES = 380_000;

export const noticePartition = (owner: string) => `notices#${owner}`;
export const noticeKey = (owner: string, id: string): Key => ({ pk: noticePartition(owner), sk: id });
export const ledgerOf = ({ owner, sk }: Notice): LedgerId => ({ owner, id: sk });

export async function loadNotice(main: Table, owner: string, id: string): Promise<Notice> {
  const notice = await main.get<Notice>(noticeKey(owner, id));
  if (!notice) throw notFound('notice');
  return notice;
}

/** Gives undefined if it is on the record already, and refuses a notice that is closed or full. */
export function withHistory(notice: Notice, entry: HistoryEntry): Notice | undefined {
  if (notice.history.some(({ id }) => id === entry.id)) return undefined;
  if (notice.status !== 'open') throw new Problem('conflict', 'notice_closed', 'This notice has been closed.');
  const next = { ...notice, history: [...notice.history, entry] };
  if (Buffer.byteLength(JSON.stringify(next)) <= MAX_BYTES) return next;
  throw new Problem('conflict', 'history_full', "This notice's history is full. Send a new notice.");
}

export async function addHistory(main: Table, notice: Notice, entry: HistoryEntry): Promise<Notice> {
  return (
    (await main.change<Notice>(notice, (now = notice) => withHistory(now, entry), { item: notice })).item ?? notice
  );
}

/** When those who had not acknowledged expired: at the deadline or on closing, whichever came first. */
export function expiryOf({ deadline = Infinity, closedAt = Infinity }: Notice): number | undefined {
  const at = Math.min(deadline, closedAt);
  return at <= Date.now() ? at : undefined;
}

export async function totalsOf(main: Table, notice: Notice): Promise<NoticeTotals> {
  const { expanded, delivered, read, acknowledged, late } = await countsOf(main, ledgerOf(notice));
  const unacknowledged = expanded + delivered + read;
  const waiting = expiryOf(notice)
    ? { expanded: 0, delivered: 0, read: 0, expired: unacknowledged }
    : { expanded, delivered, read, expired: 0 };
  return { total: unacknowledged + acknowledged, ...waiting, acknowledged, late, unacknowledged };
}

export async function describeNotice(main: Table, notice: Notice): Promise<NoticeView> {
  const { sk: id, status, category, taskId, channels, digest } = notice;
  return {
    ...{ id, status, ...wordingIn(notice), category, taskId, channels, digest },
    deadline: iso(notice.deadline),
    remindAt: notice.remindAt.filter((at) => status === 'open' && at > Date.now()).map((at) => iso(at)),
    createdAt: iso(notice.createdAt),
    closedAt: iso(notice.closedAt),
    totals: await totalsOf(main, notice),
    history: notice.history.map(({ id: _, ...entry }) => ({ ...entry, at: iso(entry.at) })),
  };
}

export async function listNotices(main: Table, owner: string, paging: Paging): Promise<Page<NoticeView>> {
  const partitions = [noticePartition(owner)];
  const page = await pageThrough(main, { index: 'lookup', partitions, descending: true }, paging);
  const notices = await main.getAll<Notice>(page.items);
  return { ...page, items: await Promise.all(notices.map((notice) => describeNotice(main, notice))) };
}

import type { Category, Highlights, InboxCount, InboxItem, InboxQuery } from '../../lambdas/contract/inbox.ts';
import type { Preferences } from '../../lambdas/contract/preferences.ts';

export type Filter = Pick<InboxQuery, 'category' | 'state'>;

/** What is kept fresh even while no feed is shown. */
export interface Summary extends Highlights {
  count: InboxCount;
}

export interface InboxClientState extends Summary {
  /** Differs for each tenant and user, and is empty while nobody is signed in. */
  user: string;
  /** The first token has been asked for, and has not come yet. */
  signingIn?: boolean;
  /** Whether changes are pushed. While they are not, the client polls. */
  live: boolean;
  /** Why the last fetch failed. The client keeps trying. */
  error?: 'unauthorized' | 'unreachable';
  /** The feed being shown, if any. */
  filter?: Filter;
  /** Absent until the feed's first page has come. */
  items?: InboxItem[];
  /** Present while there are older items. */
  cursor?: string;
  categories?: Category[];
  /** The zone of quiet hours that name none. It comes with `categories`. */
  timezone?: string;
  preferences?: Preferences;
}

export const NOBODY: InboxClientState = {
  user: '',
  live: false,
  count: { unread: 0, more: false, categories: {} },
  banners: [],
  pending: [],
};

export const awaitsAck = (item: InboxItem) => !!item.needAck && !item.acknowledgedAt;

/** Where an item has been put away, if it has. */
const shelfOf = ({ archived, snoozedUntil }: InboxItem) =>
  archived ? 'archived' : snoozedUntil ? 'snoozed' : undefined;

/** The state as it should be once an item has changed, or with no `change` has gone. The next fetch replaces it. */
export function foresee(state: InboxClientState, id: string, change?: Partial<InboxItem>): Partial<InboxClientState> {
  const { items, banners, pending, count, filter } = state;
  const edit = (list: InboxItem[]) =>
    list.flatMap((item) => (item.id !== id ? item : change ? { ...item, ...change } : []));
  const item = [...(items ?? []), ...banners, ...pending].find((each) => each.id === id);
  const counted = (each?: InboxItem) => Number(!!each && !each.read && !each.snoozedUntil);
  const step = item && !count.more ? counted(change && { ...item, ...change }) - counted(item) : 0;
  const moved = (unread = 0) => Math.max(0, unread + step);
  return {
    items:
      items &&
      edit(items).filter((each) => (filter?.state === 'unread' ? counted(each) : shelfOf(each) === filter?.state)),
    banners: edit(banners).filter(counted),
    pending: edit(pending).filter(awaitsAck),
    count: {
      ...count,
      unread: moved(count.unread),
      categories: { ...count.categories, ...(item && { [item.category]: moved(count.categories[item.category]) }) },
    },
  };
}

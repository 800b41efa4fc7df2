import { ANNOUNCEMENT_SCENE } from '../contract/vocabulary.ts';
import { localeFor } from '../directory/locales.ts';
import type { Session } from '../directory/tokens.ts';
import { ANNOUNCEMENT_PREFIX, inboxPartition, type Row } from '../notifications/notification.ts';
import type { Needs } from '../platform/services.ts';
import type { Key, Table } from '../platform/table.ts';
import { epochSeconds } from '../platform/time.ts';
import { type Announcement, categoryOf, concerns, liveAnnouncements } from './announcement.ts';
import { shownIn } from './wording.ts';

/** One announcement in one user's inbox. */
interface Announced {
  announcement: Announcement;
  /** It has no `rev`, and is not stored, until the user does something with it. */
  row: Row;
}

const QUERY_FROM = 3;

export const partitionOf = ({ tenant, user }: Session) => inboxPartition(tenant.id, user.sk);

/** The live announcements that a user matches, or the one with the id `only`. */
export async function announcedTo(
  { main, inbox }: Needs<'main' | 'inbox'>,
  session: Session,
  only?: string,
): Promise<Announced[]> {
  const live = await liveAnnouncements(main, session);
  const matching = live.filter((each) => (only ?? each.sk) === each.sk && concerns(each, session.user));
  const blanks = matching.map((announcement) => ({ announcement, row: untouchedRow(session, announcement) }));
  const stored = await storedRows(
    inbox,
    blanks.map(({ row }) => row),
  );
  return blanks.map(({ announcement, row }) => {
    const own = stored.find(({ sk }) => sk === row.sk);
    return { announcement, row: own ? { ...own, category: row.category } : row };
  });
}

/**
 * A key costs a read unit even if it has no row, while a query reads about ten rows for one. It also meets the rows of
 * past announcements, so it is cut short where it would stop paying, and the keys beyond are read singly.
 */
async function storedRows(inbox: Table, keys: Key[]): Promise<Row[]> {
  if (!keys[0] || keys.length < QUERY_FROM) return inbox.getAll<Row>(keys);
  const query = { partition: keys[0].pk, prefix: ANNOUNCEMENT_PREFIX, limit: 3 * keys.length };
  const { items, next } = await inbox.query<Row>(query);
  return [...items, ...(await inbox.getAll<Row>(next ? keys.filter(({ sk }) => sk > String(next.sk)) : []))];
}

function untouchedRow(session: Session, announcement: Announcement): Row {
  const { sk, owner, needAck, priority, publishAt = 0, keptUntil = 0 } = announcement;
  return {
    ...{ pk: partitionOf(session), sk, user: session.user.id, scene: ANNOUNCEMENT_SCENE, lane: 'system', priority },
    category: categoryOf(announcement),
    createdAt: publishAt,
    inbox: { state: 'flagged', at: publishAt },
    audit: { owner, needAck: needAck || undefined },
    deliveries: [],
    reported: session.tenant.statusEvents || undefined,
    ttl: epochSeconds(keptUntil),
  };
}

/** The row as the feed shows it: with the announcement's present text, in the user's language. */
export function onShow({ tenant, user }: Session, { announcement, row }: Announced): Row {
  const locale = localeFor(Object.keys(announcement.locales ?? {}), tenant, user);
  // Back from a snooze it is plain `unread`, but the read marks never apply to announcements.
  const inbox = row.inbox?.state === 'unread' ? { ...row.inbox, state: 'flagged' as const } : row.inbox;
  return { ...row, inbox, view: JSON.stringify(shownIn(announcement, locale)), expiresAt: announcement.expiresAt };
}

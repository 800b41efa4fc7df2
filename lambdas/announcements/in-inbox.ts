import { ANNOUNCEMENT_SCENE } from '../contract/vocabulary.ts';
import { localeFor } from '../directory/locales.ts';
import type { Session } from '../directory/tokens.ts';
import type { Announced, Viewer } from '../inbox/viewer.ts';
import { partitionOf } from '../inbox/viewer.ts';
import { ANNOUNCEMENT_PREFIX, type Notification } from '../notifications/notification.ts';
import type { Tables } from '../platform/services.ts';
import type { Key, Table } from '../platform/table.ts';
import { epochSeconds } from '../platform/time.ts';
import { type Announcement, categoryOf, concerns, liveAnnouncements } from './announcement.ts';
import { shownIn } from './wording.ts';

const QUERY_FROM = 3;

export const viewerOf = (services: Tables, session: Session): Viewer => ({
  ...session,
  announcements: (only) => announcedTo(services, session, only),
});

async function announcedTo({ main, inbox }: Tables, session: Session, only?: string): Promise<Announced[]> {
  const live = await liveAnnouncements(main, session);
  const matching = live.filter((each) => (only ?? each.sk) === each.sk && concerns(each, session.user));
  const blanks = matching.map((announcement) => ({
    announcement,
    notification: untouchedNotification(session, announcement),
  }));
  const stored = await storedNotifications(
    inbox,
    blanks.map(({ notification }) => notification),
  );
  return blanks.map(({ announcement, notification }) => {
    const own = stored.find(({ sk }) => sk === notification.sk);
    const current = own ? { ...own, category: notification.category } : notification;
    return { notification: current, shown: () => onShow(session, announcement, current) };
  });
}

/**
 * A key costs a read unit even if it has no notification, while a query reads about ten notifications for one. It also
 * meets the notifications of past announcements, so it is cut short where it would stop paying, and the keys beyond are
 * read singly.
 */
async function storedNotifications(inbox: Table, keys: Key[]): Promise<Notification[]> {
  if (!keys[0] || keys.length < QUERY_FROM) return inbox.getAll<Notification>(keys);
  const query = { partition: keys[0].pk, prefix: ANNOUNCEMENT_PREFIX, limit: 3 * keys.length };
  const { items, next } = await inbox.query<Notification>(query);
  return [...items, ...(await inbox.getAll<Notification>(next ? keys.filter(({ sk }) => sk > String(next.sk)) : []))];
}

function untouchedNotification(session: Session, announcement: Announcement): Notification {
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

function onShow({ tenant, user }: Session, announcement: Announcement, notification: Notification): Notification {
  const locale = localeFor(Object.keys(announcement.locales ?? {}), tenant, user);
  // Back from a snooze it is plain `unread`, but the read marks never apply to announcements.
  const inbox =
    notification.inbox?.state === 'unread' ? { ...notification.inbox, state: 'flagged' as const } : notification.inbox;
  return {
    ...notification,
    inbox,
    view: JSON.stringify(shownIn(announcement, locale)),
    expiresAt: announcement.expiresAt,
  };
}

import type { Highlights } from '../contract/inbox.ts';
import { awaitsAck, NOTICE_PREFIX, type Notification } from '../notifications/notification.ts';
import type { Tables } from '../platform/services.ts';
import { itemOf, newestFirst } from './feed.ts';
import { clearanceOf } from './marks.ts';
import type { Viewer } from './viewer.ts';
import { partitionOf } from './viewer.ts';

/** Older ones take their place as these are acknowledged. */
const MAX_NOTICES = 100;

/** A user's notices share a key prefix, so finding them costs the same however full the inbox is. */
export async function highlightsOf(services: Tables, viewer: Viewer): Promise<Highlights> {
  const [notices, announced] = await Promise.all([
    services.inbox.queryAll<Notification>({ partition: partitionOf(viewer), prefix: NOTICE_PREFIX }),
    viewer.announcements(),
  ]);
  const shown = announced.map((each) => each.shown());
  const standing = shown.filter((notification) => notification.inbox?.state === 'flagged' || awaitsAck(notification));
  const notifications = [...notices.filter(awaitsAck).sort(newestFirst).slice(0, MAX_NOTICES), ...standing].sort(
    newestFirst,
  );
  const items = (
    await Promise.all(notifications.map((notification) => itemOf(services.main, notification, clearanceOf(undefined))))
  ).flat();
  return {
    banners: items.filter(({ banner, read }) => banner && !read),
    pending: items.filter(({ needAck, acknowledgedAt }) => needAck && !acknowledgedAt),
  };
}

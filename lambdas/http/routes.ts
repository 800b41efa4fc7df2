import { announcementRoutes } from './announcements.ts';
import { auditRoutes } from './audit.ts';
import { callbackRoutes } from './callbacks.ts';
import { categoryRoutes } from './categories.ts';
import { channelRoutes } from './channels.ts';
import { inboxRoutes } from './inbox.ts';
import { keyRoutes } from './keys.ts';
import { listRoutes } from './lists.ts';
import { noticeRoutes } from './notices.ts';
import { notificationRoutes } from './notifications.ts';
import { schemaRoutes } from './openapi.ts';
import { operationRoutes } from './operations.ts';
import { privacyRoutes } from './privacy.ts';
import { refusedEventRoutes } from './refused-events.ts';
import type { AnyRoute } from './route.ts';
import { sceneRoutes } from './scenes.ts';
import { sendRoutes } from './send.ts';
import { taskRoutes } from './tasks.ts';
import { tenantRoutes } from './tenants.ts';
import { topicRoutes } from './topics.ts';
import { userRoutes } from './users.ts';

/** What the default route's function serves. */
export const adminRoutes = [
  ...schemaRoutes((): AnyRoute[] => allRoutes),
  ...tenantRoutes,
  ...keyRoutes,
  ...userRoutes,
  ...privacyRoutes,
  ...sceneRoutes,
  ...categoryRoutes,
  ...notificationRoutes,
  ...announcementRoutes,
  ...noticeRoutes,
  ...taskRoutes,
  ...listRoutes,
  ...topicRoutes,
  ...refusedEventRoutes,
  ...operationRoutes,
  ...channelRoutes,
  ...callbackRoutes,
  ...auditRoutes,
];

export const allRoutes = [...sendRoutes, ...inboxRoutes, ...adminRoutes];

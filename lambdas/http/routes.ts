import { announcementRoutes } from './announcements.ts';
import { auditRoutes } from './audit.ts';
import { callbackRoutes } from './callbacks.ts';
import { categoryRoutes } from './categories.ts';
import { channelRoutes } from './channels.ts';
import { fileRoutes } from './files.ts';
import { inboxRoutes } from './inbox.ts';
import { keyRoutes } from './keys.ts';
import { listRoutes } from './lists.ts';
import { noticeRoutes } from './notices.ts';
import { notificationRoutes } from './notifications.ts';
import { operationRoutes } from './operations.ts';
import { partRoutes } from './parts.ts';
import { preferencePageRoutes } from './preference-page/routes.ts';
import { privacyRoutes } from './privacy.ts';
import { refusedEventRoutes } from './refused-events.ts';
import type { AnyRoute } from './route.ts';
import { sceneRoutes } from './scenes.ts';
import { schemaRoutes } from './schemas.ts';
import { sendRoutes } from './send.ts';
import { suppressionRoutes } from './suppressions.ts';
import { taskRoutes } from './tasks.ts';
import { tenantRoutes } from './tenants.ts';
import { topicRoutes } from './topics.ts';
import { userRoutes } from './users.ts';

/** Every route that has no function of its own. */
export const adminRoutes = [
  ...tenantRoutes,
  ...keyRoutes,
  ...userRoutes,
  ...announcementRoutes,
  ...listRoutes,
  ...fileRoutes,
  ...topicRoutes,
  ...operationRoutes,
  ...auditRoutes,
  ...schemaRoutes((): AnyRoute[] => allRoutes),
  ...privacyRoutes,
  ...sceneRoutes,
  ...partRoutes,
  ...categoryRoutes,
  ...notificationRoutes,
  ...noticeRoutes,
  ...taskRoutes,
  ...refusedEventRoutes,
  ...channelRoutes,
  ...suppressionRoutes,
  ...callbackRoutes,
  ...preferencePageRoutes,
];

export const allRoutes: AnyRoute[] = [...sendRoutes, ...inboxRoutes, ...adminRoutes];

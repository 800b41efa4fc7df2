import { announcementRoutes } from './announcements.ts';
import { auditRoutes } from './audit.ts';
import { keyRoutes } from './keys.ts';
import { listRoutes } from './lists.ts';
import { operationRoutes } from './operations.ts';
import { tenantRoutes } from './tenants.ts';
import { topicRoutes } from './topics.ts';
import { userRoutes } from './users.ts';

/** The routes of the default route's function that need little code. It starts with these. */
export const lightRoutes = [
  ...tenantRoutes,
  ...keyRoutes,
  ...userRoutes,
  ...announcementRoutes,
  ...listRoutes,
  ...topicRoutes,
  ...operationRoutes,
  ...auditRoutes,
];

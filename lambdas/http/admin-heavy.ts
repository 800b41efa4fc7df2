import { callbackRoutes } from './callbacks.ts';
import { categoryRoutes } from './categories.ts';
import { channelRoutes } from './channels.ts';
import { noticeRoutes } from './notices.ts';
import { notificationRoutes } from './notifications.ts';
import { privacyRoutes } from './privacy.ts';
import { refusedEventRoutes } from './refused-events.ts';
import { sceneRoutes } from './scenes.ts';
import { schemaRoutes } from './schemas.ts';
import { taskRoutes } from './tasks.ts';

/** Those that bring in Liquid, the providers or the tasks. They are loaded by the first call that needs one. */
export const heavyRoutes = [
  ...schemaRoutes,
  ...privacyRoutes,
  ...sceneRoutes,
  ...categoryRoutes,
  ...notificationRoutes,
  ...noticeRoutes,
  ...taskRoutes,
  ...refusedEventRoutes,
  ...channelRoutes,
  ...callbackRoutes,
];

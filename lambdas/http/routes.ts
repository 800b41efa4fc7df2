import { heavyRoutes } from './admin-heavy.ts';
import { lightRoutes } from './admin-light.ts';
import { inboxRoutes } from './inbox.ts';
import type { AnyRoute } from './route.ts';
import { sendRoutes } from './send.ts';

export const allRoutes: AnyRoute[] = [...sendRoutes, ...inboxRoutes, ...lightRoutes, ...heavyRoutes];

import { lightRoutes } from '../http/admin-light.ts';
import { createApp } from '../http/app.ts';
import { audited } from '../http/audited.ts';
import type { AnyRoute } from '../http/route.ts';
import { lazy } from '../platform/aws.ts';
import { openServices } from '../platform/services.ts';
import { serve } from './http.ts';

const services = openServices('admin-api');
const appOf = (routes: AnyRoute<typeof services>[]) => createApp(services, routes.map(audited));
const heavy = lazy(async () => appOf((await import('../http/admin-heavy.ts')).heavyRoutes));

export const handler = serve(appOf(lightRoutes).notFound(async ({ req }) => (await heavy()).fetch(req.raw)));

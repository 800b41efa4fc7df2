import { createApp } from '../http/app.ts';
import { audited } from '../http/audited.ts';
import { adminRoutes } from '../http/routes.ts';
import { withAlerts } from '../inbox/alerts.ts';
import { openServices } from '../platform/services.ts';
import { serve } from './http.ts';

const services = withAlerts(openServices('admin-api'));

export const handler = serve(createApp(services, adminRoutes.map(audited<typeof services>)));

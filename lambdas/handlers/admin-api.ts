import { audited } from '../http/audit.ts';
import { adminRoutes } from '../http/routes.ts';
import { openServices } from '../platform/services.ts';
import { serve } from './http.ts';

const services = openServices('admin-api');

export const handler = serve(services, adminRoutes.map(audited<typeof services>));

import { adminRoutes } from '../http/routes.ts';
import { openServices } from '../platform/services.ts';
import { serve } from './http.ts';

export const handler = serve(openServices('admin-api'), adminRoutes);

import { createApp } from '../http/app.ts';
import { inboxRoutes } from '../http/inbox.ts';
import { openServices } from '../platform/services.ts';
import { serve } from './http.ts';

export const handler = serve(createApp(openServices('inbox-api'), inboxRoutes));

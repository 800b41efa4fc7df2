import { createApp } from '../http/app.ts';
import { sendRoutes } from '../http/send.ts';
import { openServices } from '../platform/services.ts';
import { serve } from './http.ts';

export const handler = serve(createApp(openServices('send-api'), sendRoutes));

import { sendRoutes } from '../http/send.ts';
import { openServices } from '../platform/services.ts';
import { serve } from './http.ts';

export const handler = serve(openServices('send-api'), sendRoutes);

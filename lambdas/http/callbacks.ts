import * as z from 'zod';
import { outsideChannel } from '../contract/channels.ts';
import { receiveWebhook } from '../delivery/receipts.ts';
import { readBytes } from './app.ts';
import { routesUsing } from './route.ts';

const route = routesUsing<'main' | 'inbox' | 'queues' | 'masterKey' | 'apiUrl'>();

/** Calls from providers, which prove themselves by a secret in the URL. */
export const callbackRoutes = [
  ...(['GET', 'POST'] as const).map((method) =>
    route({
      method,
      path: '/v1/receipts/{owner}/{channel}/{account}',
      summary: method === 'GET' ? "Answer a provider's check of its receipt URL" : "Take a provider's receipts",
      access: 'open',
      params: z.object({ owner: z.string().max(64), channel: outsideChannel, account: z.string().max(64) }),
      query: z.looseObject({}),
      accepts: method === 'POST' ? ['*/*'] : undefined,
      produces: ['*/*'],
      async handle(services, { params, request }) {
        // Providers sign the URL that they were given, whatever host name the request has by now.
        const { pathname, search } = new URL(request.url);
        const call = {
          method,
          url: services.apiUrl + pathname + search,
          headers: request.headers,
          body: await readBytes(request),
        };
        return receiveWebhook(services, params, call);
      },
    }),
  ),
];

import * as z from 'zod';
import { outsideChannel } from '../contract/channels.ts';
import { receiveWebhook } from '../delivery/receipts.ts';
import { readSubscription, unsubscribe } from '../delivery/unsubscribe.ts';
import { escapeHtml } from '../scenes/escaping/markup.ts';
import { readBytes } from './app.ts';
import { routesUsing } from './route.ts';

const route = routesUsing<'main' | 'inbox' | 'queues' | 'masterKey' | 'apiUrl'>();
const link = z.looseObject({ token: z.string().max(1024) });

const WORDS = {
  en: { ask: 'Stop getting emails in this category?', button: 'Unsubscribe', done: 'You are unsubscribed.' },
  zh: { ask: '不再接收此类邮件？', button: '退订', done: '您已退订。' },
};

function page(request: Request, body: (words: typeof WORDS.en) => string): Response {
  const lang = request.headers.get('accept-language')?.startsWith('zh') ? 'zh' : 'en';
  const style =
    'body{color-scheme:light dark;font:18px/1.5 system-ui;max-width:28em;margin:20vh auto;padding:0 1em}button{font:inherit;padding:.4em 1.2em}';
  const html = `<!doctype html><html lang="${lang}"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${WORDS[lang].button}</title><style>${style}</style><main>${body(WORDS[lang])}</main>`;
  const policy = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'";
  return new Response(html, {
    headers: {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': policy,
      'cache-control': 'no-store',
    },
  });
}

/** Calls from providers and mail programs, which prove themselves by a secret in the URL. */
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
  route({
    method: 'GET',
    path: '/v1/unsubscribe',
    summary: 'Ask before unsubscribing. It changes nothing, because mail scanners follow links.',
    access: 'open',
    query: link,
    produces: ['text/html'],
    async handle(services, { query, request }) {
      const [, , category] = await readSubscription(services, query.token);
      return page(
        request,
        ({ ask, button }) =>
          `<h1>${escapeHtml(category)}</h1><form method="post"><p>${ask}</p><button>${button}</button></form>`,
      );
    },
  }),
  route({
    method: 'POST',
    path: '/v1/unsubscribe',
    summary: 'Unsubscribe with one click (RFC 8058)',
    access: 'open',
    query: link,
    produces: ['text/html'],
    async handle(services, { query, request }) {
      await unsubscribe(services, query.token);
      return page(request, ({ done }) => `<h1>${done}</h1>`);
    },
  }),
];

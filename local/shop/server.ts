import * as z from 'zod';
import type { Runtime } from '../runtime.ts';
import { json, type Reply, splitUrl, type WireRequest } from '../wire.ts';
import { openBackend, Visitor } from './backend.ts';
import { buildFiles } from './files.ts';

const OWN = '/_local/shop/';
/** The inbox items link to these. */
const PAGES = /^\/(orders\/[^/]+|coupons)?$/;
const TYPES: Record<string, string> = { html: 'text/html', js: 'text/javascript', css: 'text/css' };

const refuse = (status: number, code: string, detail: string) =>
  json({ status, code, detail }, status, 'application/problem+json');

/** Neither another site's request, nor one for a name that has been made to resolve to this machine. */
const isOwnPage = ({ headers: { host = '', origin, 'sec-fetch-site': site = 'none' } }: WireRequest) =>
  /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host) &&
  (!origin || origin === `http://${host}`) &&
  ['same-origin', 'none'].includes(site);

/** The demo shop: its page at /, and under /_local/shop what a real shop's server would do. */
export function openShop(runtime: Runtime, tenant: string) {
  const backend = openBackend(runtime, tenant);
  const policy = `default-src 'self'; img-src data:; connect-src 'self' ${new URL(runtime.wsUrl).origin}; frame-ancestors 'none'`;
  let files: ReturnType<typeof buildFiles> | undefined;

  async function file(name: string): Promise<Reply> {
    files ??= buildFiles();
    const found = (await files).find((each) => each.name === name);
    if (!found) return refuse(404, 'not_found', 'The shop has no such route');
    const headers = {
      'content-type': `${TYPES[name.split('.')[1] ?? '']}; charset=utf-8`,
      'content-security-policy': policy,
    };
    return { status: 200, headers, body: found.text };
  }

  async function answer(request: WireRequest, name: string, query: string): Promise<Reply> {
    if (!isOwnPage(request)) return refuse(403, 'forbidden', "Only the shop's own page, on loopback, may call this");
    const route = `${request.method} ${name}`;
    if (route === 'GET console') {
      const fragment = new URLSearchParams({ key: runtime.operatorKey, tenant });
      return { status: 302, headers: { location: `/console#${fragment}`, 'cache-control': 'no-store' } };
    }
    const handle = backend.get(route);
    if (!handle) return file(name);
    const visitor = Visitor.safeParse(Object.fromEntries(new URLSearchParams(query)));
    if (!visitor.success) return refuse(400, 'invalid_request', z.prettifyError(visitor.error));
    // The developer may have changed or deleted the demo's scenes.
    return handle(visitor.data).then(
      (result) => json(result ?? {}),
      (error) => refuse(502, 'refused', error.message),
    );
  }

  return (request: WireRequest): Promise<Reply> | undefined => {
    const { path, query } = splitUrl(request.url);
    if (path.startsWith(OWN)) return answer(request, path.slice(OWN.length), query);
    return request.method === 'GET' && PAGES.test(path) ? file('index.html') : undefined;
  };
}

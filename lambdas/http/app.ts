import { Hono } from 'hono/quick';
import * as z from 'zod';
import { text } from '../contract/fields.ts';
import { parseJson } from '../platform/json.ts';
import type { Paging } from '../platform/paging.ts';
import { check, Problem } from '../platform/problem.ts';
import { fitsInResponse } from '../platform/response-size.ts';
import { type Authenticating, authenticate } from './auth.ts';
import { responseTo } from './errors.ts';
import type { AnyRoute } from './route.ts';

const MAX_BYTES = 1024 * 1024;
const NOTHING = z.strictObject({});
const IdempotencyKey = text(256).min(1).optional();

/** Serves a route table: checks the caller, then the input, then runs the handler. */
export function createApp<S extends Authenticating>(services: S, routes: AnyRoute<NoInfer<S>>[]): Hono {
  const app = new Hono();
  for (const route of routes) {
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ':$1'), async ({ req }) => {
      try {
        const call = {
          caller: await authenticate(services, route, req.raw.headers),
          params: route.params && check(route.params, req.param()),
          query: check(route.query ?? NOTHING, req.query()),
          body: route.body && check(route.body, await readJson(req.raw, route.maxBytes)),
          idempotencyKey: check(IdempotencyKey, req.header('idempotency-key'), 'Idempotency-Key'),
          request: req.raw,
        };
        return await answer(services, route, call);
      } catch (error) {
        return responseTo(error as Error, `${route.method} ${route.path}`);
      }
    });
  }
  // API Gateway adds the CORS headers, but hands a preflight to the default route.
  app.options('*', () => new Response(null, { status: 204 }));
  app.notFound(({ req }) =>
    responseTo(new Problem('not_found', 'no_route', `There is no route ${req.method} ${req.path.slice(0, 200)}.`), ''),
  );
  return app;
}

/** A page that is too large to return is made again, shorter. Its cursor leads to the rest. */
async function answer<S>(
  services: S,
  route: AnyRoute<S>,
  call: Parameters<AnyRoute<S>['handle']>[1],
): Promise<Response> {
  const result = await route.handle(services, call);
  if (result instanceof Response) return result;
  if (!route.response) return new Response(null, { status: 204 });
  const body = JSON.stringify(result);
  const { limit = 1 } = (call.query ?? {}) as Partial<Paging>;
  if (limit > 1 && !fitsInResponse(body)) {
    return answer(services, route, { ...call, query: { ...(call.query as object), limit: Math.ceil(limit / 3) } });
  }
  const etag = route.versioned && { etag: `"${(result as { version: string }).version}"` };
  const headers = { 'content-type': 'application/json', 'cache-control': 'no-store', ...etag };
  return new Response(body, { status: route.status ?? 200, headers });
}

export async function readBytes(request: Request, maxBytes = MAX_BYTES): Promise<Buffer> {
  const bytes = Buffer.from(await request.arrayBuffer());
  if (bytes.length > maxBytes) throw new Problem('too_large', 'too_large', `body: must be at most ${maxBytes} bytes`);
  return bytes;
}

async function readJson(request: Request, maxBytes?: number): Promise<unknown> {
  return parseJson(new TextDecoder().decode(await readBytes(request, maxBytes)) || '{}');
}

import { handle } from '@hono/aws-lambda';
import { createApp } from '../http/app.ts';
import type { Authenticating } from '../http/auth.ts';
import type { AnyRoute } from '../http/route.ts';
import { lambda } from './lambda.ts';

export function serve<S extends Authenticating>(services: S, routes: AnyRoute<NoInfer<S>>[]) {
  const respond = handle(createApp(services, routes));
  return lambda((event: Parameters<typeof respond>[0]) => respond(event));
}

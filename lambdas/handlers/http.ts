import { handle } from '@hono/aws-lambda';
import type { Hono } from 'hono/quick';
import { lambda } from './lambda.ts';

export function serve(app: Hono) {
  const respond = handle(app);
  return lambda((event: Parameters<typeof respond>[0]) => respond(event));
}

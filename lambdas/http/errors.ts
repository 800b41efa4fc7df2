import { logError } from '../platform/log.ts';
import { Problem, type ProblemKind } from '../platform/problem.ts';

const STATUSES: Record<ProblemKind, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  stale: 412,
  too_large: 413,
  refused: 422,
};

const THROTTLED = /Throttl|ProvisionedThroughputExceeded|RequestLimitExceeded/;

function problemResponse(status: number, code: string, detail: string, headers: Record<string, string> = {}): Response {
  const body = JSON.stringify({ title: code.replaceAll('_', ' '), status, code, detail });
  return new Response(body, { status, headers: { 'content-type': 'application/problem+json', ...headers } });
}

export function responseTo(error: Error, route: string): Response {
  if (error instanceof Problem) {
    const challenge = error.kind === 'unauthenticated' ? { 'www-authenticate': 'Bearer' } : undefined;
    return problemResponse(STATUSES[error.kind], error.code, error.message, challenge);
  }
  logError('request_failed', error, { route });
  if (THROTTLED.test(error.name))
    return problemResponse(429, 'throttled', 'AWS is limiting the rate. Repeat the call.', { 'retry-after': '1' });
  return problemResponse(500, 'internal', 'Belfry could not finish the call. It is safe to repeat with the same key.');
}

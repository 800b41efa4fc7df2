import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import type { ProblemDetails } from '../../lambdas/contract/problems.ts';
import { backOff } from './back-off.ts';
import { BelfryError } from './error.ts';
import { toJson } from './wire.ts';

export interface ClientOptions {
  /** The stack's `HttpUrl`. */
  url: string;
  /** A tenant's API key, or the operator key. */
  apiKey: string;
  /** The tenant that the operator acts for. */
  tenant?: string;
  /** How often a call is repeated after no answer, a 429 or a 5xx. @default 4 */
  retries?: number;
  /** For each attempt. @default 30_000 */
  timeoutMs?: number;
  fetch?: typeof fetch;
  /** Reads each answer. @default JSON.parse */
  parseJson?: (text: string) => unknown;
}

export interface CallOptions {
  /** Without one, a key is made up for the call and shared by its attempts. */
  idempotencyKey?: string;
  /** For a scene, a layout or a partial: the version that was read, or null if there was none. Any other gives a 412. */
  ifMatch?: string | null;
  signal?: AbortSignal;
}

export interface RequestOptions extends CallOptions {
  query?: object;
  /** Sent as JSON, unless `contentType` is given. */
  body?: unknown;
  contentType?: string;
}

export type Requester = <T = unknown>(method: string, path: string, options?: RequestOptions) => Promise<T>;

const MAX_RETRY_AFTER_MS = 30_000;

function queryOf(query: object = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const pairs = given.map(([name, value]) => [name, value instanceof Date ? value.toISOString() : String(value)]);
  return pairs.length ? `?${new URLSearchParams(pairs)}` : '';
}

function parse(text: string, { parseJson = JSON.parse }: ClientOptions): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** No answer, or one that leaves open whether the call took effect. */
export const isLost = (status?: number) => status === undefined || status >= 500;

/** Gives a function that makes one call. Every call can be repeated, because a POST always carries a key. */
export function connect(options: ClientOptions): Requester {
  const { tenant, retries, timeoutMs = 30_000 } = options;
  const [url, apiKey] = [String(options.url).trim().replace(/\/+$/, ''), options.apiKey?.trim()];
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new TypeError(`url: must be an http or https URL, not ${JSON.stringify(options.url)}`);
  // Checked here, because the error of a bad header would quote the key.
  if (!/^[!-~]+$/.test(apiKey ?? '')) throw new TypeError('apiKey: must be an API key or the operator key');

  async function exchange(path: string, init: RequestInit, signal?: AbortSignal) {
    const limit = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]);
    try {
      const response = await (options.fetch ?? fetch)(url + path, { ...init, redirect: 'manual', signal: limit });
      return { response, text: await response.text() };
    } catch (cause) {
      signal?.throwIfAborted();
      return { cause: cause as Error & { cause?: { code?: string; message?: string } } };
    }
  }

  return async <T>(method: string, path: string, call: RequestOptions = {}) => {
    if (!path.startsWith('/')) throw new TypeError('path: must begin with /');
    const idempotencyKey = method === 'POST' ? call.idempotencyKey || randomUUID() : undefined;
    const body = call.contentType ? (call.body as BodyInit) : toJson(call.body);
    const headers = new Headers({
      authorization: `Bearer ${apiKey}`,
      ...(tenant && { 'belfry-tenant': tenant }),
      // A header holds only ASCII.
      ...(idempotencyKey && { 'idempotency-key': idempotencyKey.replace(/[^ -~]+/gu, encodeURIComponent) }),
      ...(call.ifMatch === null ? { 'if-none-match': '*' } : call.ifMatch && { 'if-match': `"${call.ifMatch}"` }),
      ...(body !== undefined && { 'content-type': call.contentType ?? 'application/json' }),
    });

    const target = path + queryOf(call.query);
    let inDoubt = false;
    let retryAfterMs = 0;

    async function attempt(): Promise<T> {
      const { response, text = '', cause } = await exchange(target, { method, headers, body }, call.signal);
      const status = response?.status;
      const isJson = response?.headers.get('content-type')?.includes('json');
      const answer = isJson ? parse(text, options) : undefined;
      if (response?.ok && (answer !== undefined || !text)) return answer as T;
      if (response?.ok && response.headers.get('content-type')?.startsWith('text/csv')) return text as T;
      // The attempt whose answer was lost has deleted it.
      if (status === 404 && method === 'DELETE' && inDoubt) return undefined as T;

      inDoubt ||= isLost(status);
      retryAfterMs = Math.min(Number(response?.headers.get('retry-after')) * 1000 || 0, MAX_RETRY_AFTER_MS);
      const { code, detail, message } = (answer ?? {}) as Partial<ProblemDetails> & { message?: string };
      const why = cause
        ? `${url} did not answer (${cause.cause?.code ?? cause.cause?.message ?? cause.message})`
        : `${url} answered ${status}${message ? ` (${message})` : ', and not as Belfry does'}`;
      const ownCode = cause ? 'unreachable' : status === 429 ? 'throttled' : 'unexpected_answer';
      throw new BelfryError(detail ?? why, { code: code ?? ownCode, status, idempotencyKey, ...(cause && { cause }) });
    }

    return pRetry(attempt, {
      ...backOff(retries),
      signal: call.signal,
      async shouldRetry({ error }) {
        if (!(error instanceof BelfryError && (isLost(error.status) || error.status === 429))) return false;
        // After an abort, p-retry throws the caller's reason in place of the timer's error.
        if (retryAfterMs > 0) await sleep(retryAfterMs, undefined, { signal: call.signal }).catch(() => {});
        return true;
      },
    });
  };
}

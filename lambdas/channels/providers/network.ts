import type * as z from 'zod';
import { parseKeepingDigits } from '../../platform/json.ts';
import { type CallProgress, fetchOnce } from './connections.ts';
import type { Outcome, OutgoingFile } from './provider.ts';

const TIMEOUT_MS = 8000;

/** Failures to find the host, connect to it or trust it. All come before the first byte of a request. */
const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ERR_TLS_CERT_ALTNAME_INVALID|CERT_\w+|\w*SELF_SIGNED_CERT\w*|UNABLE_TO_\w+)$/;

/** Two more such failures, which only their text tells from a later time-out or reset. */
const NEVER_ESTABLISHED = /did not establish a connection|before secure TLS connection was established/;

const UNREACHABLE: Outcome = { kind: 'retry', code: 'unreachable' };

export interface Answer {
  ok: boolean;
  status: number;
  headers: Headers;
  /** The body, or `undefined` if it is not JSON. */
  // biome-ignore lint/suspicious/noExplicitAny: each provider reads its own few fields, all as optional
  json: any;
}

/** A call has a second more for each megabyte of its files. */
export const deadline = (files: OutgoingFile[] = []) =>
  AbortSignal.timeout(files.reduce((ms, { bytes }) => ms + Math.ceil(bytes.length / 1024), TIMEOUT_MS));

/** Tells a request that surely never left from one that may have arrived. */
export function networkFailure(error: unknown): Outcome {
  const { name, message, cause } = error as Error;
  const { code = '', syscall, errors } = (cause ?? error) as NodeJS.ErrnoException & Partial<AggregateError>;
  // With several addresses to try, Node gathers the failure of each.
  if (NEVER_CONNECTED.test(code) || (errors?.[0]?.syscall ?? syscall) === 'connect') return UNREACHABLE;
  if (NEVER_ESTABLISHED.test(message)) return UNREACHABLE;
  // The AWS SDK calls a reset connection a TimeoutError too.
  const timedOut = (name === 'TimeoutError' || name === 'AbortError') && code !== 'ECONNRESET';
  return { kind: 'unknown', code: timedOut ? 'timeout' : 'connection_lost' };
}

/** Gives undefined for text that is not JSON. */
export function jsonIn(text: string): Answer['json'] {
  try {
    return parseKeepingDigits(text);
  } catch {
    return undefined;
  }
}

/** One request, by POST unless told otherwise. A redirect is not followed: it would take the credentials along. */
export async function callProvider(url: string, init: RequestInit): Promise<Answer | Outcome> {
  const progress: CallProgress = {};
  try {
    const response = await fetchOnce(
      url,
      { method: 'POST', ...init, redirect: 'manual', signal: init.signal ?? deadline() },
      progress,
    );
    const { ok, status, headers } = response;
    return { ok, status, headers, json: jsonIn(await response.text()) };
  } catch (error) {
    return progress.connecting ? UNREACHABLE : networkFailure(error);
  }
}

export function jsonRequest(body: unknown, headers: Record<string, string> = {}): RequestInit {
  return { headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(body) };
}

export function basicAuth(user: string, password: string) {
  return { authorization: `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` };
}

/** Adds the wait that a provider asked for to a retry. */
export function waitSeconds(outcome: Outcome, seconds: number | string | null): Outcome {
  const afterMs = Math.min(Number(seconds), 3600) * 1000;
  return outcome.kind === 'retry' && afterMs > 0 ? { ...outcome, afterMs } : outcome;
}

/** Reads a webhook's JSON array. An entry of another shape is passed over, so that it cannot hold up the rest. */
export function entriesOf<Entry>(body: Buffer, entry: z.ZodType<Entry>): Entry[] {
  return [jsonIn(body.toString())].flat().flatMap((item) => entry.safeParse(item).data ?? []);
}

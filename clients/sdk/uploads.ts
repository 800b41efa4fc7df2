import pRetry from 'p-retry';
import type { FileUpload } from '../../lambdas/contract/attachments.ts';
import { backOff } from './back-off.ts';
import { BelfryError } from './error.ts';
import { type CallOptions, type ClientOptions, isLost, type Requester } from './http.ts';
import type { Json } from './wire.ts';

export const bytesOf = (content: string | Uint8Array) =>
  (typeof content === 'string' ? Buffer.from(content) : content) as Uint8Array<ArrayBuffer>;

/** Puts bytes straight into S3, through a link that Belfry gave. */
export function putFile(
  { fetch: send = fetch, retries }: ClientOptions,
  url: string,
  body: BodyInit,
  signal?: AbortSignal,
) {
  async function attempt(): Promise<void> {
    const response = await send(url, { method: 'PUT', body, signal }).catch(() => undefined);
    await response?.body?.cancel();
    if (response?.ok) return;
    const facts = { code: response ? 'unexpected_answer' : 'unreachable', status: response?.status };
    throw new BelfryError(`S3 did not take the file (${response?.status ?? 'no answer'})`, facts);
  }
  return pRetry(attempt, {
    ...backOff(retries),
    signal,
    shouldRetry: ({ error }) => error instanceof BelfryError && isLost(error.status),
  });
}

export const fileCalls = (request: Requester, options: ClientOptions) => ({
  /** Uploads a file to attach to emails. Its `id` goes into a message's `attachments` as `file`. */
  async upload(content: string | Uint8Array, { contentType }: { contentType: string }, call: CallOptions = {}) {
    const bytes = bytesOf(content);
    const body = { contentType, size: bytes.length };
    const { id, uploadUrl } = await request<Json<typeof FileUpload>>('POST', '/v1/files', { ...call, body });
    await putFile(options, uploadUrl, bytes, call.signal);
    return { id };
  },
});

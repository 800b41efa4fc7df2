// A send is never repeated here, so it must not take an idle connection: the server may have closed that while Lambda
// was frozen, and the reset would look just like a lost answer. Each call opens its own.
import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import { setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';

// Node gives each of a host's addresses but the last 250 ms, which is less than a round trip to a distant provider.
setDefaultAutoSelectFamilyAttemptTimeout(1500);

/** With any limit on sockets, Node would pass a used one to a request that is waiting. */
const agent = { keepAlive: false, maxSockets: Infinity };

/** For an AWS client whose calls send a message. AWS does not deduplicate those, so a retry could send twice. */
export const SEND_ONCE = {
  maxAttempts: 1,
  requestHandler: { connectionTimeout: 5000, httpAgent: agent, httpsAgent: agent },
};

/** `connecting` holds from when `fetch` takes a request until it writes the first byte. */
export interface CallProgress {
  connecting?: boolean;
}

// A time-out or a reset does not say how far the request had got, but Node's fetch reports that on these channels.
const current = new AsyncLocalStorage<CallProgress>();
const progressOf = new WeakMap<object, CallProgress>();
const requestIn = (message: unknown) => (message as { request: object }).request;

subscribe('undici:request:create', (message) => {
  const progress = current.getStore();
  if (!progress) return;
  progress.connecting ??= true;
  progressOf.set(requestIn(message), progress);
});
subscribe('undici:client:sendHeaders', (message) => {
  const progress = progressOf.get(requestIn(message));
  if (progress) progress.connecting = false;
});

export function fetchOnce(url: string, init: RequestInit, progress: CallProgress): Promise<Response> {
  const headers = { ...Object.fromEntries(new Headers(init.headers)), connection: 'close' };
  return current.run(progress, () => fetch(url, { ...init, headers }));
}

import type { Frame } from '../../lambdas/contract/inbox.ts';
import { backOff, type OnNudge } from './retry.ts';

/** API Gateway closes a socket after ten idle minutes, and many proxies after five. */
const HEARTBEAT_MS = 240_000;
const ANSWER_MS = 10_000;

/** `live` says whether the socket is open. */
export type SocketListener = (live: boolean, frame?: Frame) => void;

/** Keeps a socket open until `signal` aborts. `address` gives its URL, with a token that is still good. */
export async function keepSocket(
  address: () => Promise<string>,
  report: SocketListener,
  onNudge: OnNudge,
  signal: AbortSignal,
) {
  for (let failures = 0; !signal.aborted; failures++) {
    const began = Date.now();
    await address()
      .then((url) => (signal.aborted ? undefined : listen(new WebSocket(url), report, onNudge, signal)))
      .catch(() => {});
    if (signal.aborted) return;
    report(false);
    // One that closes as soon as it opens is a failure too.
    if (Date.now() - began > 3 * ANSWER_MS) failures = 0;
    await backOff(failures, onNudge, signal);
  }
}

const listen = (socket: WebSocket, report: SocketListener, onNudge: OnNudge, signal: AbortSignal) =>
  new Promise<void>((resolve) => {
    const open = new AbortController();
    const heartbeat = setInterval(ping, HEARTBEAT_MS);
    let deadline: ReturnType<typeof setTimeout> | undefined = setTimeout(end, ANSWER_MS);

    // A dead connection can take minutes to fire `close`, so this does not wait for it.
    function end() {
      clearInterval(heartbeat);
      clearTimeout(deadline);
      open.abort();
      socket.close();
      resolve();
    }
    function ping() {
      if (deadline) return;
      deadline = setTimeout(end, ANSWER_MS);
      socket.send('{"type":"ping"}');
    }
    function hear({ data }: Event & { data?: string }) {
      clearTimeout(deadline);
      deadline = undefined;
      // Opening counts as a change, since nothing announced those made before it.
      const frame = data ? JSON.parse(data) : { type: 'inbox.changed' };
      if (frame.type === 'inbox.changed') report(true, frame);
    }
    socket.addEventListener('open', hear, open);
    socket.addEventListener('message', hear, open);
    socket.addEventListener('close', end, open);
    signal.addEventListener('abort', end, open);
    onNudge(ping, open.signal);
  });

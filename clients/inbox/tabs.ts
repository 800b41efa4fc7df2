import type { Frame } from '../../lambdas/contract/inbox.ts';
import type { OnNudge } from './retry.ts';
import { keepSocket } from './socket.ts';

const ROLL_CALL_MS = 2000;

/** What one tab tells the user's other tabs. */
export interface News<Summary> {
  at: number;
  live?: boolean;
  frame?: Frame;
  /** Fetched at `at`, which saves the hidden tabs from fetching it. */
  summary?: Summary;
  /** Asks the tab that has the socket to answer. */
  calling?: true;
}

/**
 * Has one of a user's tabs hold the socket for all of them, or each its own where there are no Web Locks.
 * Gives a function that tells the others something.
 */
export function joinTabs<Summary>(
  name: string,
  address: () => Promise<string>,
  hear: (news: News<Summary>) => void,
  onNudge: OnNudge,
  signal: AbortSignal,
) {
  const locks = globalThis.navigator?.locks;
  const channel = new BroadcastChannel(name);
  const tell = (news: News<Summary>) => signal.aborted || channel.postMessage(news);
  let term: AbortController | undefined;
  let leading = false;
  let live = false;
  let silence: ReturnType<typeof setTimeout> | undefined;

  function report(isLive: boolean, frame?: Frame) {
    live = isLive;
    const news = { at: Date.now(), live, frame };
    if (locks) tell(news);
    hear(news);
  }

  function stand(steal?: true) {
    term?.abort();
    const mine = new AbortController();
    term = mine;
    const lead = () => {
      clearTimeout(silence);
      leading = true;
      return keepSocket(address, report, onNudge, mine.signal);
    };
    if (!locks) return void lead();
    locks.request(name, steal ? { steal } : { signal: mine.signal }, lead).catch((error) => {
      if (mine.signal.aborted) return;
      leading = live = false;
      // Anything but a theft means that this frame may not use locks.
      if (error.name === 'AbortError') stand();
      else void lead();
    });
  }

  /** A phone suspends background tabs and leaves them their locks, so a leader that does not answer is replaced. */
  function callRoll() {
    if (leading) return;
    clearTimeout(silence);
    silence = setTimeout(stand, ROLL_CALL_MS, true);
    tell({ at: Date.now(), calling: true });
  }

  channel.onmessage = ({ data }: MessageEvent<News<Summary>>) => {
    if (data.live !== undefined) clearTimeout(silence);
    if (!data.calling) hear(data);
    else if (leading) tell({ at: Date.now(), live });
  };
  signal.addEventListener('abort', () => {
    clearTimeout(silence);
    term?.abort();
    channel.close();
  });
  onNudge(callRoll, signal);
  stand();
  callRoll();
  return tell;
}

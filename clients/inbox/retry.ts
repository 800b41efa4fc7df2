const MAX_WAIT_MS = 120_000;

/** Hurries whatever is waiting to try again: the network is back, the tab is in view, or the user asked. */
export function createNudges() {
  const nudges = new EventTarget();
  return {
    nudge: () => nudges.dispatchEvent(new Event('nudge')),
    onNudge: (listener: () => void, signal: AbortSignal) => nudges.addEventListener('nudge', listener, { signal }),
  };
}
export type OnNudge = ReturnType<typeof createNudges>['onNudge'];

/** Waits longer after each failure, by a random share, so that browsers cut off together do not return together. */
export const backOff = (failures: number, onNudge: OnNudge, signal: AbortSignal) =>
  new Promise<void>((resolve) => {
    const waiting = new AbortController();
    const timer = setTimeout(end, Math.min(1000 * 2 ** failures, MAX_WAIT_MS) * (0.25 + Math.random() * 0.75));
    function end() {
      clearTimeout(timer);
      waiting.abort();
      resolve();
    }
    onNudge(end, waiting.signal);
    signal.addEventListener('abort', end, { signal: waiting.signal });
    if (signal.aborted) end();
  });

/**
 * Gives a function that has `run` succeed once more. Runs never overlap, and requests made during one share the next.
 * p-retry does not fit here: a nudge could not cut its wait short, and it gives up at most TypeErrors.
 */
export function persistently(run: () => Promise<unknown>, onNudge: OnNudge, signal: AbortSignal) {
  let wanted = false;
  let running = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    for (let failures = 0; wanted && !signal.aborted; ) {
      wanted = false;
      try {
        await run();
        failures = 0;
      } catch {
        wanted = true;
        await backOff(failures++, onNudge, signal);
      }
    }
    running = false;
  };
}

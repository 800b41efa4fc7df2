import { useEffect, useRef, useState } from 'preact/hooks';

export interface Loading<T> {
  data?: T;
  error?: Error;
  reload(): void;
}

const watchers = new Set<() => void>();

/** Has everything on the page fetch itself again, after a change. */
export function refresh(): void {
  for (const reload of watchers) reload();
}

interface LoadOptions<T> {
  /** Seconds until the next fetch, or false for none. A hidden tab does not fetch. */
  poll?(data: T): number | false;
  /** Waits for typing to pause, and shows the last answer meanwhile. */
  typing?: boolean;
  /** `load` changes something, so `refresh` must not repeat it. */
  once?: boolean;
}

/** Runs `load` whenever `subject` changes. An answer that a later call has overtaken is dropped. */
export function useLoad<T>(load: () => Promise<T>, subject: unknown = null, options: LoadOptions<T> = {}): Loading<T> {
  const key = JSON.stringify(subject);
  const [state, setState] = useState<{ key: string; data?: T; error?: Error }>({ key });
  const [round, setRound] = useState(0);
  const reload = () => setRound((count) => count + 1);

  useEffect(() => {
    let live = true;
    let timer = setTimeout(run, options.typing && state.key !== key ? 250 : 0);
    let latest = state.key === key ? state.data : undefined;

    async function run() {
      let error: Error | undefined;
      try {
        if (!document.hidden || latest === undefined || !options.poll) latest = await load();
      } catch (caught) {
        error = caught as Error;
      }
      if (!live) return;
      setState((before) => ({ key, error, data: latest === undefined && options.typing ? before.data : latest }));
      const seconds = latest !== undefined && options.poll?.(latest);
      if (seconds) timer = setTimeout(run, seconds * 1000);
    }

    if (!options.once) watchers.add(reload);
    return () => {
      live = false;
      clearTimeout(timer);
      watchers.delete(reload);
    };
  }, [key, round]);

  return state.key === key || options.typing ? { data: state.data, error: state.error, reload } : { reload };
}

/** Calls back when `value` changes, and not when it is first seen. */
export function useChange(value: unknown, changed: () => void): void {
  const now = JSON.stringify(value);
  const last = useRef(now);
  useEffect(() => {
    if (last.current !== now) changed();
    last.current = now;
  }, [now]);
}

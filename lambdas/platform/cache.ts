import { LRUCache } from 'lru-cache';

/** For every cache with a `ttl`. The library's own clock is monotonic, and may stand still while Lambda is frozen. */
export const BY_WALL_CLOCK = { perf: { now: () => Date.now() }, ttlResolution: 0 };

/**
 * Remembers what `load` gives for a key. Callers share one load, whose age counts from its start; a failure is not
 * kept.
 */
export function cache<T>(options: { max: number; ttl?: number }): (key: string, load: () => Promise<T>) => Promise<T> {
  const entries = new LRUCache<string, Promise<T>>({ ...options, ...BY_WALL_CLOCK });
  return (key, load) => {
    let entry = entries.get(key);
    if (!entry) {
      entry = load();
      entries.set(key, entry);
      entry.catch(() => entries.delete(key));
    }
    return entry;
  };
}

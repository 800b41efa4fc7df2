import { LRUCache } from 'lru-cache';

/**
 * Remembers what `load` gives for a key. Callers share one load, whose age counts from its start; a failure is not
 * kept.
 */
export function cache<T>(options: { max: number; ttl?: number }): (key: string, load: () => Promise<T>) => Promise<T> {
  const entries = new LRUCache<string, Promise<T>>({ ...options, ttlResolution: 0 });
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

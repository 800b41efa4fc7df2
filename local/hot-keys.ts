import { LRUCache } from 'lru-cache';

/** Capacity taken from one partition key of a table, or of one of its global indexes. */
export interface KeyUse {
  table: string;
  index?: string;
  partition: string;
  kind: 'read' | 'write';
  units: number;
}

export type HotKeys = ReturnType<typeof createHotKeys>;

/** A partition takes three times as many read units as write units. */
const loadOf = (use?: KeyUse) => (use ? use.units / (use.kind === 'read' ? 3 : 1) : 0);

/** Follows which key of the tables, and which of their global indexes, comes closest to a partition's limit. */
export function createHotKeys() {
  // A key that rests while this many others are used is not hot, and starts again from nothing.
  const totals = new LRUCache<string, number>({ max: 50_000 });
  let hottest: { partition?: KeyUse; index?: KeyUse } = {};
  return {
    add(use: KeyUse): void {
      const name = `${use.kind} ${use.table} ${use.index} ${use.partition}`;
      const total = { ...use, units: (totals.get(name) ?? 0) + use.units };
      totals.set(name, total.units);
      const among = use.index ? 'index' : 'partition';
      if (loadOf(total) > loadOf(hottest[among])) hottest[among] = total;
    },
    read: () => ({ ...hottest }),
    reset(): void {
      totals.clear();
      hottest = {};
    },
  };
}

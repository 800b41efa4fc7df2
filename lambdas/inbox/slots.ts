import { LAST, readSlot } from '../notifications/positions.ts';
import type { Key, Table } from '../platform/table.ts';
import { hasExpired, lapsed } from '../platform/time.ts';

export type SlotEntry = Key & ReturnType<typeof readSlot> & { expiresAt?: number; ttl?: number };

export const isOver = (item: { expiresAt?: number; ttl?: number }) => lapsed(item) || hasExpired(item);

const FIRST_PAGE = 64;

/**
 * Walks the slots under `prefix`, newest first within each run and only below the position `before`. When
 * `visit` has had enough of a run the walk jumps to the next, so the cost follows the number of categories
 * and what is visited, never the size of the inbox.
 */
export async function walkSlots(
  inbox: Table,
  { pk, prefix, before }: { pk: string; prefix: string; before?: string },
  visit: (entry: SlotEntry) => 'more' | 'next run' | 'stop',
): Promise<void> {
  const finished = new Set<string>();
  let [to, limit] = [prefix + LAST, FIRST_PAGE];
  for (;;) {
    const query = { index: 'slot', partition: pk, from: prefix, to, descending: true, limit } as const;
    const { items, next } = await inbox.query<Key & { slot: string }>(query);
    for (const item of items) {
      const entry = { ...item, ...readSlot(item.slot) };
      if (item.slot === to || finished.has(entry.run) || (before && entry.position >= before)) continue;
      const verdict = visit(entry);
      if (verdict === 'stop') return;
      if (verdict === 'next run') finished.add(entry.run);
    }
    if (!next) return;
    const slot = String(next.slot);
    const { run, position } = readSlot(slot);
    if (finished.has(run)) [to, limit] = [run, FIRST_PAGE];
    else if (before && position > before) to = run + before;
    else [to, limit] = [slot, Math.min(4 * limit, 1024)];
  }
}

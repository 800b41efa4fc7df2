// Who got, read and acknowledged one announcement or notice: an entry for each user, and totals that stay exact.
import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import pMap from 'p-map';
import { expr } from '../platform/expression.ts';
import { shardOf, shards } from '../platform/ids.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import { nameOf } from '../platform/table.ts';

/** Names a ledger. `owner` is the sender's tenant, or `*`. */
export interface LedgerId {
  owner: string;
  id: string;
}

/** Facts only ever accumulate, so posting them again, or out of order, changes nothing. */
export interface Facts {
  handle: string;
  tenant?: string;
  user?: string;
  taskId?: string;
  expandedAt?: number;
  deliveredAt?: number;
  readAt?: number;
  dismissedAt?: number;
  acknowledgedAt?: number;
  late?: true;
  remindedAt?: number;
  ttl?: number;
}

/** Its sort key is the user's handle. */
export interface LedgerEntry extends Item, Omit<Facts, 'handle'> {
  /** The `seq` of its tally when this version was counted. */
  seq: number;
  /** Lists the recipients who have not acknowledged. */
  lookupKey?: string;
  lookupOrder?: string;
}

const STAGES = ['acknowledged', 'read', 'dismissed', 'delivered', 'expanded'] as const;
type StageCounts = Record<(typeof STAGES)[number] | 'late', number>;

/**
 * Counts a share of the entries. One write both moves the counts and keeps the changed entries in `last`, and
 * the next writer stores those first if a crash left them unstored. So nothing is counted twice or missed.
 */
interface LedgerTally extends Item {
  seq: number;
  counts: StageCounts;
  last: LedgerEntry[];
}

const [ENTRY_SHARDS, TALLIES, TALLY_PARTITIONS] = [16, 64, 4];
/** Keeps `last` far below the size limit of an item. */
const PER_POST = 100;
const NONE: StageCounts = { acknowledged: 0, read: 0, dismissed: 0, delivered: 0, expanded: 0, late: 0 };

const entryPartition = ({ owner, id }: LedgerId, shard: number) => `ledger#${owner}#${id}#${shard}`;
const tallyPartition = ({ owner, id }: LedgerId, tally: number) => `tally#${owner}#${id}#${tally % TALLY_PARTITIONS}`;

export const entryPartitions = (ledger: LedgerId) => shards(ENTRY_SHARDS).map((shard) => entryPartition(ledger, shard));
export const entryKey = (ledger: LedgerId, handle: string): Key => ({
  pk: entryPartition(ledger, shardOf(handle, ENTRY_SHARDS)),
  sk: handle,
});

/** The furthest that a user has come. */
export const stageOf = (entry: LedgerEntry) => STAGES.find((stage) => entry[`${stage}At`]) ?? 'expanded';

async function talliesOf(main: Table, ledger: LedgerId): Promise<LedgerTally[]> {
  const read = (shard: number) => main.queryAll<LedgerTally>({ partition: tallyPartition(ledger, shard) });
  return (await Promise.all(shards(TALLY_PARTITIONS).map(read))).flat();
}

export async function countsOf(main: Table, ledger: LedgerId): Promise<StageCounts> {
  const sum = { ...NONE };
  for (const { counts } of await talliesOf(main, ledger)) {
    for (const name of [...STAGES, 'late'] as const) sum[name] += counts[name];
  }
  return sum;
}

/** Stores the entries that a broken post counted and left unstored, for when no later post may come to do it. */
export async function mendLedger(main: Table, ledger: LedgerId): Promise<void> {
  const counted = (await talliesOf(main, ledger)).flatMap(({ last }) => last);
  const stored = new Map((await main.getAll<LedgerEntry>(counted)).map((entry) => [entry.sk, entry]));
  await storeEntries(main, counted.filter(newerThan(stored)));
}

const newerThan = (stored: Map<string, LedgerEntry>) => (entry: LedgerEntry) =>
  (stored.get(entry.sk)?.seq ?? 0) < entry.seq;

/** Takes at most one set of facts for each user. */
export async function post(main: Table, ledger: LedgerId, list: Facts[]): Promise<void> {
  const postShare = async ([tally, share]: [number, Facts[]]) => {
    const key = { pk: tallyPartition(ledger, tally), sk: String(tally) };
    for (let start = 0; start < share.length; start += PER_POST) {
      await locks.memo(nameOf(key))(() => postToTally(main, ledger, key, share.slice(start, start + PER_POST)));
    }
  };
  const shares = Map.groupBy(list, ({ handle }) => shardOf(handle, TALLIES));
  await pMap(shares, postShare, { concurrency: 4 });
}

/**
 * An instance runs neighbouring batches side by side. Racing for one tally, they would only redo each other's writes.
 */
const locks = new LRUCache<string, LimitFunction>({ max: 1000, memoMethod: () => pLimit(1) });

async function postToTally(main: Table, ledger: LedgerId, key: Key, list: Facts[]): Promise<void> {
  const { item, written } = await main.change<LedgerTally>(key, async (tally) => {
    const { last = [], counts = NONE, seq = 0 } = tally ?? {};
    const stored = await main.getAll<LedgerEntry>([...last, ...list.map(({ handle }) => entryKey(ledger, handle))]);
    const known = new Map(stored.map((entry) => [entry.sk, entry]));
    const unstored = last.filter(newerThan(known));
    await storeEntries(main, unstored);
    for (const entry of unstored) known.set(entry.sk, entry);

    const next: LedgerTally = { ...key, seq: seq + 1, counts: { ...counts }, last: [] };
    for (const facts of list) {
      const before = known.get(facts.handle);
      const after = withFacts(before ?? { ...entryKey(ledger, facts.handle), seq: 0 }, facts);
      if (isDeepStrictEqual(before, after)) continue;
      if (before) count(next.counts, before, -1);
      count(next.counts, after, 1);
      const listed = after.expandedAt && !after.acknowledgedAt;
      const listing = { lookupKey: listed ? after.pk : undefined, lookupOrder: listed ? after.sk : undefined };
      next.last.push({ ...after, ...listing, seq: next.seq });
    }
    return next.last.length ? next : undefined;
  });
  if (!written || !item) return;
  await storeEntries(main, item.last);
  // Every reading of the totals would pay for a long list. If another writer came first, it has replaced the list.
  if (item.last.length > 4) await main.replace(item, { ...item, last: [] });
}

/** The first time of anything stands, except that of the latest reminder. */
function withFacts(entry: LedgerEntry, { handle: _, ...facts }: Facts): LedgerEntry {
  const given = Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined));
  const remindedAt = Math.max(entry.remindedAt ?? 0, facts.remindedAt ?? 0);
  return { ...given, ...entry, ...(remindedAt && { remindedAt }) };
}

function count(counts: StageCounts, entry: LedgerEntry, by: number): void {
  counts[stageOf(entry)] += by;
  if (entry.late) counts.late += by;
}

async function storeEntries(main: Table, entries: LedgerEntry[]): Promise<void> {
  const store = (entry: LedgerEntry) => main.put(entry, expr`attribute_not_exists(#pk) OR #seq < ${entry.seq}`);
  await pMap(entries, store, { concurrency: 5 });
}

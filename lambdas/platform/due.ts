import { LANES } from '../contract/vocabulary.ts';
import { fingerprint, shardOf, shards } from './ids.ts';
import type { Key } from './table.ts';
import { MINUTE } from './time.ts';

/** Each lane has a clock of its own. So have timed and bulk rows, of which a million can fall due at once. */
export const CLOCKS = [...LANES, 'bulk'] as const;
export type Clock = (typeof CLOCKS)[number];

const SHARDS = 16;

/** How far ahead work goes into a queue: the time between two runs of the sweeper. */
export const HORIZON = MINUTE;
/** How long after its time queued work falls due again, in case its message was lost. */
export const GRACE = 2 * MINUTE;

/** The attributes that put an item in the `due` index. */
export interface Due {
  clock?: string;
  dueAt?: number;
}

export const NOT_DUE = { clock: undefined, dueAt: undefined };

export const due = (clock: Clock, { pk, sk }: Key, dueAt: number): Required<Due> => ({
  clock: `${clock}#${shardOf(fingerprint(pk, sk), SHARDS)}`,
  dueAt: Math.round(dueAt),
});

export const shardsOf = (clock: Clock): string[] => shards(SHARDS).map((shard) => `${clock}#${shard}`);

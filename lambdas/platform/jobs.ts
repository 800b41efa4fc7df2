import type { OutsideChannel } from '../contract/vocabulary.ts';
import type { Key } from './table.ts';

/** An event as EventBridge hands it to a queue. */
export interface BusEvent {
  id: string;
  source: string;
  'detail-type': string;
  time: string;
  detail: unknown;
}

/** Tells a user's sockets of a change to one item. `signal` begins with the alert's level. */
export type InboxAlert = Key & { signal: string };

/** A queue message. Events aside, a job only points at stored state, so repeating or losing one is harmless. */
export type Job =
  /** Some of the scenes that an event starts. The event is kept as the text that arrived. */
  | { job: 'event'; event: string; scenes: string[] }
  | { job: 'send'; row: Key; channel: OutsideChannel; hops: number }
  | { job: 'release' | 'report' | 'record' | 'forget'; row: Key }
  | { job: 'alert'; rows: InboxAlert[] }
  /** A page of the backlog on one shard of a schedule partition, which is dropped after `until`. */
  | { job: 'catch-up'; clock: string; rows: Key[]; until: number }
  /** An item of the main table whose time has come. */
  | { job: 'due'; item: Key; hops?: number };

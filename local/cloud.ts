import type { Iam } from './aws/iam.ts';
import type { Clock } from './clock.ts';
import type { Database } from './database.ts';
import type { LogLine } from './journal.ts';
import type { Meter } from './meter.ts';
import type { Stack } from './template.ts';

/** What every local service stands on. */
/** What a benchmark can watch beyond the meter's totals. */
export interface Probes {
  /** Capacity taken from one partition key of a table, or of one of its global indexes. */
  onCapacity?(use: { table: string; index: string; partition: string; kind: 'read' | 'write'; units: number }): void;
  onInvocation?(run: { instance: object; function: string; memoryMb: number; cpuMs: number; heapBytes: number }): void;
}

export interface Cloud {
  probes: Probes;
  stack: Stack;
  database: Database;
  clock: Clock;
  iam: Iam;
  meter: Meter;
  /** Aborted when the runtime closes. */
  closing: AbortSignal;
  log(line: LogLine): void;
}

import type { Iam } from './aws/iam.ts';
import type { LocalClock } from './clock.ts';
import type { Database } from './database.ts';
import type { HotKeys } from './hot-keys.ts';
import type { LogLine } from './journal.ts';
import type { Meter } from './meter.ts';
import type { Stack } from './template.ts';

/** What a benchmark can watch beyond the meter. */
export interface Probes {
  onInvocation?(run: { instance: object; function: string; memoryMb: number; cpuMs: number; heapBytes: number }): void;
}

/** What every local service stands on. */
export interface Cloud {
  probes: Probes;
  stack: Stack;
  database: Database;
  clock: LocalClock;
  iam: Iam;
  meter: Meter;
  hotKeys: HotKeys;
  /** Aborted when the runtime closes. */
  closing: AbortSignal;
  log(line: LogLine): void;
}

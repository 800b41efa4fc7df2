import type { Iam } from './aws/iam.ts';
import type { Clock } from './clock.ts';
import type { Database } from './database.ts';
import type { LogLine } from './journal.ts';
import type { Meter } from './meter.ts';
import type { Stack } from './template.ts';

/** What every local service stands on. */
export interface Cloud {
  stack: Stack;
  database: Database;
  clock: Clock;
  iam: Iam;
  meter: Meter;
  /** Aborted when the runtime closes. */
  closing: AbortSignal;
  log(line: LogLine): void;
}

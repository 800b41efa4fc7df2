import { OUTSIDE_CHANNELS } from '../contract/vocabulary.ts';
export const COUNTS = [
  'succeeded',
  'failed',
  // Those of the failed whose provider gave no answer.
  'unanswered',
  'skipped',
  'retries',
  'failedBatches',
  'openBatches',
  // Those that are running, or have a time to run again.
  'activeBatches',
  // Recipients in batches that have been released and have not yet had their turn.
  'backlog',
  'written',
  ...OUTSIDE_CHANNELS,
] as const;

/** A sum of batches. It is always worked out afresh, since a counter that is added to counts a retry twice. */
export type Tally = Record<(typeof COUNTS)[number], number> & {
  retryAt?: number;
  error?: { at: number; text: string };
  ranAt?: number;
};

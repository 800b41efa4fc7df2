import type { Lane } from '../contract/vocabulary.ts';
import { MINUTE, SECOND } from '../platform/time.ts';

const DEFAULT_RETRIES = 10;
const QUICK_RETRIES = [2 * SECOND, 8 * SECOND];

/**
 * The wait before retry number `round`, counted from 0, or undefined when they are used up. `jitter` is from 0 to 1.
 */
export function retryDelay(
  lane: Lane,
  round: number,
  retries = DEFAULT_RETRIES,
  jitter = Math.random(),
): number | undefined {
  const quick = lane === 'transactional' && retries > 0 ? QUICK_RETRIES : [];
  const slow = round - quick.length;
  if (slow >= retries) return undefined;
  return Math.round((quick[round] ?? 2 ** (slow + 1) * MINUTE) * (0.8 + 0.2 * jitter));
}

import type { World } from '../world.ts';
import type { Ledger } from './ledger.ts';

export interface Stage {
  world: World;
  ledger: Ledger;
  round: number;
  /** Some seconds after the round began, in RFC 3339. */
  time(inSeconds: number): string;
  atEnd(cleanup: () => void): void;
}

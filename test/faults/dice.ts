import { hash } from 'node:crypto';

/** A number in [0, 1) that depends on its arguments and on nothing else. */
export const draw = (...parts: unknown[]): number =>
  hash('sha1', JSON.stringify(parts), 'buffer').readUInt32BE() / 2 ** 32;

export const among = <T>(list: readonly T[], at: number): T => list[Math.floor(at * list.length)];

/** A sequence of draws, for choices that are made in a fixed order. */
export function dice(...seed: unknown[]) {
  let count = 0;
  const next = () => draw(...seed, count++);
  return {
    odds: (chance: number) => next() < chance,
    between: (low: number, high: number) => low + Math.floor(next() * (high - low + 1)),
    pick: <T>(list: readonly T[]) => among(list, next()),
    some: <T>(list: readonly T[], size: number) =>
      list
        .map((each) => ({ each, order: next() }))
        .sort((a, b) => a.order - b.order)
        .slice(0, size)
        .map(({ each }) => each),
  };
}

export type Dice = ReturnType<typeof dice>;

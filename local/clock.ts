import type { Database } from './database.ts';

export type LocalClock = ReturnType<typeof createClock>;

/** Real time plus an offset that only grows. The functions read the same offset from shared memory. */
export function createClock(database: Database) {
  const offset = new BigInt64Array(new SharedArrayBuffer(8));
  Atomics.store(offset, 0, BigInt(database.setting('clock') ?? 0));
  return {
    offset,
    now: () => Date.now() + Number(Atomics.load(offset, 0)),
    advance(seconds: number): void {
      Atomics.add(offset, 0, BigInt(Math.round(seconds * 1000)));
      database.save('clock', String(Atomics.load(offset, 0)));
    },
  };
}

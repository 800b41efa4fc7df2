import type { Options } from 'p-retry';

/** For p-retry: waits about 0.2 seconds before the first repeat, and twice as long before each next one. */
export const backOff = (retries = 4) =>
  ({
    // p-retry throws at a count that is not whole, such as the NaN of an unset variable.
    retries: Math.max(0, Math.floor(retries)) || 0,
    // `randomize` multiplies each wait by 1 to 2.
    minTimeout: 135,
    maxTimeout: 7500,
    randomize: true,
  }) satisfies Options;

import pRetry from 'p-retry';

/** A call that went through and still left work undone: another writer came first, or part of a batch was refused. */
export class Unfinished extends Error {
  override name = 'Unfinished';
}

/**
 * Repeats `attempt`, with a growing wait, for as long as it throws `Unfinished`. The SDK retries other faults itself.
 */
export const untilFinished = <T>(attempt: (number: number) => Promise<T>, { retries = 19, minTimeout = 2 } = {}) =>
  pRetry(attempt, {
    retries,
    minTimeout,
    maxTimeout: 500,
    randomize: true,
    shouldRetry: ({ error }) => error instanceof Unfinished,
  });

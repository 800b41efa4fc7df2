import pMap from 'p-map';

/** One failure stops no other, and is thrown when all have ended. */
export async function settleAll<T>(
  list: T[],
  work: (each: T, index: number) => unknown,
  concurrency = 4,
): Promise<void> {
  await pMap(list, work, { concurrency, stopOnError: false }).catch(({ errors }: AggregateError) => {
    throw errors[0];
  });
}

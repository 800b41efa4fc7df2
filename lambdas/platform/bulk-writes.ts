let line: Promise<unknown> = Promise.resolve();

/** Bulk writes take turns within an instance, which keeps them from bursting and leaves sockets to its other jobs. */
export function bulkWrites<T>(work: () => Promise<T>): Promise<T> {
  const result = line.then(work);
  line = result.catch(() => undefined);
  return result;
}

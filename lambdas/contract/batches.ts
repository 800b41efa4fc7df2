const MAX_ENTRIES = 10;
const MAX_BYTES = 1_000_000;

/** Groups entries as both `SendMessageBatch` and `PutEvents` take them: ten at most, and under a megabyte. */
export function inBatches<T>(entries: T[], textOf: (entry: T) => string): T[][] {
  const batches: T[][] = [];
  let room = 0;
  for (const entry of entries) {
    const bytes = Buffer.byteLength(textOf(entry));
    const open = batches.at(-1);
    if (open && open.length < MAX_ENTRIES && bytes <= room) open.push(entry);
    else {
      batches.push([entry]);
      room = MAX_BYTES;
    }
    room -= bytes;
  }
  return batches;
}

/** Lambda returns 6 MiB at most, and that holds the headers too. */
const MAX_BYTES = 6_000_000;

/** A body travels as a string inside Lambda's own JSON, and so is escaped once more. */
export const fitsInResponse = (body: string): boolean =>
  body.length < MAX_BYTES / 6 || Buffer.byteLength(JSON.stringify(body)) <= MAX_BYTES;

import { timingSafeEqual } from 'node:crypto';
import * as z from 'zod';

/** Text as pasted from a provider's console, often with a line break after it. */
export const pasted = (shape: RegExp, expected: string) => z.string().trim().regex(shape, `must be ${expected}`);

/** Safe in a header as it stands. */
export const secretText = pasted(/^[!-~]{1,256}$/, '1 to 256 ASCII characters with no spaces');

export function sameSignature(given: string | null, expected: string): boolean {
  const [a, b] = [Buffer.from(given ?? ''), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** Whether node:crypto can read a key as one of this type. */
export function isKey(type: 'rsa' | 'ec', read: () => { asymmetricKeyType?: string }): boolean {
  try {
    return read().asymmetricKeyType === type;
  } catch {
    return false;
  }
}

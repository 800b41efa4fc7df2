import type { Saving } from '../scenes/entries.ts';
import type { Server } from './route.ts';

/** If-Match takes the ETag, or the version without its quotes. */
export function savingBy({ actor }: Server, { headers }: Request): Saving {
  if (headers.get('if-none-match') === '*') return { actor, expected: null };
  const version = headers.get('if-match')?.replace(/^(?:W\/)?"(.*)"$/, '$1');
  return { actor, expected: version === '*' ? undefined : version };
}

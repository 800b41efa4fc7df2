import type { Saving } from '../scenes/entries.ts';
import type { Server } from './route.ts';

/** If-Match takes ETags, or versions without their quotes. */
export function savingBy({ actor }: Server, { headers }: Request): Saving {
  if (headers.get('if-none-match') === '*') return { actor, expected: null };
  const tags = headers.get('if-match')?.split(',');
  return { actor, expected: tags?.map((tag) => tag.trim().replace(/^(?:W\/)?"(.*)"$/, '$1')) };
}

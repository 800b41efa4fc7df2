import { applyPatch, structuredPatch } from 'diff';
import { isMap, isSame, namesIn } from './exact-json.ts';

/** A field that two people changed in ways that cannot both hold. */
export interface Clash {
  path: string[];
  mine: unknown;
  theirs: unknown;
}

function mergeLines(base: unknown, mine: unknown, theirs: unknown): string | false {
  if (typeof base !== 'string' || typeof mine !== 'string' || typeof theirs !== 'string') return false;
  const patchTo = (text: string) => structuredPatch('', '', base, text, '', '', { context: 2, maxEditLength: 1000 });
  const [myPatch, theirPatch] = [patchTo(mine), patchTo(theirs)];
  if (!myPatch || !theirPatch) return false;
  // A patch can fit in the wrong place among lines that repeat. Both orders must agree.
  const merged = applyPatch(theirs, myPatch);
  return merged === applyPatch(mine, theirPatch) && merged;
}

/** Takes each change that either side made to `base`. `settle` gives the value where they clash. */
export function merge<T>(base: T, mine: T, theirs: T, settle: (clash: Clash) => unknown): T {
  function at(path: string[], base: unknown, mine: unknown, theirs: unknown): unknown {
    if (isSame(base, mine)) return theirs;
    if (isSame(base, theirs) || isSame(mine, theirs)) return mine;
    if (!isMap(mine) || !isMap(theirs)) return mergeLines(base, mine, theirs) || settle({ path, mine, theirs });
    const before = isMap(base) ? base : {};
    const fields = namesIn(theirs, mine).map((name) => [
      name,
      at([...path, name], before[name], mine[name], theirs[name]),
    ]);
    return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
  }
  return at([], base, mine, theirs) as T;
}

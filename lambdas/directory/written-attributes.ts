import { parseKeepingDigits } from '../platform/json.ts';
import { isMap } from './merge.ts';

const isWritten = (value: unknown) => [value].flat().some(JSON.isRawJSON);

/** Gives attributes as they are stored and searched, and apart from them how their numbers were written. */
export function splitAttributes(given: unknown): { attributes: unknown; written: Record<string, string | null> } {
  const entries = isMap(given) ? Object.entries(given) : [];
  // A list within a list is refused later, and may nest too deeply to be written out.
  const jsonOf = (value: unknown) =>
    isWritten(value) && [value].flat().every((each) => typeof each !== 'object' || JSON.isRawJSON(each))
      ? JSON.stringify(value)
      : null;
  const written = Object.fromEntries(entries.map(([name, value]) => [name, jsonOf(value)]));
  const stored = entries.map(([name, value]) => [name, written[name] ? parseKeepingDigits(written[name]) : value]);
  return { attributes: isMap(given) ? Object.fromEntries(stored) : given, written };
}

import { ValueFault } from '../liquid/faults.ts';
import { fill, fillMatches, PLACEHOLDER, type Slot } from './markup.ts';

const STRING_OR_VALUE = new RegExp(`"(?:[^"\\\\]|\\\\.)*"?|${PLACEHOLDER.source}`, 'gs');

/** It must be whole in itself, so that it cannot close the object around it or add a field. */
function asJson({ text, value }: Slot): string {
  try {
    JSON.parse(`[${text}]`);
    return text;
  } catch {
    throw new ValueFault(value, 'is not JSON: print it between quotes, or with the json filter');
  }
}

export const fillJson = (markup: string, slots: Slot[]): string =>
  fillMatches(markup, STRING_OR_VALUE, ([match]) =>
    fill(match, slots, match.startsWith('"') ? ({ text }) => JSON.stringify(text).slice(1, -1) : asJson),
  );

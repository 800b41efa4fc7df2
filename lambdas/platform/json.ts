import { invalid } from './problem.ts';

type Reviver = (key: string, value: unknown, context?: { source?: string }) => unknown;
type Holder = { data?: unknown; detail?: Holder } | null;

const keepingText =
  (applies: (value: number, source: string) => boolean): Reviver =>
  (_key, value, context) =>
    typeof value === 'number' && context?.source && applies(value, context.source) ? context.source : value;

const longIntegers = keepingText((value, source) => !Number.isSafeInteger(value) && /^-?\d+$/.test(source));
const asWritten = keepingText((value, source) => String(value) !== source && !/e/i.test(source));

/** An integer too long for a double, such as a provider's message id, stays as its digits. */
export const parseKeepingDigits = (text: string) => JSON.parse(text, longIntegers);

/**
 * Parses a request or an event without changing its numbers. An integer too long for a double stays as its
 * digits, and so does any number in the template data that would print differently, such as 99.50.
 */
export function parseJson(text: string): unknown {
  try {
    if (!/\d{16}|\.\d*0\s*[,}\]]|\.0{6}/.test(text)) return JSON.parse(text);
    const value: Holder = parseKeepingDigits(text);
    const exact: Holder = JSON.parse(text, asWritten);
    const holder = value?.detail ?? value;
    if (holder?.data) holder.data = (exact?.detail ?? exact)?.data;
    return value;
  } catch (error) {
    throw invalid(`body: is not valid JSON (${error instanceof SyntaxError ? error.message : 'it nests too deeply'})`);
  }
}

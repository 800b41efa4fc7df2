import { needsItsText } from '../contract/numbers.ts';
import { invalid } from './problem.ts';

/** A number that a double would change or print differently, such as 99.50. `JSON.stringify` writes it as it came. */
export interface WrittenNumber {
  readonly rawJSON: string;
}

declare global {
  interface JSON {
    rawJSON(text: string): WrittenNumber;
    isRawJSON(value: unknown): value is WrittenNumber;
  }
}

type Reviver = (key: string, value: unknown, context?: { source?: string }) => unknown;

/** Most texts have no such number, and are parsed much faster without a reviver. */
const MAY_CHANGE = /[\d.]{16}|\.\d*0\s*[,}\]]|\.0{6}/;

const asWritten: Reviver = (_key, value, { source = '' } = {}) =>
  typeof value === 'number' && needsItsText(value, source) ? JSON.rawJSON(source) : value;

const longIntegers: Reviver = (_key, value, { source = '' } = {}) =>
  typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? source : value;

/** An integer too long for a double, such as a provider's message id, stays as its digits. */
export const parseKeepingDigits = (text: string) => JSON.parse(text, longIntegers);

/** For template data that will be written out again, which must not change its numbers. */
export const parseAsWritten = (text: string) => JSON.parse(text, MAY_CHANGE.test(text) ? asWritten : undefined);

type Holder = Record<string, unknown>;
const isHolder = (value: unknown): value is Holder => typeof value === 'object' && value !== null;

/** The objects of a request or an event that can have values for templates, and the fields that hold those. */
const holdersIn = (body: Holder) => [body, body.detail, body.scene, body.users].flat();
const FOR_TEMPLATES = ['data', 'example', 'schema', 'attributes'];

/** Parses a request or an event. What templates will print keeps its numbers as written, and ids keep their digits. */
export function parseJson(text: string): unknown {
  try {
    if (!MAY_CHANGE.test(text)) return JSON.parse(text);
    const body = parseKeepingDigits(text);
    if (!isHolder(body)) return body;
    const written = holdersIn(parseAsWritten(text));
    for (const [index, holder] of holdersIn(body).entries()) {
      for (const field of FOR_TEMPLATES) {
        if (isHolder(holder) && isHolder(holder[field])) holder[field] = (written[index] as Holder)[field];
      }
    }
    return body;
  } catch (error) {
    throw invalid(`body: is not valid JSON (${error instanceof SyntaxError ? error.message : 'it nests too deeply'})`);
  }
}

// Node 20 tells a reviver nothing of a number's text, so such numbers pass through `JSON.parse` as marked strings.
import { randomUUID } from 'node:crypto';
import { needsItsText } from '../../lambdas/contract/numbers.ts';
import { ExactNumber } from '../sdk/wire.ts';

export type Tree = Record<string, unknown>;

export const isTree = (value: unknown): value is Tree =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

export const mapTree = (tree: Tree, change: (value: unknown, name: string) => unknown) =>
  Object.fromEntries(Object.entries(tree).map(([name, value]) => [name, change(value, name)]));

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g;

/** Keeps each number that parsing would change, such as 99.50 or a long order number, as the API itself does. */
export function parseExactly(json: string): unknown {
  // First as it is, so that an error points at what was written.
  const plain = JSON.parse(json);
  const mark = randomUUID();
  const marked = json.replace(STRING_OR_NUMBER, (token, number?: string) =>
    number && needsItsText(Number(number), number) ? `"${mark}${number}"` : token,
  );
  if (marked === json) return plain;
  return JSON.parse(marked, (_, value) =>
    typeof value === 'string' && value.startsWith(mark) ? new ExactNumber(value.slice(mark.length)) : value,
  );
}

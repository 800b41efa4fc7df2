// Templates print a number as it was written, so 19.90 must not become 19.9 on its way through the browser.
import { LosslessNumber, parse, stringify } from 'lossless-json';
import { request } from '../api.ts';

const parseNumber = (text: string) => (String(Number(text)) === text ? Number(text) : new LosslessNumber(text));

export const parseExactly = (text: string) => parse(text, null, { parseNumber });
export const writeExactly = (value: unknown, indent?: number) => stringify(value, null, indent) ?? '';

export async function callExactly<T>(method: string, url: string, value?: object, conditions = {}): Promise<T> {
  const headers = { ...(value && { 'content-type': 'application/json' }), ...conditions };
  const response = await request(url, { method, headers, body: value && writeExactly(value) });
  return (response.status === 204 ? undefined : parseExactly(await response.text())) as T;
}

export const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof LosslessNumber);

export const namesIn = (...maps: object[]) => [...new Set(maps.flatMap((map) => Object.keys(map)))];

/** The order of an object's fields does not count. */
export function isSame(a: unknown, b: unknown): boolean {
  if (isMap(a) && isMap(b)) return namesIn(a, b).every((name) => isSame(a[name], b[name]));
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((each, at) => isSame(each, b[at]));
  return a === b || writeExactly(a) === writeExactly(b);
}

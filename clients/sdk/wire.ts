import { randomUUID } from 'node:crypto';
import type * as z from 'zod';

/** What a schema of the contract looks like as JSON. */
export type Json<S extends z.ZodType> = z.input<S>;

type OrDate<T> = T extends string ? T | Date : T extends string[] ? (string | Date)[] : T;
type WithDates<T> = { [K in keyof T]: K extends `${string}At` | 'deadline' ? OrDate<T[K]> : T[K] };

/** The same for a request, where a time may also be a `Date`. */
export type JsonInput<S extends z.ZodType> = WithDates<Json<S>>;

/** A number that is written out as it was read, such as 19.90. Node 20 has no `JSON.rawJSON`. */
export class ExactNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
  toJSON(): number {
    return Number(this.text);
  }
}

interface JsonStyle {
  indent?: number;
  /** Which bigints the receiver takes as numbers. */
  takes?(value: bigint): boolean;
}

/** In template data a `bigint` is a number with all its digits. Anywhere else, as in an id, it is those digits as text. */
export function toJson(value: unknown, { indent, takes = () => true }: JsonStyle = {}): string {
  const { data, example, scene } = Object(value);
  const inData = new Set<unknown>([data, example, scene?.example]);
  let mark: string | undefined;
  function replacer(this: Record<string, unknown>, name: string, each: unknown): unknown {
    // `each` has been through `toJSON`.
    const given = this[name];
    if (given instanceof ExactNumber || (typeof given === 'bigint' && inData.has(this) && takes(given))) {
      mark ??= randomUUID();
      return mark + (given instanceof ExactNumber ? given.text : given);
    }
    if (typeof each === 'object' && inData.has(this)) inData.add(each);
    return typeof each === 'bigint' ? String(each) : each;
  }
  const json = JSON.stringify(value, replacer, indent);
  return mark ? json.replace(new RegExp(`"${mark}([^"]+)"`, 'g'), '$1') : json;
}

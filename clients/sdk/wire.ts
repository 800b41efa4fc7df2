import type * as z from 'zod';

/** What a schema of the contract looks like as JSON. */
export type Json<S extends z.ZodType> = z.input<S>;

type OrDate<T> = T extends string ? T | Date : T extends string[] ? (string | Date)[] : T;
type WithDates<T> = { [K in keyof T]: K extends `${string}At` | 'deadline' ? OrDate<T[K]> : T[K] };

/** The same for a request, where a time may also be a `Date`. */
export type JsonInput<S extends z.ZodType> = WithDates<Json<S>>;

/** A `bigint`, such as an order number, travels as its digits. */
export const toJson = (value: unknown): string =>
  JSON.stringify(value, (_, each) => (typeof each === 'bigint' ? String(each) : each));

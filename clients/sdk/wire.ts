import { setTimeout as sleep } from 'node:timers/promises';
import type * as z from 'zod';

/** What a schema of the contract looks like as JSON. */
export type Json<S extends z.ZodType> = z.input<S>;

type OrDate<T> = T extends string ? T | Date : T extends string[] ? (string | Date)[] : T;
type WithDates<T> = { [K in keyof T]: K extends `${string}At` | 'deadline' ? OrDate<T[K]> : T[K] };

/** The same for a request, where a time may also be a `Date`. */
export type Input<S extends z.ZodType> = WithDates<Json<S>>;

/** A `bigint`, such as an order number, travels as its digits. */
export const toJson = (value: unknown): string =>
  JSON.stringify(value, (_, each) => (typeof each === 'bigint' ? String(each) : each));

export const DEFAULT_RETRIES = 4;

/** Waits about 0.2 seconds before the first repeat, and twice as long before each next one. */
export async function backOff(repeat: number, signal?: AbortSignal, atLeastMs = 0): Promise<void> {
  const ms = Math.min(5000, 100 * 2 ** repeat) * (0.5 + Math.random());
  await sleep(atLeastMs + ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

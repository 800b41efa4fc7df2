export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function iso(time: number): string;
export function iso(time: number | undefined): string | undefined;
export function iso(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString();
}

/** The form that DynamoDB's TTL takes. */
export const epochSeconds = (time: number): number => Math.ceil(time / SECOND);

/** DynamoDB can take days to delete an item whose TTL has passed, so every read checks. */
export const lapsed = ({ ttl }: { ttl?: number }): boolean => ttl !== undefined && ttl * SECOND <= Date.now();

export const SORTABLE_LENGTH = 9;

/** A time as text that sorts in time order. */
export const sortable = (time: number): string => time.toString(36).padStart(SORTABLE_LENGTH, '0');

export const hasExpired = ({ expiresAt = Infinity }: { expiresAt?: number }): boolean => expiresAt <= Date.now();

/** How far ahead anything can be timed. */
export const MAX_AHEAD = 366 * DAY;

export function earliest(...times: (number | undefined)[]): number | undefined {
  const given = times.filter((time) => time !== undefined);
  return given.length ? Math.round(Math.min(...given)) : undefined;
}

import { appearance } from '../appearance.ts';

export const formatNumber = (value: number, options?: Intl.NumberFormatOptions) =>
  value.toLocaleString(appearance.language, options);

export function formatSize(bytes: number): string {
  const [unit, size] = bytes < 1e6 ? ['kilobyte', bytes / 1e3] : ['megabyte', bytes / 1e6];
  return formatNumber(size, { style: 'unit', unit, maximumSignificantDigits: 3 });
}

export const formatTime = (
  time: string | number,
  options: Intl.DateTimeFormatOptions = { dateStyle: 'medium', timeStyle: 'short' },
) => new Date(time).toLocaleString(appearance.language, options);

/** What a `datetime-local` input holds, which is in the browser's zone, as RFC 3339. */
export const readTime = (local: string) => (local ? new Date(local).toISOString() : undefined);

export function typeTime(time?: string): string {
  const date = new Date(time ?? Number.NaN);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16) ?? '';
}

/** Entries on lines of their own, or between commas of either width. */
export const readList = (typed: string, between = /[\n,，]/) =>
  typed
    .split(between)
    .map((entry) => entry.trim())
    .filter(Boolean);

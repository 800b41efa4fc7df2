import * as z from 'zod';

/** Text that DynamoDB, SQS and a hash all see alike: a lone surrogate would be replaced on the way. */
export const text = (max: number) =>
  z
    .string()
    .max(max)
    .refine((value) => value.isWellFormed(), 'must be valid Unicode');

/** Any text, or an integer taken as its digits. */
const identifier = (max: number) =>
  z.union([text(max).min(1), z.int().transform(String)], {
    error: `must be text of 1 to ${max} characters, or an integer`,
  });

export const userId = identifier(128);
export const businessKey = identifier(256);

export const notificationId = z.string().regex(/^[\w-]{40}$/);
export const tenantId = z.string().regex(/^[A-Za-z0-9][\w-]{0,63}$/, 'must be 1 to 64 letters, digits, _ or -');
/** Safe in a path: API Gateway decodes paths before Belfry sees them. */
export const slug = z.string().regex(/^[A-Za-z0-9][\w:.-]{0,63}$/, 'must be 1 to 64 letters, digits, _, :, . or -');
export const category = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_:. -]{0,63}$/u, 'must be 1 to 64 letters, digits, spaces, _, :, . or -');

/** An RFC 3339 time, read as epoch milliseconds. */
export const instant = z.iso
  .datetime({ offset: true, error: 'must be an RFC 3339 time with a zone, such as 2027-03-01T08:00:00Z' })
  .transform((value) => Date.parse(value));
export const timestamp = z.iso.datetime();
export const timeOfDay = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, 'must be a time such as 22:30');

/** Keeps a value in the form that `read` gives it, and refuses one that makes `read` throw. */
const canonical = (read: (value: string) => string, message: string) =>
  z
    .string()
    .max(64)
    .transform((value, context) => {
      try {
        return read(value);
      } catch {
        context.addIssue({ code: 'custom', message });
        return z.NEVER;
      }
    });

export const locale = canonical((value) => {
  const { language, baseName } = new Intl.Locale(value.replaceAll('_', '-'));
  // The syntax allows a word such as "Chinese", which names no language.
  if (language.length > 3) throw new RangeError(language);
  return baseName;
}, 'must be a language tag such as en or zh-CN');

// Making a formatter costs far more than saving a user, and a batch of users repeats a few zones.
const knownZones = new Set<string>();
export const timezone = canonical((value) => {
  if (!knownZones.has(value)) new Intl.DateTimeFormat('en', { timeZone: value });
  knownZones.add(value);
  return value;
}, 'must be a time zone such as Asia/Shanghai');

export const MAX_DEPTH = 16;

function deeperThan(value: unknown, depth: number): boolean {
  // A number that is kept as written is an object with no prototype.
  if (typeof value !== 'object' || value === null || !Object.getPrototypeOf(value)) return false;
  return depth === 0 || Object.values(value).some((each) => deeperThan(each, depth - 1));
}

/** A client may give a value whose type is an interface. No other index signature takes one. */
// biome-ignore lint/suspicious/noExplicitAny: `unknown` would not
export type AnyFields = Record<string, any> & { [Symbol.iterator]?: never };

export const jsonObject = (maxBytes: number, depth = MAX_DEPTH): z.ZodType<Record<string, unknown>, AnyFields> =>
  z
    .record(z.string(), z.unknown())
    .refine((value) => !deeperThan(value, depth), { error: `must nest at most ${depth} deep`, abort: true })
    .refine(
      (value) => new TextEncoder().encode(JSON.stringify(value)).length <= maxBytes,
      `must be at most ${maxBytes} bytes as JSON`,
    );

/** Browsers ignore control characters and spaces in a scheme, so the check does too. */
export const isSafeLink = (value: string): boolean =>
  !/^(javascript|vbscript|data|file|blob):/i.test(value.replace(/[\p{Cc}\s]/gu, ''));
export const link = text(2048).refine(isSafeLink, 'must not be a javascript:, data:, file: or blob: link');

export const paging = {
  limit: z.coerce.number().int().min(1).max(100).default(20),
  cursor: z.string().max(2048).optional(),
};

export const pageOf = <T extends z.ZodType>(item: T) =>
  z.object({ items: z.array(item), cursor: z.string().optional() });

export interface Page<T> {
  items: T[];
  cursor?: string;
}

/** A number that DynamoDB can store. */
export const number = z
  .number()
  .min(Number.MIN_SAFE_INTEGER)
  .max(Number.MAX_SAFE_INTEGER)
  .refine((value) => value === 0 || Math.abs(value) >= 1e-100, 'must be 0, or no closer to it than 1e-100');

import { filters, toValue } from 'liquidjs';
import type { FilterCall, TemplateFilter } from './context.ts';
import { ValueFault } from './faults.ts';
import { dateFormat } from './intl.ts';
import { epochOf, readDate, type WrittenDate } from './read-date.ts';
import { printed } from './values.ts';

const strftime = filters.date as TemplateFilter;
const STYLES = ['short', 'medium', 'long', 'full'] as const;
const DAY = { year: 'numeric', month: 'numeric', day: 'numeric' } as const;
const TIME = { hour: 'numeric', minute: 'numeric', second: 'numeric' } as const;

/** A zone's name, or an offset as Liquid counts it: in minutes west of UTC. */
type Zone = string | number;

function zoneFor(value: unknown, date: WrittenDate, wanted: unknown): Zone {
  const zone = toValue(wanted);
  // A day with no time is the same day everywhere.
  if (zone === undefined || zone === null || !date.hasTime) return -(date.offset ?? 0);
  if (date.offset === undefined) {
    throw new ValueFault(value, 'has no offset such as +01:00 or Z, so its time in another zone is not known');
  }
  if (typeof zone === 'number') return zone;
  try {
    dateFormat('en', { timeZone: printed(zone) });
  } catch {
    throw new ValueFault(wanted, 'is not a time zone such as Europe/Berlin');
  }
  return printed(zone);
}

function format(call: FilterCall, value: unknown, pattern: unknown, wantedZone?: unknown, language?: string): unknown {
  // Nothing, or words such as "next Friday", say what they say.
  if (!/\d|^(now|today)$/.test(printed(value))) return value;
  const date = readDate(value);
  const zone = zoneFor(value, date, wantedZone);
  const locale = language ?? call.context.render.dateLocale();
  const isEnglish = /^en\b/.test(locale);

  const partsOf = (options: Intl.DateTimeFormatOptions) => {
    const [timeZone, shift] = typeof zone === 'string' ? [zone, 0] : ['UTC', zone * 60_000];
    // Some languages have another calendar by default, whose months would not go with the day.
    return dateFormat(locale, { ...options, timeZone, calendar: 'gregory' }).formatToParts(epochOf(date) - shift);
  };
  const whole = (options: Intl.DateTimeFormatOptions) =>
    partsOf(options)
      .map((part) => part.value.replace('\u202f', ' '))
      .join('');
  const part = (type: string, options: Intl.DateTimeFormatOptions) =>
    partsOf(options).find((each) => each.type === type)?.value ?? '';

  const given = printed(pattern);
  const dateStyle = STYLES.find((style) => style === given);
  if (dateStyle) return whole({ dateStyle });
  if (given === 'time') return whole({ timeStyle: 'short' });
  if (!given && !isEnglish) return whole({ dateStyle: 'full', timeStyle: date.hasTime ? 'short' : undefined });

  // Beside a day, many languages inflect the month. In some it is then just a number.
  const month = (style: 'long' | 'short') => {
    const inflected = /%[-_0]?[de]/.test(given) ? part('month', { month: style, day: 'numeric' }) : '';
    return /\p{L}/u.test(inflected) ? inflected : whole({ month: style });
  };
  const period = () => part('dayPeriod', { hour: 'numeric', hour12: true });
  const words: Record<string, () => string> = {
    x: () => whole(DAY),
    X: () => whole(TIME),
    c: () => whole({ ...DAY, ...TIME }),
    ...(!isEnglish && {
      A: () => whole({ weekday: 'long' }),
      a: () => whole({ weekday: 'short' }),
      B: () => month('long'),
      b: () => month('short'),
      h: () => month('short'),
      p: period,
      P: () => period().toLowerCase(),
    }),
  };
  const translated = given.replace(/%([-_0^#:]*)\d*(.)/g, (directive, flags: string, letter: string) => {
    const word = words[letter]?.();
    return word === undefined ? directive : flags.includes('^') ? word.toUpperCase() : word;
  });
  return strftime.call(call, new Date(epochOf(date)), translated || undefined, zone);
}

/** Jekyll's filters, which Liquid has too. Their ordinals are English. */
const withMonth = (month: string): TemplateFilter =>
  function (value, type, style) {
    if (type !== 'ordinal') return format(this, value, `%d ${month} %Y`);
    return format(this, value, style === 'US' ? `${month} %-d%q, %Y` : `%-d%q ${month} %Y`, undefined, 'en');
  };

export const DATE_FILTERS: Record<string, TemplateFilter> = {
  date(value, pattern, zone) {
    return format(this, value, pattern, zone);
  },
  date_to_xmlschema(value) {
    return format(this, value, '%Y-%m-%dT%H:%M:%S%:z');
  },
  date_to_rfc822(value) {
    return format(this, value, '%a, %d %b %Y %H:%M:%S %z', undefined, 'en');
  },
  date_to_string: withMonth('%b'),
  date_to_long_string: withMonth('%B'),
};

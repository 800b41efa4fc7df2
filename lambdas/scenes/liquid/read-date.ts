// `Date.parse` guesses: it reads 03/04/2027 the American way, and makes 2 March of 30 February.
import { ValueFault } from './faults.ts';
import { printed } from './values.ts';

export interface WrittenDate {
  /** What the clock showed, as if it were in UTC. */
  clock: number;
  /** In minutes east of UTC, if the value says where that clock was. */
  offset?: number;
  hasTime: boolean;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s*/i;
const TIME =
  /(?:T|,?\s+(?:at\s+)?|(?<=日))(?<hour>\d\d?)(?::(?<minute>\d\d)|(?= ?[ap]m))(?::(?<second>\d\d)(?<fraction>\.\d+)?)?\s*(?<half>[ap]m)?\s*(?<zone>Z|UTC?|GMT|[ECMP]DT|[EMP]ST)?(?:(?<sign>[+-])(?<east>[01]?\d):?(?<minutesEast>[0-5]\d)?)?(?:\s*\(.*\)|\[.*\])?$/i;
const DAYS = [
  /^(?<year>\d{4})[-/.年](?<month>\d\d?)(?:[-/.月](?<day>\d\d?)日?)?$/,
  /^(?<first>\d\d?)[-/.](?<second>\d\d?)[-/.](?<year>\d{4})$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?<name>[a-z]{3,9})\.?,?[ -](?<year>\d{4})$/i,
  /^(?<name>[a-z]{3,9})\.? (?:(?<day>\d\d?)(?:st|nd|rd|th)?,? )?(?<year>\d{4})$/i,
];
/** As Java and the `date` command write it, with the year last. */
const YEAR_LAST = /^(.* \d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$/;
/** In hours east of UTC. CST is left out, since it is China's too. */
const ZONES: Record<string, number> = { EDT: -4, EST: -5, CDT: -5, MDT: -6, MST: -7, PDT: -7, PST: -8 };
const ADVICE = 'write it as 2027-03-04 or 2027-03-04T08:00:00+01:00';

const monthNamed = (name: string) => MONTHS.findIndex((each) => each.startsWith(name.toLowerCase())) + 1;
const instant = (clock: number): WrittenDate => ({ clock, offset: 0, hasTime: true });

function partsOf(text: string): { written?: Fields; time?: Fields } {
  if (text.length >= 100) return {};
  const tidy = text.replace(/\s+/g, ' ').replace(YEAR_LAST, '$1 $3 $2');
  const time = TIME.exec(tidy);
  const day = tidy.slice(0, time?.index).replace(WEEKDAY, '');
  return { written: DAYS.map((form) => form.exec(day)?.groups).find(Boolean), time: time?.groups };
}

/** Whether it has the form of a day, even one that `readDate` refuses. */
export function namesDay(text: string): boolean {
  const { day, first, name } = partsOf(text.trim()).written ?? {};
  return Boolean(first ?? day) && (name === undefined || monthNamed(name) > 0);
}

export function readDate(value: unknown): WrittenDate {
  const text = printed(value).normalize('NFKC').trim();
  if (text === 'now' || text === 'today') return instant(Date.now());
  // With other lengths it is more likely 20270304, or a spreadsheet's count of days.
  if (/^\d{9,10}(\.\d+)?$/.test(text)) return instant(Math.round(Number(text) * 1000));
  if (/^\d{13}$/.test(text)) return instant(Number(text));

  const { written, time } = partsOf(text);
  const { first, second } = written ?? {};
  if (Number(first) !== Number(second) && Number(first) <= 12 && Number(second) <= 12) {
    throw new ValueFault(value, `is ambiguous, since its day or its month could come first: ${ADVICE}`);
  }
  const clock = written ? midnightOf(written) + sinceMidnight(time) : Number.NaN;
  if (Number.isNaN(clock)) throw new ValueFault(value, `is not a date: ${ADVICE}`);
  return { clock, offset: offsetOf(time), hasTime: Boolean(time) };
}

type Fields = Record<string, string | undefined>;

function midnightOf({ year, month, day = '1', name, first, second }: Fields): number {
  const named = name && monthNamed(name);
  const pair = [Number(first), Number(second)];
  const [m, d] = first ? [Math.min(...pair), Math.max(...pair)] : [Number(named ?? month), Number(day)];
  const date = new Date(Date.UTC(Number(year), m - 1, d));
  return date.getUTCFullYear() === Number(year) && date.getUTCMonth() === m - 1 ? date.getTime() : Number.NaN;
}

function sinceMidnight({ hour = '0', minute = '0', second = '0', fraction = '', half }: Fields = {}): number {
  if (Number(hour) > (half ? 12 : 23) || Number(minute) > 59 || Number(second) > 59) return Number.NaN;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  return Date.UTC(1970, 0, 1, hours, Number(minute), Number(second), Number(fraction.padEnd(4, '0').slice(1, 4)));
}

function offsetOf({ zone, sign, east, minutesEast = '0' }: Fields = {}): number | undefined {
  if (sign) return (sign === '-' ? -1 : 1) * (Number(east) * 60 + Number(minutesEast));
  return zone ? (ZONES[zone.toUpperCase()] ?? 0) * 60 : undefined;
}

export const epochOf = ({ clock, offset = 0 }: WrittenDate) => clock - offset * 60_000;

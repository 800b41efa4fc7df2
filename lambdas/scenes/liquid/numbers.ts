// Arithmetic in exact decimals, and amounts as the recipient writes them.
import Big from 'big.js';
import { toValue } from 'liquidjs';
import type { FilterCall, TemplateFilter } from './context.ts';
import { MissingValue, ValueFault } from './faults.ts';
import { numberFormat } from './intl.ts';
import { Numeral, printed, STAND_IN } from './values.ts';

/** Multiplying in a loop would otherwise double the digits each time round. */
const MAX_DIGITS = 100;
const PLAIN_NUMBER = /^\s*[+-]?(\d+(\.\d+)?|\.\d+)\s*$/;

export function isNumeric(value: unknown): boolean {
  if (typeof value === 'number' || value instanceof Numeral) return true;
  const text = toValue(value);
  return typeof text === 'string' && PLAIN_NUMBER.test(text);
}

export function decimalOf(value: unknown): Big {
  if (value === undefined || value === null) throw new MissingValue();
  if (value === STAND_IN) return new Big(1);
  if (!isNumeric(value)) throw new ValueFault(value, 'is not a plain number such as 1250.50');
  const number = new Big(String(value).trim().replace('+', ''));
  if (number.c.length > MAX_DIGITS || Math.abs(number.e) >= MAX_DIGITS) {
    throw new ValueFault(value, `has more than ${MAX_DIGITS} digits`);
  }
  return number;
}

/** An ordinary number where that is exact, since tags such as `for` take nothing else. */
function resultOf(exact: Big): number | Numeral {
  if (Math.abs(exact.e) >= MAX_DIGITS) throw new Error(`comes to a number of more than ${MAX_DIGITS} digits`);
  const text = exact.prec(MAX_DIGITS).toFixed();
  return String(Number(text)) === text ? Number(text) : new Numeral(text);
}

export function wholeNumber(value: unknown, limit = Infinity): number {
  const number = Math.trunc(decimalOf(value).toNumber());
  if (Math.abs(number) > limit) throw new ValueFault(value, `must be at most ${limit}`);
  return number;
}

function divisor(value: unknown): Big {
  if (decimalOf(value).eq(0)) throw new ValueFault(value, 'is 0, which nothing can be divided by');
  return decimalOf(value);
}

const floor = (number: Big) => number.round(0, number.lt(0) ? Big.roundUp : Big.roundDown);
const remainder = (number: Big, by: Big) => number.mod(by).plus(by).mod(by);

/** `{% assign n = n | plus: 1 %}` is how Liquid counts, with no line that sets `n` to 0 first. */
const startsCount = ({ token }: FilterCall) =>
  /assign\s+(\S+)\s*=\s*\1\s*\|\s*$/.test(token.input.slice(Math.max(0, token.begin - 200), token.begin));

const calculating = (calculate: (number: Big, ...args: unknown[]) => Big): TemplateFilter =>
  function (value, ...args) {
    return resultOf(calculate(decimalOf(value ?? (startsCount(this) ? 0 : value)), ...args));
  };

let currencies: Set<string> | undefined;

function currencyOf(value: unknown): string {
  currencies ??= new Set(Intl.supportedValuesOf('currency'));
  const code = printed(value).trim().toUpperCase();
  if (currencies.has(code)) return code;
  if (value === undefined) throw new Error('needs a currency, as in money: "EUR"');
  throw new ValueFault(value, 'is not a currency code such as EUR');
}

function formatted({ context }: FilterCall, value: unknown, options: Intl.NumberFormatOptions): string {
  const format = numberFormat(context.render.locale, { ...options, signDisplay: 'negative' });
  // Given text, Intl keeps every digit.
  return format.format(decimalOf(value).toFixed() as Intl.StringNumericLiteral);
}

function withDecimals(decimals: unknown): Intl.NumberFormatOptions {
  const digits = Math.max(0, wholeNumber(decimals, MAX_DIGITS));
  return { minimumFractionDigits: digits, maximumFractionDigits: digits };
}

const decimalsIn = (value: unknown) =>
  (/\.(\d+)\s*$/.exec(printed(value)) ?? /\.(\d+)/.exec(decimalOf(value).toFixed()))?.[1]?.length ?? 0;

export const NUMBER_FILTERS: Record<string, TemplateFilter> = {
  plus: calculating((a, b) => a.plus(decimalOf(b))),
  minus: calculating((a, b) => a.minus(decimalOf(b))),
  times: calculating((a, b) => a.times(decimalOf(b))),
  divided_by: calculating((a, b, whole) => (whole ? a.minus(remainder(a, divisor(b))) : a).div(divisor(b))),
  modulo: calculating((a, b) => remainder(a, divisor(b))),
  abs: calculating((a) => a.abs()),
  floor: calculating(floor),
  ceil: calculating((a) => floor(a.neg()).neg()),
  round: calculating((a, decimals = 0) => a.round(wholeNumber(decimals, MAX_DIGITS))),
  to_integer: calculating((a) => a),
  at_least: (a, b) => (decimalOf(a).lt(decimalOf(b)) ? b : a),
  at_most: (a, b) => (decimalOf(a).gt(decimalOf(b)) ? b : a),

  /** An item that lacks the property adds nothing. */
  sum(list, property) {
    const values = this.context.propertyOfEach(list, property).filter((value) => (toValue(value) ?? '') !== '');
    return resultOf(values.reduce((sum: Big, value) => sum.plus(decimalOf(value)), new Big(0)));
  },

  money(value, currency, decimals) {
    const digits = decimals === undefined ? {} : withDecimals(decimals);
    return formatted(this, value, { style: 'currency', currency: currencyOf(currency), ...digits });
  },
  number(value, decimals) {
    return formatted(this, value, withDecimals(decimals ?? decimalsIn(value)));
  },
};

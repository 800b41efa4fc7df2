// Arithmetic in exact decimals, and amounts as the recipient writes them.
import Big from 'big.js';
import { toValue } from 'liquidjs';
import type { FilterCall, TemplateFilter } from './context.ts';
import { MissingValue, ValueFault } from './faults.ts';
import { numberFormat } from './intl.ts';
import { Numeral, printed, STAND_IN } from './values.ts';

/** Multiplying in a loop would otherwise double the digits each time round. */
const MAX_DIGITS = 100;
const [SHOWN_PLACES, KEPT_PLACES] = [20, 60];
const PLAIN_NUMBER = /^\s*[+-]?(\d+(\.\d+)?|\.\d+)\s*$/;

export function isNumeric(value: unknown): boolean {
  if (value instanceof Numeral) return true;
  const plain = toValue(value);
  return typeof plain === 'string' ? PLAIN_NUMBER.test(plain) : typeof plain === 'number';
}

export function decimalOf(value: unknown): Big {
  if (value === undefined || value === null) throw new MissingValue();
  if (value === STAND_IN) return new Big(1);
  if (!isNumeric(value)) throw new ValueFault(value, 'is not a plain number such as 1250.50');
  const number = new Big(printed(value).trim().replace('+', ''));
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

/** What comes of a division. The next step works on more places than are shown, so that 100 / 3 * 3 is 100. */
class Quotient extends Numeral {
  readonly #kept: Big;

  constructor(kept: Big) {
    super(String(resultOf(kept.round(SHOWN_PLACES))));
    this.#kept = kept;
  }
  get kept(): Big {
    return this.#kept;
  }
}

const keptOf = (value: unknown) => (value instanceof Quotient ? value.kept : decimalOf(value));
const quotientOf = (kept: Big) =>
  kept.round(SHOWN_PLACES).eq(kept.round(2 * SHOWN_PLACES))
    ? resultOf(kept.round(SHOWN_PLACES))
    : new Quotient(kept.round(KEPT_PLACES));

export function wholeNumber(value: unknown, limit = Infinity): number {
  const number = Math.trunc(decimalOf(value).toNumber());
  if (Math.abs(number) > limit) throw new ValueFault(value, `must be at most ${limit}`);
  return number;
}

function divisor(value: unknown): Big {
  if (decimalOf(value).eq(0)) throw new ValueFault(value, 'is 0, which nothing can be divided by');
  return keptOf(value);
}

const floor = (number: Big) => number.round(0, number.lt(0) ? Big.roundUp : Big.roundDown);

/** Big's own `mod` changes the shared settings while it works, and the watchdog could leave them changed. */
const dividing = (DP: number, RM: number) => {
  const Own = Object.assign(Big(), { DP, RM });
  return (number: Big, by: Big) => new Big(new Own(number).div(by));
};
const divide = dividing(KEPT_PLACES, Big.roundHalfUp);
const divideWhole = dividing(0, Big.roundDown);

/** It has the sign of `by`. */
function remainder(number: Big, by: Big): Big {
  const rest = number.minus(divideWhole(number, by).times(by));
  return rest.eq(0) || rest.s === by.s ? rest : rest.plus(by);
}

export const isMultiple = (number: number, of: number) => remainder(new Big(number), new Big(of)).eq(0);

/** `{% assign n = n | plus: 1 %}` is how Liquid counts, with no line that sets `n` to 0 first. */
const startsCount = ({ token }: FilterCall) =>
  /assign\s+(\S+)\s*=\s*\1\s*\|\s*$/.test(token.input.slice(Math.max(0, token.begin - 200), token.begin));

const calculating =
  (calculate: (number: Big, ...args: unknown[]) => Big): TemplateFilter =>
  (value, ...args) =>
    resultOf(calculate(decimalOf(value), ...args));

const combining = (combine: (a: Big, b: Big) => Big): TemplateFilter =>
  function (value, other) {
    const result = combine(keptOf(value ?? (startsCount(this) ? 0 : value)), keptOf(other));
    return value instanceof Quotient || other instanceof Quotient ? quotientOf(result) : resultOf(result);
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
  plus: combining((a, b) => a.plus(b)),
  minus: combining((a, b) => a.minus(b)),
  times: combining((a, b) => a.times(b)),
  divided_by(value, by, whole) {
    const quotient = divide(keptOf(value), divisor(by));
    return whole ? resultOf(floor(quotient.round(2 * SHOWN_PLACES))) : quotientOf(quotient);
  },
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

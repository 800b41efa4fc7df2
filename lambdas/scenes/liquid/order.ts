// Which of two values comes first, for `<` and for `sort` alike.
import type Big from 'big.js';
import { defaultOperators, type Operators, toValue } from 'liquidjs';
import type { TemplateFilter } from './context.ts';
import { decimalOf, isNumeric } from './numbers.ts';
import { epochOf, namesDay, readDate } from './read-date.ts';
import { printed, STAND_IN } from './values.ts';

/** Such as 1,250.50, $5 or 20 EUR. As text they would come out in the wrong order, so they are refused as numbers are. */
const FORMATTED_NUMBER =
  /^[-+(]?\p{Sc}? ?-?\d+(,\d\d){0,9}([.,'’\s]\d{3}){0,30}([.,]\d+)?(\s?[\p{Sc}%元円]|\s[A-Z]{3})?\)?$/u;

/** Numbers come before dates, dates before other text, and what is missing last. */
type Rank = { kind: 0; number: Big } | { kind: 1; at: number } | { kind: 2; text: string } | { kind: 3 };

function rankOf(value: unknown): Rank {
  const text = printed(value);
  if ((toValue(value) ?? STAND_IN) === STAND_IN || value === STAND_IN) return { kind: 3 };
  if (isNumeric(value) || FORMATTED_NUMBER.test(text)) return { kind: 0, number: decimalOf(value) };
  return namesDay(text) ? { kind: 1, at: epochOf(readDate(value)) } : { kind: 2, text };
}

function compareRanks(a: Rank, b: Rank): number {
  if (a.kind === 0 && b.kind === 0) return a.number.cmp(b.number);
  if (a.kind === 1 && b.kind === 1) return a.at - b.at;
  if (a.kind === 2 && b.kind === 2) return a.text < b.text ? -1 : Number(a.text > b.text);
  return a.kind - b.kind;
}

/** Gives NaN if a value is missing, which makes every comparison false. */
function compare(left: unknown, right: unknown): number {
  if (typeof left === 'number' && typeof right === 'number') return left - right;
  const [a, b] = [rankOf(left), rankOf(right)];
  if (a.kind === 3 || b.kind === 3) return Number.NaN;
  if (a.kind === b.kind) return compareRanks(a, b);
  if (a.kind === 1 || b.kind === 1) return epochOf(readDate(left)) - epochOf(readDate(right));
  return decimalOf(left).cmp(decimalOf(right));
}

export const OPERATORS: Operators = {
  ...defaultOperators,
  '<': (left: unknown, right: unknown) => compare(left, right) < 0,
  '<=': (left: unknown, right: unknown) => compare(left, right) <= 0,
  '>': (left: unknown, right: unknown) => compare(left, right) > 0,
  '>=': (left: unknown, right: unknown) => compare(left, right) >= 0,
};

const sorting = (rank: (value: unknown) => Rank): TemplateFilter =>
  function (list, property) {
    const items = this.context.propertyOfEach(list);
    const ranks = this.context.propertyOfEach(list, property).map(rank);
    return [...items.keys()].sort((a, b) => compareRanks(ranks[a] as Rank, ranks[b] as Rank)).map((at) => items[at]);
  };

export const SORT_FILTERS: Record<string, TemplateFilter> = {
  sort: sorting(rankOf),
  sort_natural: sorting((value) => {
    const rank = rankOf(value);
    return rank.kind === 2 ? { kind: 2, text: rank.text.toLowerCase() } : rank;
  }),
};

// Every filter that templates have: Liquid's own, and those that replace or add to them.
import { filters } from 'liquidjs';
import { escapeHtml } from '../escaping/markup.ts';
import type { FilterCall, TemplateFilter } from './context.ts';
import { DATE_FILTERS } from './dates.ts';
import { keepingEscapes } from './escaped.ts';
import { ValueFault } from './faults.ts';
import { NUMBER_FILTERS, wholeNumber } from './numbers.ts';
import { SORT_FILTERS } from './order.ts';
import { Captured, EscapedText, isStandIn, MASK, printed, STAND_IN, TextValue } from './values.ts';

const builtIn = (name: string) => filters[name] as TemplateFilter;
const each = (names: string[], make: (filter: TemplateFilter) => TemplateFilter) =>
  Object.fromEntries(names.map((name) => [name, make(builtIn(name))]));

/** In HTML every value is escaped anyway, so these only note what `raw` should print. */
const forHtml = (filter: TemplateFilter, escapeText: (text: string) => string, lineBreaks?: true): TemplateFilter =>
  function (value) {
    if (!this.context.render.isHtml) return filter.call(this, value);
    const before = value instanceof EscapedText ? value.escapes : undefined;
    const html = before && before.html !== printed(value) ? before.html : escapeText(printed(value));
    return new EscapedText(printed(value), {
      ...before,
      html: lineBreaks ? html.replace(/\r?\n/g, '<br>\n') : html,
      lineBreaks: lineBreaks ?? before?.lineBreaks,
    });
  };

const escapeOnce = (text: string) => escapeHtml(text).replace(/&amp;([a-z]+|#\d+);/gi, '&$1;');

const ESCAPE_FILTERS: Record<string, TemplateFilter> = {
  ...each(['escape', 'xml_escape'], (filter) => forHtml(filter, escapeHtml)),
  escape_once: forHtml(builtIn('escape_once'), escapeOnce),
  newline_to_br: forHtml(builtIn('newline_to_br'), escapeHtml, true),
  ...each(
    ['url_encode', 'cgi_escape', 'uri_escape'],
    (filter) =>
      function (value) {
        const text = filter.call(this, printed(value).toWellFormed()) as string;
        return new EscapedText(text, { html: text, urlEncoded: true });
      },
  ),
  raw: (value) => value,
};

/** Captured markup is still markup after these. */
const KEEPING_FILTERS: Record<string, TemplateFilter> = {
  ...each(['push', 'unshift'], (filter) => filter),
  ...each(
    ['strip', 'lstrip', 'rstrip', 'strip_newlines'],
    (filter) =>
      function (value, ...args) {
        if (!(value instanceof Captured) || args.length) return keepingEscapes(filter).call(this, value, ...args);
        return this.context.captured(filter.call(this, value.markup) as string);
      },
  ),
  default(value, ...args) {
    return value instanceof TextValue && value.text ? value : builtIn('default').call(this, value, ...args);
  },
};

const countOf = (given: unknown) => (given === undefined ? given : wholeNumber(given));

const OTHER_FILTERS: Record<string, TemplateFilter> = {
  ...each(
    ['truncate', 'truncatewords'],
    (filter) =>
      function (value, length, ending) {
        return filter.call(this, value, countOf(length), ending);
      },
  ),
  slice(value, from, length) {
    return builtIn('slice').call(this, value, countOf(from), countOf(length));
  },
  uniq(list, property) {
    const keys = this.context.propertyOfEach(list, property).map((key) => (key instanceof TextValue ? key.text : key));
    const firstAt = new Map([...keys.entries()].reverse().map(([at, key]) => [key, at]));
    return this.context.propertyOfEach(list).filter((_, at) => firstAt.get(keys[at]) === at);
  },
  size(value) {
    return builtIn('size').call(this, value instanceof TextValue ? value.text : value);
  },
};

/** The filter still runs, to find a fault in its other arguments. */
function withStandIn(call: FilterCall, filter: TemplateFilter, values: [unknown, ...unknown[]]): unknown {
  try {
    filter.apply(call, values);
  } catch (error) {
    if (!(error instanceof ValueFault && isStandIn(error.value))) throw error;
  }
  return STAND_IN;
}

const counted = (filter: TemplateFilter): TemplateFilter =>
  function (...values) {
    if (values.some(isStandIn)) return withStandIn(this, filter, values);
    const { memory } = this.context.render;
    const usedBefore = memory.used;
    const result = filter.apply(this, values);
    memory.useFor(result instanceof EscapedText ? result.escapes.html : result, usedBefore);
    return result;
  };

/** What is worked out from a secret is a secret too. */
const MASKING_FILTERS = Object.fromEntries(
  Object.entries(NUMBER_FILTERS).map(([name, filter]): [string, TemplateFilter] => [
    name,
    function (...values) {
      const used = name === 'sum' ? this.context.propertyOfEach(...(values as [unknown])) : values;
      return used.includes(MASK) ? MASK : filter.apply(this, values);
    },
  ]),
);

const ALL = { ...filters, ...MASKING_FILTERS, ...DATE_FILTERS, ...SORT_FILTERS, ...OTHER_FILTERS };

export const FILTERS = Object.fromEntries(
  Object.keys(ALL).map((name) => [
    name,
    counted(
      ESCAPE_FILTERS[name] ??
        KEEPING_FILTERS[name] ??
        keepingEscapes((ALL as Record<string, unknown>)[name] as TemplateFilter),
    ),
  ]),
);

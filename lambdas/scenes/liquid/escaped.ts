import { toValueSync } from 'liquidjs';
import { escapeHtml } from '../escaping/markup.ts';
import type { TemplateFilter } from './context.ts';
import { EscapedText, type Escapes, printed } from './values.ts';

/** After `escape` or `capture`, a filter works on the plain text and on the escaped one, since either may be printed. */
export const keepingEscapes = (filter: TemplateFilter): TemplateFilter =>
  function (...values) {
    const call = (given: unknown) => toValueSync(filter.apply(this, given as [unknown]));
    let found: Escapes | undefined;
    const plain = this.context.replacingEscaped(values, (text, escapes) => {
      found = { ...found, ...escapes };
      return text;
    });
    if (!found) return call(values);

    const [result, escaped] = [call(plain), call(this.context.replacingEscaped(values, (_, { html }) => html))];
    const paired = (text: unknown, html: unknown) =>
      typeof text === 'string' ? new EscapedText(text, { ...found, html: printed(html) }) : text;
    if (!Array.isArray(result)) return paired(result, escaped);
    // A split can also cut an entity, and the pieces then no longer go together.
    const isAligned = Array.isArray(escaped) && escaped.length === result.length;
    return result.map((each, at) => paired(each, isAligned ? escaped[at] : escapeHtml(printed(each))));
  };

import { Liquid, Parser, type Template, type TopLevelToken, TypeGuards, toValueSync } from 'liquidjs';
import { Problem } from '../../platform/problem.ts';
import { type FieldRender, RenderContext } from './context.ts';
import { FILTERS } from './filters.ts';
import { OPERATORS } from './order.ts';
import { Capture, Case, For, Print, RenderPartial } from './tags.ts';

const liquid = new Liquid({
  strictVariables: true,
  strictFilters: true,
  lenientIf: true,
  ownPropertyOnly: true,
  operators: OPERATORS,
  // Left out, it is looked up through Intl, which costs a tenth of a cold start.
  locale: 'en',
  // An empty set of partials in place of the file system.
  templates: {},
});
// The first three read files. The others print around the escaping of values.
for (const tag of ['include', 'layout', 'block', 'echo', 'cycle']) delete liquid.tags[tag];
Object.assign(liquid.tags, { capture: Capture, case: Case, for: For, render: RenderPartial });
Object.assign(liquid.filters, FILTERS);

class TemplateParser extends Parser {
  readonly partials = new Set<string>();
  /** How many characters lie outside tags and outputs. */
  plainText = 0;

  override parseToken(token: TopLevelToken, remaining: TopLevelToken[]) {
    const template = TypeGuards.isOutputToken(token) ? new Print(token, liquid) : super.parseToken(token, remaining);
    if (template instanceof RenderPartial) this.partials.add(template.partial);
    if (TypeGuards.isHTMLToken(token)) this.plainText += token.size();
    return template;
  }
}

export interface ParsedSource {
  templates: Template[];
  partials: Set<string>;
  /** It has much Liquid, or a loop or a filter whose time can grow faster than its input. */
  mayRunLong: boolean;
}

const LIQUID_MARKUP = /\{%-?\s*raw\s*-?%\}.*?(?:endraw|$)|\{\{.*?(?:\}\}|$)|\{%.*?(?:%\}|$)/gsu;
const DOLLAR_VARIABLE = new RegExp(`${LIQUID_MARKUP.source}|\\$\\{\\s*([\\p{L}_][\\p{L}\\p{N}_.]*)\\s*\\}`, 'gsu');
const TAG_ON_ITS_OWN_LINE = /^[ \t]*(\{%(?!-?\s*(?:render|raw|endraw|#))(?:(?!%\}).){1,500}?)(-?%\})[ \t]*\r?\n/gm;
const LOOP_OR_OTHER_FILTER =
  /\{%-?\s*(?:for|tablerow|render|capture|liquid)\b|\.\.[^.]*\)|\|\s*(?!\s|(?:default|money|number|date|raw|upcase|capitalize|escape|newline_to_br|truncate|size|plus|minus|times|round)\b)/;
const SHORT = 2000;

/** `${name}` means `{{ name }}`, outside Liquid's own markup. */
const withDollarVariables = (source: string) =>
  source.replace(DOLLAR_VARIABLE, (whole, name) => (name ? `{{ ${name} }}` : whole));

/** The blank line that a tag leaves would end a Markdown table. The break goes inside, so lines keep their numbers. */
const withoutTagLines = (source: string) => source.replace(TAG_ON_ITS_OWN_LINE, '$1\n$2');

const MAX_PARSED_CHARACTERS = 4_000_000;
/** A plain map, since a partial is parsed under the watchdog, which must not leave it half changed. */
const parsed = new Map<string, ParsedSource>();
let parsedCharacters = 0;

/** `place` says where the source stands, for errors. */
export function parse(place: string, source: string, isMarkdown = false): ParsedSource {
  const key = (isMarkdown ? 'm' : 't') + source;
  let result = parsed.get(key);
  if (result) return result;
  try {
    const text = withDollarVariables(isMarkdown ? withoutTagLines(source) : source);
    const parser = new TemplateParser(liquid);
    const templates = parser.parse(text);
    result = {
      templates,
      partials: parser.partials,
      mayRunLong: text.length - parser.plainText > SHORT || LOOP_OR_OTHER_FILTER.test(text),
    };
  } catch (error) {
    throw new Problem('invalid', 'invalid_template', `${place}: ${(error as Error).message.slice(0, 300)}`);
  }
  parsedCharacters += key.length + 200;
  if (parsedCharacters > MAX_PARSED_CHARACTERS) {
    parsed.clear();
    parsedCharacters = 0;
  }
  parsed.set(key, result);
  return result;
}

export const run = (templates: Template[], scope: object, render: FieldRender): string =>
  toValueSync(new RenderContext(liquid, scope, render).run(templates));

import { type Context, Drop, Liquid, type LiquidError, type Template } from 'liquidjs';
import { LRUCache } from 'lru-cache';
import { Problem } from '../platform/problem.ts';

export type TemplateScope = Record<string, unknown>;

/** Characters and list entries that one render may allocate. */
const MEMORY_LIMIT = 2_000_000;
/** The first four read files. The others print around the checks on output. */
const LEFT_OUT = ['include', 'render', 'layout', 'block', 'echo', 'cycle'];
/** What it captures has been escaped, and would be again when printed. */
const NOT_IN_HTML = ['capture'];

/** An empty string that `{% if %}` takes as false, as authors of optional fields expect. */
class EmptyText extends Drop {
  override valueOf = () => null;
  toJSON = () => '';
  size = 0;
  equals = (other: unknown) => other === this || (other instanceof Drop ? other.valueOf() : other) === '';
  gt = () => false;
  geq = () => false;
  lt = () => false;
  leq = () => false;
}
const EMPTY = new EmptyText();

const UNPRINTABLE = {
  toString() {
    throw new Error('is an object, which cannot be printed: name one of its fields, or use the json filter');
  },
};

/** Template data from its JSON. `null` counts as missing, and no filter can make `[object Object]` of a value. */
export function scopeOf(json: string): TemplateScope {
  return JSON.parse(json, function (this: unknown, _key, value) {
    if (Array.isArray(value)) return value;
    if (Array.isArray(this) && (value === null || value === '')) return value;
    if (value === null) return undefined;
    if (value === '') return EMPTY;
    return typeof value === 'object' ? Object.setPrototypeOf(value, UNPRINTABLE) : value;
  });
}

function printed(value: unknown): string {
  if (value instanceof Drop) return printed(value.valueOf());
  return Array.isArray(value) ? value.map(printed).join(', ') : String(value ?? '');
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };
export const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (character) => ENTITIES[character] ?? '');

function engine(html: boolean): Liquid {
  const print = html ? (value: unknown) => escapeHtml(printed(value)) : printed;
  const liquid = new Liquid({
    strictVariables: true,
    strictFilters: true,
    lenientIf: true,
    ownPropertyOnly: true,
    preserveTimezones: true,
    // Left out, it is looked up through Intl, which costs a tenth of a cold start.
    locale: 'en',
    memoryLimit: MEMORY_LIMIT,
    // An empty set of partials in place of the file system.
    templates: {},
    // Counted, or a captured text that doubles itself would pass the limit unseen.
    outputEscape(this: { context: Context }, value) {
      const text = print(value);
      this.context.memoryLimit.use(text.length);
      return text;
    },
  });
  for (const tag of html ? [...LEFT_OUT, ...NOT_IN_HTML] : LEFT_OUT) delete liquid.tags[tag];
  if (!html) liquid.registerFilter('raw', (value) => value);
  else {
    liquid.registerFilter('raw', { raw: true, handler: printed });
    // Every output is escaped already.
    for (const name of ['escape', 'escape_once']) liquid.registerFilter(name, (value) => value);
    liquid.registerFilter('newline_to_br', { raw: true, handler: (value) => print(value).replace(/\r?\n/g, '<br>\n') });
  }
  return liquid;
}

const engines = { text: engine(false), html: engine(true) };
type OutputFormat = keyof typeof engines;

const parsed = new LRUCache<string, Template[]>({ maxSize: 4_000_000, sizeCalculation: (_, key) => key.length + 200 });

/** `${name}` means `{{ name }}`, outside Liquid's own markup. */
const withDollarVariables = (source: string) =>
  source.replace(
    /\{%-?\s*raw\s*-?%\}.*?(?:endraw|$)|\{\{.*?(?:\}\}|$)|\{%.*?(?:%\}|$)|\$\{\s*([\p{L}_][\p{L}\p{N}_.]*)\s*\}/gsu,
    (whole, name) => (name ? `{{ ${name} }}` : whole),
  );

/** `field` says where the template stands in its scene, for the error. */
export function parse(field: string, source: string, format: OutputFormat): Template[] {
  const key = `${format}:${source}`;
  let template = parsed.get(key);
  if (!template) {
    try {
      template = engines[format].parse(withDollarVariables(source));
    } catch (error) {
      throw new Problem('invalid', 'invalid_template', `${field}: ${(error as Error).message.slice(0, 300)}`);
    }
    parsed.set(key, template);
  }
  return template;
}

export function render(
  field: string,
  source: string,
  format: OutputFormat,
  scope: TemplateScope,
  milliseconds: number,
): string {
  if (!source.includes('{')) return source;
  const template = parse(field, source, format);
  try {
    return engines[format].renderSync(template, scope, { renderLimit: milliseconds });
  } catch (error) {
    const { message, token, originalError } = error as LiquidError;
    const cause = originalError?.message ?? message;
    const missing = /^undefined variable: (.*)/.exec(cause)?.[1];
    if (missing) throw new Problem('refused', 'missing_variable', `data.${missing}: is required by ${field}`);
    throw new Problem(
      'refused',
      'render_failed',
      `${field}: ${token?.getText().slice(0, 80) ?? ''} ${cause.slice(0, 200)}`,
    );
  }
}

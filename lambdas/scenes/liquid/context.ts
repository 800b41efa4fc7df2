import { Context, type Drop, type Filter, type Liquid, type Template, toValue, toValueSync } from 'liquidjs';
import { escapeHtml, fill, type Slot, slotFor } from '../escaping/markup.ts';
import type { MemoryBudget } from './limits.ts';
import {
  Captured,
  EscapedText,
  type Escapes,
  printed,
  SharedName,
  STAND_IN,
  type TemplateScope,
  TextValue,
} from './values.ts';

/** What one field's tags and filters share while it is rendered. */
export interface FieldRender {
  /** Without it, values are printed where they stand. */
  slots?: Slot[];
  isHtml: boolean;
  memory: MemoryBudget;
  /** For amounts, and for dates. */
  locale: string;
  dateLocale(): string;
  partial(name: string): Template[];
  /** What a layout or a partial sees. */
  sharedScope(): TemplateScope;
  /** Whether a name that the data lacks gets a stand-in. */
  standsIn(name: string): boolean;
  /** One has been given, so what the template has assigned since may depend on it. */
  hasGuessed?: true;
  /** The layout and the partials that it is inside, as an error names them. */
  inside: string[];
  /** The last field that was looked for and not found. `holder` is left out at the top of the data. */
  missed?: { holder?: unknown; name: string };
}

export interface FilterCall {
  context: RenderContext;
  token: Filter['token'];
  liquid: Liquid;
}
export type TemplateFilter = (this: FilterCall, value: unknown, ...args: unknown[]) => unknown;

export class RenderContext extends Context {
  readonly render: FieldRender;
  /** The item that a filter such as `where` is looking into. */
  private readonly item?: unknown;
  private origins?: Map<string, FieldRender['missed']>;

  constructor(liquid: Liquid, scope: object, render: FieldRender, item?: unknown) {
    super(scope, liquid.options, { sync: true }, { liquid, memoryLimit: render.memory as never });
    this.render = render;
    this.item = item;
  }

  override spawn(item: object = {}): RenderContext {
    return new RenderContext(this.liquid, item, this.render, item);
  }

  override readProperty(from: object, key: string | number | Drop): unknown {
    const holder = from instanceof SharedName ? (SharedName.holderOf(from, printed(key)) as object) : from;
    if (holder === STAND_IN || key === STAND_IN) return this.#standIn();
    if (this.render.hasGuessed && holder === this.bottom()) return STAND_IN;
    const value = super.readProperty(holder instanceof TextValue ? (holder.text as never) : holder, key);
    if (value !== undefined) return value;
    const name = String(toValue(key));
    const isTop = holder === this.globals || holder === this.environments;
    if (isTop && this.render.standsIn(name)) return this.#standIn();
    const origin = holder === this.bottom() ? this.origins?.get(name) : undefined;
    this.render.missed = origin ?? { holder: isTop ? this.item : holder, name };
    return undefined;
  }

  #standIn(): object {
    // With an example, the template's own variables are still worth checking.
    if (this.render.standsIn('data')) this.render.hasGuessed = true;
    return STAND_IN;
  }

  /** Notes that a partial's argument is the field that was just missed, so that an error can name the field. */
  leftOut(argument: string): undefined {
    this.origins ??= new Map();
    this.origins.set(argument, this.render.missed);
  }

  /** A list's items, or one property of each. */
  propertyOfEach(list: unknown, property?: unknown): unknown[] {
    const plain = toValue(list) ?? [];
    const items = Array.isArray(plain) ? plain : [list];
    return property ? items.map((item) => toValueSync(this._getFromScope(item, printed(property), false))) : items;
  }

  /** What to write for a value: itself if it is `raw`, and else a placeholder, to be escaped once its place is known. */
  markupFor(value: unknown, isRaw: boolean): string {
    const { slots, memory } = this.render;
    if (value instanceof Captured) return value.markup;
    if (isRaw || !slots) return printed(this.replacingEscaped(value, (_, { html }) => html));
    const slot = { value, text: printed(value), ...(value instanceof EscapedText && value.escapes) };
    memory.use(slot.text.length);
    return slotFor(slots, slot);
  }

  /** `value`, with something in place of each text in it that has an escaped form. */
  replacingEscaped(value: unknown, by: (text: string, escapes: Escapes) => string): unknown {
    const { isHtml, slots = [] } = this.render;
    if (Array.isArray(value)) return value.map((each) => this.replacingEscaped(each, by));
    if (value instanceof EscapedText) return by(value.text, value.escapes);
    if (!(value instanceof Captured && isHtml)) return value;
    const html = fill(value.markup, slots, ({ text }) => escapeHtml(text));
    this.render.memory.use(html.length);
    return by(value.text, { html });
  }

  captured(markup: string): Captured | string {
    const { slots, memory } = this.render;
    if (!slots) return markup;
    const text = fill(markup, slots, ({ text }) => text);
    memory.use(text.length);
    return new Captured(text, markup);
  }

  /** Renders with every write counted against the memory limit. */
  *run(templates: Template[]): Generator<unknown, string> {
    const emitter = {
      buffer: '',
      write: (written: unknown) => {
        const text = printed(written);
        this.render.memory.use(text.length);
        emitter.buffer += text;
      },
    };
    yield (this.liquid as Liquid).renderer.renderTemplates(templates, this, emitter);
    return emitter.buffer;
  }
}

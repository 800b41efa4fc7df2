// The values that templates work with.
import Big from 'big.js';
import { Drop, toValue } from 'liquidjs';
import { needsItsText } from '../../contract/numbers.ts';
import { ValueFault } from './faults.ts';

export type TemplateScope = Record<string, unknown>;

/** Liquid asks a value whether it equals another only if it has these too. The order is decided in `order.ts`. */
abstract class Equatable extends Drop {
  abstract equals(other: unknown): boolean;
  gt() {}
  geq() {}
  lt() {}
  leq() {}
}

/** Text to every filter and tag that does not know better. */
export abstract class TextValue extends Equatable {
  readonly text: string;

  constructor(text: string) {
    super();
    this.text = text;
  }
  override valueOf(): string | null {
    return this.text;
  }
  override toString() {
    return this.text;
  }
  toJSON(): unknown {
    return this.text;
  }
  equals(other: unknown): boolean {
    return this.text === (other instanceof TextValue ? other.text : toValue(other));
  }
}

/** An empty string that `{% if %}` takes as false, as authors of optional fields expect. */
class EmptyText extends TextValue {
  override valueOf() {
    return null;
  }
}
const EMPTY = new EmptyText('');

/**
 * A number that prints as it was written, or a text such as a list's cell that holds just a number. It equals any
 * number of the same value. Against a quoted text it is compared as text, so version "1.10" is not "1.1".
 */
export class Numeral extends TextValue {
  readonly isText: boolean;

  constructor(text: string, isText = false) {
    super(text);
    this.isText = isText;
  }
  override toJSON() {
    return this.isText ? this.text : JSON.rawJSON(this.text);
  }
  override equals(other: unknown): boolean {
    const isNumber = other instanceof Numeral || Number.isFinite(other);
    return isNumber ? new Big(this.text).eq(String(other)) : super.equals(other);
  }
}

/** How a filter has already escaped a text, so that it is not escaped twice where it lands. */
export interface Escapes {
  /** What `raw` prints. */
  html: string;
  urlEncoded?: boolean;
  lineBreaks?: boolean;
}

export class EscapedText extends TextValue {
  readonly escapes: Escapes;

  constructor(text: string, escapes: Escapes) {
    super(text);
    this.escapes = escapes;
  }
}

/** A piece of the template's own markup, with its values still apart. It prints as it is. */
export class Captured extends TextValue {
  readonly markup: string;

  constructor(text: string, markup: string) {
    super(text);
    this.markup = markup;
  }
}

/** A name such as `user`, where the data has a field of that name too. The built-in fields win, and the rest is the data's. */
export class SharedName extends Drop {
  readonly #given: unknown;

  /** The value that has this field, of the two. */
  static holderOf(name: SharedName, field: string): unknown {
    return Object.hasOwn(name, field) ? name : name.#given;
  }

  constructor(given: unknown, own: TemplateScope) {
    super();
    this.#given = given;
    Object.assign(this, own);
  }
  override valueOf() {
    return toValue(this.#given);
  }
  toJSON() {
    return this.#given;
  }
}

/** Takes the place of a value that is not known yet, when a template is tried out. Anything can be done with it. */
export const STAND_IN: object = Object.create({
  toString: () => '1',
  *[Symbol.iterator]() {
    yield STAND_IN;
  },
});

export const isStandIn = (value: unknown) => toValue(value) === STAND_IN;

/** Takes the place of a secret in what is kept. */
export const MASK = '••••••';

const UNPRINTABLE = {
  toString() {
    throw new ValueFault(this, 'is an object, which cannot be printed: name one of its fields, or use the json filter');
  },
};

/** With a leading zero it is a code, such as a postcode. */
const NUMBER_IN_TEXT = /^-?(0|[1-9]\d{0,60})(\.\d{1,60})?$/;

/** Template data from its JSON. `null` counts as missing, and no filter can make `[object Object]` of a value. */
export function scopeOf(json: string): TemplateScope {
  // Equal texts share one object, as `uniq` and `group_by` need.
  const numerals = new Map<string, Numeral>();
  const numeral = (source: string, text: string) =>
    numerals.get(source) ?? numerals.set(source, new Numeral(text, source !== text)).get(source);

  return JSON.parse(json, function (this: unknown, _key, value, { source = '' }: { source?: string } = {}) {
    if (typeof value === 'number') return needsItsText(value, source) ? numeral(source, source) : value;
    if (Array.isArray(value)) return value;
    if (Array.isArray(this) && (value === null || value === '')) return value;
    if (value === null) return undefined;
    if (value === '') return EMPTY;
    if (typeof value === 'string') return NUMBER_IN_TEXT.test(value) ? numeral(source, value) : value;
    return typeof value === 'object' ? Object.setPrototypeOf(value, UNPRINTABLE) : value;
  });
}

export function printed(value: unknown): string {
  const plain = toValue(value);
  return Array.isArray(plain) ? plain.map(printed).join(', ') : String(plain ?? '');
}

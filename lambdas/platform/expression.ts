/** Part of a DynamoDB expression. Attributes are written `#name`; values are interpolated, as are other parts. */
export class Expression {
  readonly strings: readonly string[];
  readonly values: unknown[];

  constructor(strings: readonly string[], values: unknown[]) {
    this.strings = strings;
    this.values = values;
  }
}

export const expr = (strings: readonly string[], ...values: unknown[]) => new Expression(strings, values);

/** The text and placeholders of a request's expressions, under the names that the request gives them. */
export function compile<K extends string>(expressions: Record<K, Expression | undefined>) {
  const names: Record<string, string> = {};
  const values: Record<string, unknown> = {};
  let count = 0;
  const placeholder = (value: unknown) => {
    values[`:${count}`] = storable(value);
    return `:${count++}`;
  };
  const write = (part: Expression): string =>
    part.strings.reduce((text, string, index) => {
      const value = part.values[index - 1];
      return text + (value instanceof Expression ? write(value) : placeholder(value)) + string;
    });

  const texts: Partial<Record<K, string>> = {};
  for (const [field, expression] of Object.entries(expressions) as [K, Expression | undefined][]) {
    if (!expression) continue;
    const text = write(expression);
    for (const [alias] of text.matchAll(/#\w+/g)) names[alias] = alias.slice(1);
    texts[field] = text;
  }
  return {
    ...texts,
    ExpressionAttributeNames: Object.keys(names).length ? names : undefined,
    ExpressionAttributeValues: count ? values : undefined,
  };
}

/**
 * The document client tells a map by its `constructor`, which a user's own key of that name hides.
 * It takes a `Map` whatever the keys are.
 */
export function storable(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(storable);
  if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const entries = Object.entries(value).map(([name, inner]) => [name, storable(inner)] as const);
  return Object.hasOwn(value, 'constructor') ? new Map(entries) : Object.fromEntries(entries);
}

export const attribute = (name: string) => new Expression([`#${name}`], []);

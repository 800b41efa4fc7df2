const asText = (value: unknown): unknown =>
  JSON.isRawJSON(value) ? value.rawJSON : Array.isArray(value) ? value.map(asText) : value;

/** The value at a path such as `merchant.staff`. An id too long for a double comes as its digits. */
export const valueAt = (data: unknown, path: string): unknown =>
  asText(
    path
      .split('.')
      .reduce(
        (value, name) => (value && Object.hasOwn(value, name) ? Reflect.get(Object(value), name) : undefined),
        data,
      ),
  );

/** Every path from `root` that leads to `wanted`. */
export function* pathsTo(wanted: unknown, root: unknown, path: string[] = []): Generator<string[]> {
  if (root === wanted) yield path;
  else if (typeof root === 'object' && root !== null) {
    for (const [name, inner] of Object.entries(root)) yield* pathsTo(wanted, inner, [...path, name]);
  }
}

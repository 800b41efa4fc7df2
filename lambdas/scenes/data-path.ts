/** The value at a path such as `merchant.staff`. */
export const valueAt = (data: unknown, path: string): unknown =>
  path
    .split('.')
    .reduce(
      (value, name) => (value && Object.hasOwn(value, name) ? Reflect.get(Object(value), name) : undefined),
      data,
    );

export const isMap = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** JSON Merge Patch (RFC 7396): objects merge, `null` removes, and anything else replaces. */
export function merged<T>(stored: T | undefined, patch: object): T {
  const result = new Map(isMap(stored) ? Object.entries(stored) : []);
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) result.delete(name);
    else if (value !== undefined) result.set(name, isMap(value) ? merged(result.get(name), value) : value);
  }
  return Object.fromEntries(result) as T;
}

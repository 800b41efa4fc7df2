/** The fields that differ, with null for one that has gone. Sending only these leaves a colleague's changes alone. */
export function changesBetween(before: object, after: object): Record<string, unknown> {
  const [old, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const changed = [...new Set([...old.keys(), ...now.keys()])].filter(
    (name) => JSON.stringify(old.get(name)) !== JSON.stringify(now.get(name)),
  );
  return Object.fromEntries(changed.map((name) => [name, now.get(name) ?? null]));
}

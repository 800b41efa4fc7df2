import type { SceneDefinition } from '../contract/scenes.ts';

const compiled = new WeakMap<object, Map<boolean, (data: string) => void>>();

/** Refuses data, given as JSON, that does not fit the scene's schema. */
export async function checkData({ schema }: Pick<SceneDefinition, 'schema'>, data: string, isListRow = false) {
  if (!schema) return;
  const { compileSchema } = await import('./json-schema.ts');
  const checks = compiled.get(schema) ?? new Map();
  const check = checks.get(isListRow) ?? compileSchema(schema, { isListRow });
  compiled.set(schema, checks.set(isListRow, check));
  check(data);
}

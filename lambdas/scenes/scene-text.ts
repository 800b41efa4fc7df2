import type { SceneDefinition } from '../contract/scenes.ts';

function linesOf(value: unknown, path: string): string[] {
  if (typeof value === 'string' && value.includes('\n'))
    return [`${path}:`, ...value.split('\n').map((line) => `    ${line}`)];
  const isBranch = typeof value === 'object' && value !== null && !JSON.isRawJSON(value) && Object.keys(value).length;
  if (!isBranch) return [`${path}: ${typeof value === 'string' ? value : JSON.stringify(value)}`];
  return Object.entries(value).flatMap(([name, inner]) => linesOf(inner, path ? `${path}.${name}` : name));
}

/** A scene with one line for each setting and each line of a template, which is how a diff reads best. */
export const sceneAsText = (definition: SceneDefinition): string => `${linesOf(definition, '').join('\n')}\n`;

import { dirname, resolve } from 'node:path';
import { SceneDefinition } from '../../../lambdas/contract/scenes.ts';
import { toJson } from '../../sdk/wire.ts';
import { usage } from '../failure.ts';
import { parseJson, readText } from '../inputs.ts';
import { isTree, mapTree, type Tree } from '../json.ts';
import { checked, filesIn, isInside, newPath, readTemplate, writeLines } from './folder.ts';

/** Where `{"$file": name}` leads. */
function referenced(value: unknown, from: string): string | undefined {
  if (!isTree(value) || typeof value.$file !== 'string') return undefined;
  const path = resolve(dirname(from), value.$file);
  if (!isInside(dirname(from), path)) throw usage(`${from}: ${value.$file} is outside the folder`);
  return path;
}

function read(_dir: string, _code: string, path: string): SceneDefinition {
  function inlined(value: unknown): unknown {
    const file = referenced(value, path);
    if (file) return readTemplate(file);
    return isTree(value) ? mapTree(value, inlined) : value;
  }
  const scene = inlined(parseJson(readText(path), path));
  // In a setting, 3.0 is just 3.
  const settled = (value: unknown, name: string) =>
    name === 'example' || name === 'schema' ? value : JSON.parse(JSON.stringify(value));
  return checked(SceneDefinition, isTree(scene) ? mapTree(scene, settled) : scene, path);
}

/** Text that the file kept apart goes back where it was. */
function write(dir: string, code: string, scene: Tree, existing?: string): string[] {
  const path = existing ?? newPath(dir, code, '.json');
  const apart = new Map<string, string>();
  function keepingApart(value: unknown, before: unknown): unknown {
    const file = referenced(before, path);
    if (file && typeof value === 'string' && (apart.get(file) ?? value) === value) {
      apart.set(file, value);
      return before;
    }
    return isTree(value) && isTree(before) ? mapTree(value, (each, name) => keepingApart(each, before[name])) : value;
  }
  const written = keepingApart(scene, existing && parseJson(readText(path), path));
  for (const [file, text] of apart) writeLines(file, text);
  writeLines(path, toJson(written, { indent: 2 }));
  return [path];
}

export const sceneFiles = {
  files: (dir: string) => filesIn(dir, '.json'),
  read,
  write,
  /** A scene with its defaults filled in, and the fields that only the API's answer has left out. */
  normalized: (saved: Tree): SceneDefinition =>
    SceneDefinition.parse(Object.fromEntries(Object.entries(saved).filter(([name]) => name in SceneDefinition.shape))),
};

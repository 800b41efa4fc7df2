import { existsSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { slug } from '../../lambdas/contract/fields.ts';
import { SceneDefinition } from '../../lambdas/contract/scenes.ts';
import { usage } from './failure.ts';
import { parseJson, readText } from './inputs.ts';

type Tree = Record<string, unknown>;

const isTree = (value: unknown): value is Tree => typeof value === 'object' && value !== null && !Array.isArray(value);
const mapTree = (tree: Tree, change: (value: unknown, name: string) => unknown) =>
  Object.fromEntries(Object.entries(tree).map(([name, value]) => [name, change(value, name)]));

/** Windows allows no colon in a file's name. */
const fileName = (code: string) => `${code.replaceAll(':', '~')}.json`;

/** The folder's scene files by code. */
export function sceneFiles(folder: string): Map<string, string> {
  const files = new Map<string, string>();
  for (const name of existsSync(folder) ? readdirSync(folder).sort() : []) {
    if (!name.endsWith('.json') || name.startsWith('.')) continue;
    const [code, path] = [name.slice(0, -'.json'.length).replaceAll('~', ':'), join(folder, name)];
    const { error } = slug.safeParse(code);
    if (error) throw usage(`${path}: its name is the scene's code, which ${error.issues[0]?.message}`);
    if (files.has(code)) throw usage(`${path} and ${files.get(code)} are both the scene ${code}`);
    files.set(code, path);
  }
  return files;
}

/** Where `{"$file": name}` leads. It must stay in the folder, since a push uploads it and a pull overwrites it. */
function referenced(value: unknown, from: string): string | undefined {
  if (!isTree(value) || typeof value.$file !== 'string') return undefined;
  const folder = realpathSync(join(from, '..'));
  const path = resolve(folder, value.$file);
  const inside = relative(folder, existsSync(path) ? realpathSync(path) : path);
  if (/^\.\.($|[/\\])/.test(inside) || isAbsolute(inside)) throw usage(`${from}: ${value.$file} is outside the folder`);
  return path;
}

/** A scene with its defaults filled in, and the fields that only the API's answer has left out. */
export function normalized(scene: Tree): SceneDefinition {
  return SceneDefinition.parse(
    Object.fromEntries(Object.entries(scene).filter(([name]) => name in SceneDefinition.shape)),
  );
}

export function readScene(path: string): SceneDefinition {
  function inlined(value: unknown): unknown {
    const file = referenced(value, path);
    // Editors end a file with a newline, which is not part of a subject or an SMS.
    if (file) return readText(file).replace(/\n$/, '');
    return isTree(value) ? mapTree(value, inlined) : value;
  }
  const { data, error } = SceneDefinition.safeParse(inlined(parseJson(readText(path), path)));
  if (data) return data;
  throw usage(
    error.issues.map((issue) => `${path}: ${issue.path.join('.') || 'the scene'}: ${issue.message}`).join('\n'),
  );
}

/** Text that the file kept apart goes back where it was. */
export function writeScene(folder: string, code: string, scene: SceneDefinition, existing?: string): string {
  const path = existing ?? join(folder, fileName(code));
  if (!existing && existsSync(path)) throw usage(`${path} holds a scene whose code differs from ${code} only by case`);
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
  mkdirSync(folder, { recursive: true });
  for (const [file, text] of apart) writeFileSync(file, `${text}\n`);
  writeFileSync(path, `${JSON.stringify(written, null, 2)}\n`);
  return path;
}

/** One `path: value` a line, sorted, so that neither key order nor layout shows as a change. */
export function flatten(value: unknown, path = ''): string {
  if (value === undefined) return '';
  if (isTree(value) && Object.keys(value).length) {
    const names = Object.keys(value).sort();
    return names.map((name) => flatten(value[name], path ? `${path}.${name}` : name)).join('');
  }
  if (typeof value === 'string' && value.includes('\n'))
    return `${path}: |\n${value.replaceAll('\n', '\n  ').replace(/^/, '  ')}\n`;
  return `${path}: ${JSON.stringify(value)}\n`;
}

// What the files of scenes, layouts and partials have in common.
import { existsSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import type * as z from 'zod';
import { slug } from '../../../lambdas/contract/fields.ts';
import { usage } from '../failure.ts';
import { readText } from '../inputs.ts';

/** The paths of a folder's files with one ending, by the name that each stands for. */
export function filesIn(folder: string, ending: string): Map<string, string> {
  const files = new Map<string, string>();
  for (const file of existsSync(folder) ? readdirSync(folder).sort() : []) {
    if (!file.toLowerCase().endsWith(ending) || file.startsWith('.')) continue;
    const [name, path] = [file.slice(0, -ending.length).replaceAll('~', ':'), join(folder, file)];
    const { error } = slug.safeParse(name);
    if (error) throw usage(`${path}: its name ${error.issues[0]?.message}`);
    if (files.has(name)) throw usage(`${path} and ${files.get(name)} both stand for ${name}`);
    files.set(name, path);
  }
  return files;
}

/** For what has no file yet. Windows allows no colon in a file's name, and takes two cases for one. */
export function newPath(folder: string, name: string, ending: string): string {
  const path = join(folder, name.replaceAll(':', '~') + ending);
  if (existsSync(path)) throw usage(`${path} holds one whose name differs from ${name} only by case`);
  return path;
}

/** A file must stay in the folder, links followed, since a push uploads it and a pull overwrites it. */
export function isInside(folder: string, path: string): boolean {
  const real = (at: string): string =>
    existsSync(at) ? realpathSync(at) : join(real(dirname(at)), relative(dirname(at), at));
  const steps = relative(real(folder), real(path));
  return !/^\.\.($|[/\\])/.test(steps) && !isAbsolute(steps);
}

/** Editors end a file with a newline, which is not part of a subject or an SMS. */
export const readTemplate = (path: string) => readText(path).replace(/\n$/, '');

export function writeLines(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${text}\n`);
}

export function checked<T>(schema: z.ZodType<T>, value: unknown, file: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const lines = error.issues.map(({ path, message }) => [file, path.join('.'), message].filter(Boolean).join(': '));
  throw usage(lines.join('\n'));
}

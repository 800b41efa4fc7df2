// A layout or a partial has one file for each of its fields.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod';
import { Layout, PartialTemplate } from '../../../lambdas/contract/parts.ts';
import { usage } from '../failure.ts';
import { withPlainLineEnds } from '../inputs.ts';
import type { Tree } from '../json.ts';
import { checked, filesIn, isInside, newPath, readTemplate, writeLines } from './folder.ts';

/** `endings` gives the ending of each field's file. The first field is the one that every part has. */
function filesOfKind<T extends Tree>(kind: string, schema: z.ZodType<T>, endings: Record<string, string>) {
  const fields = Object.entries(endings);
  const pathsOf = (dir: string, name: string) =>
    fields.map(([field, ending]) => ({ field, ending, path: filesIn(join(dir, kind), ending).get(name) }));

  function inside(dir: string, path: string): string {
    if (isInside(dir, path)) return path;
    throw usage(`${path}: leads outside the folder`);
  }

  return {
    files(dir: string): Map<string, string> {
      const [main = new Map(), ...others] = fields.map(([, ending]) => filesIn(join(dir, kind), ending));
      for (const [name, path] of others.flatMap((files) => [...files])) {
        if (!main.has(name)) throw usage(`${path}: needs a ${fields[0]?.[1]} file of the same name`);
      }
      return main;
    },
    read(dir: string, name: string, path: string): T {
      const texts = pathsOf(dir, name).flatMap(({ field, path }) =>
        path ? [[field, readTemplate(inside(dir, path))]] : [],
      );
      return checked(schema, Object.fromEntries(texts), path);
    },
    /** Gives the paths that it wrote. A field that the part no longer has loses its file. */
    write: (dir: string, name: string, part: Tree): string[] =>
      pathsOf(dir, name).flatMap(({ field, ending, path }) => {
        if (part[field] === undefined) {
          if (path) rmSync(path);
          return [];
        }
        const target = inside(dir, path ?? newPath(join(dir, kind), name, ending));
        writeLines(target, String(part[field]));
        return target;
      }),
    /** The saved part as its files would give it back. */
    normalized: (saved: Tree): Tree =>
      Object.fromEntries(
        fields.flatMap(([field]) => (field in saved ? [[field, withPlainLineEnds(String(saved[field]))]] : [])),
      ),
  };
}

export const layoutFiles = filesOfKind('layouts', Layout, { html: '.html', text: '.txt' });
export const partialFiles = filesOfKind('partials', PartialTemplate, { source: '.liquid' });

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeEach } from 'vitest';

/** The path of the first of these programs that is on the PATH. */
export const findProgram = (...names: string[]) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find((path) => existsSync(path));

/** Unless `isThere`, the tests around it say that they were skipped, and fail under CI. */
export function requireProgram(isThere: unknown, missing: string) {
  if (isThere) return;
  process.stderr.write(`${missing}\n`);
  beforeEach(({ skip }) => {
    if (process.env.CI === 'true') throw new Error(missing);
    skip(missing);
  });
}

import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../support/folder.ts';

const lock = (version) => JSON.stringify({ packages: { '': {}, 'node_modules/ws': { version } } });

/** A checkout whose npm only leaves a mark, and whose test runner prints its arguments and exits with 7. */
function checkout({ installed = '1.0.0', node = true, linked = false }) {
  const root = temporaryFolder(onTestFinished);
  const modules = linked ? 'elsewhere' : 'node_modules';
  const files = {
    'package-lock.json': lock('1.0.0'),
    'tools/npm': '#!/bin/sh\ntouch installed\n',
    [`${modules}/.package-lock.json`]: lock(installed),
    [`${modules}/vitest/vitest.mjs`]: 'console.log(process.argv.slice(2).join()); process.exit(7)',
    [`${modules}/node/bin/.keep`]: '',
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: 0o755 });
  }
  if (node) symlinkSync(process.execPath, join(root, modules, 'node/bin/node'));
  if (linked) symlinkSync(modules, join(root, 'node_modules'));
  cpSync(join(import.meta.dirname, '../../local/launch.mjs'), join(root, 'local/launch.mjs'));
  const env = { PATH: join(root, 'tools') + delimiter + process.env.PATH };
  const run = spawnSync(process.execPath, ['local/launch.mjs', 'test', 'a b'], { cwd: root, env, encoding: 'utf8' });
  return { ...run, ranNpm: existsSync(join(root, 'installed')) };
}

test('with everything installed, arguments and the exit code pass through and npm does not run', () => {
  expect(checkout({})).toMatchObject({ stdout: 'run,a b\n', status: 7, ranNpm: false });
});

test('a node_modules that differs from the lockfile is installed again, unless it is a link', () => {
  expect(checkout({ installed: '0.9.0' }).ranNpm).toBe(true);
  expect(checkout({ installed: '0.9.0', linked: true }).ranNpm).toBe(false);
});

test('without its Node 24 the launcher says how to get it', () => {
  expect(checkout({ node: false })).toMatchObject({ status: 1, stderr: expect.stringContaining('ignore-scripts') });
});

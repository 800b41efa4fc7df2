// The entry of `npm start` and `npm test`. It must run on Node 20 with nothing installed.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const modules = join(root, 'node_modules');
const windows = process.platform === 'win32';
const node = join(modules, 'node/bin', windows ? 'node.exe' : 'node');
const COMMANDS = {
  start: [join(root, 'local/start.ts')],
  bench: [join(root, 'test/bench/main.ts')],
  test: [join(modules, 'vitest/vitest.mjs'), 'run'],
  faults: [join(root, 'test/faults/main.ts')],
};

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Compares the lockfile with npm's record of what it installed. */
function isInstalled() {
  const record = join(modules, '.package-lock.json');
  if (!existsSync(record)) return false;
  const [wanted, installed] = [join(root, 'package-lock.json'), record].map(
    (file) => JSON.parse(readFileSync(file, 'utf8')).packages,
  );
  return Object.entries(wanted).every(
    ([path, { version, optional }]) => !path || (installed[path] ? installed[path].version === version : optional),
  );
}

function install() {
  console.error('Installing dependencies with npm ci. This happens once.');
  const args = ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];
  const { status } = spawnSync('npm', args, { cwd: root, stdio: 'inherit', shell: windows });
  if (status !== 0) fail('npm ci failed. Fix the error above and try again.');
}

const [name, ...rest] = process.argv.slice(2);
if (!Object.hasOwn(COMMANDS, name)) fail('Usage: node local/launch.mjs start|test|bench|faults [arguments]');

// A linked node_modules belongs to another checkout, and npm ci would empty it.
const linked = lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink();
if (!linked && !isInstalled()) install();
if (!existsSync(node)) {
  fail(
    'Belfry runs on the Node 24 that npm puts in node_modules, and it is missing because install scripts were off.\n' +
      'Run: npm ci --ignore-scripts=false',
  );
}

const child = spawn(node, [...COMMANDS[name], ...rest], {
  cwd: root,
  // The channel closes if this process is killed outright, which tells the runtime to stop too.
  stdio: ['inherit', 'inherit', 'inherit', ...(name === 'start' ? ['ipc'] : [])],
  env: {
    NODE_COMPILE_CACHE: join(root, '.cache/compiled'),
    ...process.env,
    PATH: dirname(node) + delimiter + process.env.PATH,
    AWS_EC2_METADATA_DISABLED: 'true',
  },
});
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));

// Installs the package in an empty folder and uses it as a team would, on the Node that runs npm.
// With --git it installs the last commit from a git URL, and otherwise the tarball of the working tree.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

const root = join(import.meta.dirname, '..');
const project = mkdtempSync(join(tmpdir(), 'belfry-project-'));
const tool = (name: string) => join(root, 'node_modules/.bin', name);

const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(AWS_|BELFRY_|CDK_|npm_config_local_prefix)/.test(name),
);
const env = {
  ...Object.fromEntries(inherited),
  // Without this checkout's tools, its Node 24 among them.
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
  AWS_EC2_METADATA_DISABLED: 'true',
  BELFRY_PORT: '0',
};

async function run(file: string, args: string[], options: object = {}): Promise<string> {
  try {
    return (await promisify(execFile)(file, args, { cwd: project, env, timeout: 600_000, ...options })).stdout;
  } catch (error) {
    throw new Error(`${(error as Error).message}${(error as { stdout?: string }).stdout}`);
  }
}
const inCheckout = { cwd: root, env: process.env };

async function step(name: string, work: () => Promise<unknown>): Promise<void> {
  const started = Date.now();
  await work();
  console.log(`ok  ${name} (${Math.round((Date.now() - started) / 1000)} s)`);
}

async function install(): Promise<void> {
  const fromGit = process.argv.includes('--git');
  if (!fromGit) await step('pack', () => run('npm', ['pack', '--pack-destination', project], inCheckout));
  const source = fromGit ? `git+${pathToFileURL(root)}` : join(project, globSync('*.tgz', { cwd: project })[0] ?? '');
  if (!fromGit) await step('publint', () => run(tool('publint'), ['run', source, '--strict'], inCheckout));
  writeFileSync(join(project, 'package.json'), '{"private":true,"type":"module"}');
  const node = (await run('node', ['-v'])).trim();
  await step(`install on Node ${node}`, () =>
    run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', source]),
  );
  assert(!existsSync(join(project, 'node_modules/.bin/node')), "The package must not replace the project's Node");
  assert(!existsSync(join(project, 'node_modules/react')), 'The package must not bring React along');
  mkdirSync(join(project, 'node_modules/@types'), { recursive: true });
  for (const name of ['react', 'react-dom', '@types/react', '@types/react-dom', 'preact', 'vue']) {
    symlinkSync(join(root, 'node_modules', name), join(project, 'node_modules', name));
  }
  cpSync(join(root, 'test/package'), project, { recursive: true });
}

async function mainJob(): Promise<void> {
  const dev = spawn('npx', ['--no', 'belfry', 'dev'], { cwd: project, env, detached: true });
  const closed = once(dev, 'close');
  let output = '';
  for (const stream of [dev.stdout, dev.stderr]) stream.on('data', (text) => (output += text));
  const belfry = async (line: string) =>
    JSON.parse(await run('node_modules/.bin/belfry', [...line.split(' '), '--json']));
  try {
    for (const deadline = Date.now() + 300_000; !output.includes('Ctrl-C'); await sleep(100)) {
      assert(dev.exitCode === null && Date.now() < deadline, `belfry dev did not start:\n${output}`);
    }
    for (const channel of ['inbox', 'email', 'sms']) assert.match(output, new RegExp(`${channel} .*A-1001`));
    assert.equal((await belfry('send order:shipped alice -d orderNo=7 --wait')).notifications[0].status, 'sent');
    assert.equal((await belfry('scenes pull')).items.length, 3);
    await belfry('tenants create typed');
    await belfry('scenes push --tenant typed --dir typed/scenes');
    await belfry('types --tenant typed --out typed/belfry-scenes.d.ts');
    assert.equal((await belfry('smoke')).passed, true);
    const { httpUrl } = JSON.parse(readFileSync(join(project, '.belfry/local.json'), 'utf8'));
    for (const path of ['/', '/_local/shop/page.js', '/console', '/inbox.js', '/openapi.json'])
      assert((await fetch(httpUrl + path)).ok, path);
  } finally {
    if (dev.pid && dev.exitCode === null) process.kill(-dev.pid, 'SIGINT');
    await closed;
  }
  assert(!existsSync(join(project, '.belfry/local.json')), 'Ctrl-C must stop it cleanly');
}

async function synthesize(): Promise<void> {
  await run('node', ['app.js'], { env: { ...env, CDK_OUTDIR: 'cdk.out' } });
  assert.match(readFileSync(join(project, 'cdk.out/Shop.template.json'), 'utf8'), /AWS::Lambda::Function/);
  assert(globSync('cdk.out/asset.*/index.mjs', { cwd: project }).length > 5, 'The bundles must be staged');
}

async function typeCheck(): Promise<void> {
  const compilerOptions = {
    ...{ module: 'nodenext', target: 'es2022', strict: true, noEmit: true, checkJs: true, skipLibCheck: true },
    ...{ jsx: 'react-jsx', types: ['node'], typeRoots: [join(root, 'node_modules/@types')] },
  };
  writeFileSync(
    join(project, 'tsconfig.json'),
    JSON.stringify({ compilerOptions, include: ['*.js', '*.ts', 'frameworks'] }),
  );
  await run(tool('tsc'), ['-p', project], inCheckout);
  await run(tool('tsc'), ['-p', join(project, 'typed')], inCheckout);
}

async function refusesOldNode(): Promise<void> {
  const pretend = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"18.20.0"})';
  const running = run('node', ['--import', pretend, 'node_modules/belfry/bin/belfry.mjs', 'dev']);
  await assert.rejects(running, /needs Node 20\.19 or newer, and this is 18\.20\.0/);
}

try {
  await install();
  await step('npx belfry dev runs the main job', mainJob);
  const results = await Promise.allSettled([
    step('a CDK app synthesizes', synthesize),
    step('the client, the inbox and the test runtime work', () => run('node', ['--test', 'entries.js'])),
    step('the types hold', typeCheck),
    step('an old Node is told so', refusesOldNode),
  ]);
  for (const result of results) if (result.status === 'rejected') throw result.reason;
} finally {
  rmSync(project, { recursive: true, force: true });
}

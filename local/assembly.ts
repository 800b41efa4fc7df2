import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, globSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { StartupError } from './startup-error.ts';

const ROOT = join(import.meta.dirname, '..');
const CACHE = join(ROOT, '.cache/assemblies');
const DRAFT = join(CACHE, 'draft');
const SOURCES = ['{bin,lib,lambdas,clients,scripts}/**/*.*', 'cdk.json', 'tsconfig.json', 'package-lock.json'];
const KEEP_UNUSED_MS = 24 * 3600_000;

/** The folder of the cloud assembly for the sources as they are now. Synthesizes only when they have changed. */
export function synthesize(onSynthesis?: () => void): string {
  const hash = hashSources();
  const folder = join(CACHE, hash);
  if (existsSync(folder)) {
    utimesSync(folder, new Date(), new Date());
    return folder;
  }
  onSynthesis?.();
  mkdirSync(CACHE, { recursive: true });
  // Bundling rewrites dist/, so processes take turns. The system frees this lock even after kill -9.
  const lock = new DatabaseSync(`${CACHE}.lock`, { timeout: 600_000 });
  try {
    lock.exec('BEGIN EXCLUSIVE');
    if (existsSync(folder)) return folder;
    prune();
    runApp(DRAFT);
    // If a source was saved meanwhile, the result belongs to neither hash and must not be found again.
    const target = hashSources() === hash ? folder : `${folder}-${Date.now()}`;
    renameSync(DRAFT, target);
    return target;
  } finally {
    lock.close();
  }
}

function hashSources(): string {
  const hash = createHash('sha256');
  for (const file of globSync(SOURCES, { cwd: ROOT }).sort()) {
    const path = join(ROOT, file);
    if (statSync(path).isFile()) hash.update(`\0${file}\0`).update(readFileSync(path));
  }
  return hash.digest('hex').slice(0, 16);
}

function prune(): void {
  for (const name of globSync('*', { cwd: CACHE })) {
    const path = join(CACHE, name);
    if (path === DRAFT || statSync(path).mtimeMs < Date.now() - KEEP_UNUSED_MS) rmSync(path, { recursive: true });
  }
}

/** Bundles the functions and synthesizes into `outdir`, with no AWS setting of this machine. */
export function runApp(outdir: string, moreContext: object = {}): void {
  const { context } = JSON.parse(readFileSync(join(ROOT, 'cdk.json'), 'utf8'));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(AWS|CDK)_/.test(name));
  const { status, stderr } = spawnSync(process.execPath, ['bin/app.ts'], {
    cwd: ROOT,
    env: {
      ...Object.fromEntries(inherited),
      CDK_OUTDIR: outdir,
      CDK_CONTEXT_JSON: JSON.stringify({ ...context, ...moreContext }),
    },
  });
  if (status !== 0) throw new StartupError(`The stack could not be built:\n${stderr}`);
}

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, globSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

const ROOT = join(import.meta.dirname, '..');
const CACHE = join(ROOT, '.cache/assemblies');
const SOURCES = ['{bin,lib,lambdas,clients,scripts}/**/*.*', 'cdk.json', 'package-lock.json'];
const KEEP_UNUSED_MS = 24 * 3600_000;

/** The folder of the cloud assembly for the sources as they are now. Synthesizes only when they have changed. */
export function synthesize(onSynthesis?: () => void): string {
  const folder = join(CACHE, hashSources());
  if (!existsSync(folder)) {
    onSynthesis?.();
    mkdirSync(CACHE, { recursive: true });
    // Bundling rewrites dist/, so processes take turns. The system frees this lock even after kill -9.
    const lock = new DatabaseSync(`${CACHE}.lock`, { timeout: 600_000 });
    try {
      lock.exec('BEGIN EXCLUSIVE');
      if (!existsSync(folder)) runApp(folder);
    } finally {
      lock.close();
    }
  }
  utimesSync(folder, new Date(), new Date());
  return folder;
}

function hashSources(): string {
  const hash = createHash('sha256');
  for (const file of globSync(SOURCES, { cwd: ROOT }).sort()) {
    const path = join(ROOT, file);
    if (statSync(path).isFile()) hash.update(`\0${file}\0`).update(readFileSync(path));
  }
  return hash.digest('hex').slice(0, 16);
}

function runApp(folder: string): void {
  const draft = join(CACHE, 'draft');
  for (const name of globSync('*', { cwd: CACHE })) {
    const path = join(CACHE, name);
    if (path === draft || statSync(path).mtimeMs < Date.now() - KEEP_UNUSED_MS) rmSync(path, { recursive: true });
  }
  const { context } = JSON.parse(readFileSync(join(ROOT, 'cdk.json'), 'utf8'));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(AWS|CDK)_/.test(name));
  execFileSync(process.execPath, ['bin/app.ts'], {
    cwd: ROOT,
    stdio: 'pipe',
    env: { ...Object.fromEntries(inherited), CDK_OUTDIR: draft, CDK_CONTEXT_JSON: JSON.stringify(context) },
  });
  renameSync(draft, folder);
}

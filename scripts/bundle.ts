import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { FUNCTIONS } from '../lambdas/contract/functions.ts';
import { bundleClients } from './bundle-clients.ts';

const root = join(import.meta.dirname, '..');

export const BUNDLING: BuildOptions = {
  absWorkingDir: root,
  outExtension: { '.js': '.mjs' },
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node24',
  // The SDK's ES modules can be tree-shaken; its CommonJS build cannot.
  mainFields: ['module', 'main'],
  minifySyntax: true,
  minifyWhitespace: true,
  banner: { js: "import{createRequire as __require_}from'node:module';const require=__require_(import.meta.url);" },
};

/** Writes each function to `dist/lambdas/<name>`, where the construct looks for it. */
export async function bundleFunctions(): Promise<void> {
  await Promise.all(Object.keys(FUNCTIONS).map(bundleFunction));
  await bundleClients(join(root, 'dist/lambdas/web/public'));
}

async function bundleFunction(name: string): Promise<void> {
  const outdir = join(root, 'dist/lambdas', name);
  await rm(outdir, { recursive: true, force: true });
  await build({
    ...BUNDLING,
    entryPoints: { index: `lambdas/handlers/${name}.ts` },
    outdir,
    // What a function loads with import() stays out of its cold start.
    splitting: true,
  });
}

if (import.meta.main) await bundleFunctions();

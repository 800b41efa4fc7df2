import { join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';

const FOR_BROWSERS: BuildOptions = {
  absWorkingDir: join(import.meta.dirname, '..'),
  bundle: true,
  minify: true,
  charset: 'utf8',
  target: ['chrome111', 'firefox121', 'safari16.4'],
  jsx: 'automatic',
  jsxImportSource: 'preact',
};

/** Builds what the `web` function serves. A file's path under `outdir` is its URL. */
export async function bundleClients(outdir: string): Promise<void> {
  await Promise.all([
    build({
      ...FOR_BROWSERS,
      entryPoints: ['clients/console/main.tsx', 'clients/console/console.css', 'clients/console/*.html'],
      outdir: join(outdir, 'console'),
      format: 'esm',
      splitting: true,
      loader: { '.html': 'copy', '.svg': 'dataurl' },
    }),
  ]);
}

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type BuildOptions, build, type Plugin, transform } from 'esbuild';

export const FOR_BROWSERS: BuildOptions = {
  absWorkingDir: join(import.meta.dirname, '..'),
  bundle: true,
  minify: true,
  charset: 'utf8',
  target: ['chrome111', 'firefox121', 'safari16.4'],
  jsx: 'automatic',
  jsxImportSource: 'preact',
};

/** The element's styles travel inside its script. */
export const stylesAsText: Plugin = {
  name: 'styles-as-text',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.css$/ }, async ({ path }) => ({
      contents: (await transform(await readFile(path), { loader: 'css', minify: true })).code,
      loader: 'text',
    })),
};

/** Builds what the `web` function serves. A file's path under `outdir` is its URL. */
export async function bundleClients(outdir: string): Promise<void> {
  await Promise.all([
    // With no import or export, it runs as a classic script and as a module.
    build({
      ...FOR_BROWSERS,
      entryPoints: { inbox: 'clients/inbox/hosted.ts' },
      outdir,
      format: 'iife',
      plugins: [stylesAsText],
    }),
    build({
      ...FOR_BROWSERS,
      entryPoints: {
        'inbox-client': 'clients/inbox/client.ts',
        'inbox-preferences': 'clients/inbox/preferences/view.tsx',
      },
      outdir,
      format: 'esm',
      plugins: [stylesAsText],
    }),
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

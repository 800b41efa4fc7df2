import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { FOR_BROWSERS } from '../../scripts/bundle-clients.ts';

export async function buildFiles() {
  const { outputFiles } = await build({
    ...FOR_BROWSERS,
    entryPoints: ['page.tsx', 'shop.css', 'index.html'].map((name) => join(import.meta.dirname, name)),
    outdir: '/',
    format: 'esm',
    loader: { '.html': 'copy' },
    write: false,
  });
  return outputFiles.map(({ path, text }) => ({ name: basename(path), text }));
}

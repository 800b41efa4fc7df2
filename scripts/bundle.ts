import { readFile, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type BuildOptions, build, type Plugin, transform } from 'esbuild';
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
  const bundle = (name: string) => bundleHandler(`lambdas/handlers/${name}.ts`, join(root, 'dist/lambdas', name));
  await Promise.all(Object.keys(FUNCTIONS).map(bundle));
  await bundleClients(join(root, 'dist/lambdas/web/public'));
}

export async function bundleHandler(handler: string, outdir: string): Promise<void> {
  await rm(outdir, { recursive: true, force: true });
  const alias = { '@aws-sdk/credential-provider-node': './lambdas/platform/sdk/credentials.ts' };
  const options = { ...BUNDLING, alias, outdir };
  const apart = new Set<string>();
  await build({
    ...options,
    entryPoints: { index: handler },
    // What a function loads with import() stays out of its cold start.
    splitting: true,
    plugins: [keepXmlApart(apart), shortenLibraries],
  });
  await build({ ...options, entryPoints: [...apart] });
}

/**
 * S3 and SNS speak XML, which the SDK keeps in the same package as JSON. If these clients shared chunks with DynamoDB's,
 * every cold start would read their code, so they are listed in `apart` to be bundled alone.
 */
const keepXmlApart = (apart: Set<string>): Plugin => ({
  name: 'keep-xml-apart',
  setup({ onResolve }) {
    onResolve({ filter: /\/sdk\/(s3|sns)\.ts$/ }, ({ path, resolveDir }) => {
      apart.add(join(resolveDir, path));
      return { path: `./${basename(path, '.ts')}.mjs`, external: true };
    });
  },
});

const shortened = new Map<string, Promise<string>>();
async function shorten(path: string): Promise<string> {
  const source = await readFile(path, 'utf8');
  // Some errors take their name from their class, and that name is logged.
  return source.includes('constructor.name') ? source : (await transform(source, { minifyIdentifiers: true })).code;
}

/** Short names are quicker to compile. Belfry's own code keeps its names, for the stack frames that it logs. */
const shortenLibraries: Plugin = {
  name: 'shorten-libraries',
  setup({ onLoad }) {
    onLoad({ filter: /node_modules.*\.m?js$/ }, async ({ path }) => {
      if (!shortened.has(path)) shortened.set(path, shorten(path));
      return { contents: await shortened.get(path) };
    });
  },
};

if (import.meta.main) await bundleFunctions();

// Builds the package into dist/. Node strips no types inside node_modules, so all that runs there is JavaScript.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { runApp } from '../local/assembly.ts';
import { buildFiles } from '../local/shop/files.ts';
import manifest from '../package.json' with { type: 'json' };
import { FOR_BROWSERS, stylesAsText } from './bundle-clients.ts';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');

/** Two modules build from the sources as the runtime starts. The package has no sources, and gets their results. */
const prebuilt: Plugin = {
  name: 'prebuilt',
  setup({ onLoad }) {
    onLoad({ filter: /local.assembly\.ts$/ }, () => ({
      contents: "export const synthesize = () => import.meta.dirname + '/assembly';",
    }));
    onLoad({ filter: /local.shop.files\.ts$/ }, async () => ({
      contents: `export const buildFiles = async () => ${JSON.stringify(await buildFiles())};`,
    }));
  },
};

/** Only `belfry types` needs this library. Bundled apart, it adds nothing to an install or to the command's start. */
const SCHEMA_TYPES = './from-schema.js';
const apart: Plugin = {
  name: 'apart',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/from-schema\.ts$/ }, () => ({ path: SCHEMA_TYPES, external: true })),
};

/** Every file lies directly in dist/, so the paths that lib/ and local/ build from their own hold there too. */
async function bundleForNode(
  entryPoints: Record<string, string>,
  target: string,
  imported: Pick<BuildOptions, 'packages' | 'external'> = { packages: 'external' },
): Promise<void> {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints,
    outdir: dist,
    bundle: true,
    ...imported,
    format: 'esm',
    platform: 'node',
    target,
    metafile: true,
    plugins: [prebuilt, apart],
  });
  const installed = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
  for (const { path } of Object.values(metafile.outputs).flatMap(({ imports }) => imports)) {
    if (isBuiltin(path) || path === SCHEMA_TYPES || installed.some((name) => `${path}/`.startsWith(`${name}/`)))
      continue;
    throw new Error(`The package imports ${path}, which package.json must therefore list under dependencies.`);
  }
}

/** Bundles the functions, and keeps the template, so that `belfry dev` starts with no synthesis. */
function buildAssembly(): void {
  const draft = mkdtempSync(join(tmpdir(), 'belfry-'));
  const assembly = join(dist, 'assembly');
  runApp(draft, { 'aws:cdk:disable-asset-staging': true });
  mkdirSync(assembly);
  cpSync(join(draft, 'Belfry.template.json'), join(assembly, 'Belfry.template.json'));
  const portable = (key: string, value: string) =>
    key === 'path' && value.startsWith(dist) ? relative(assembly, value).replaceAll('\\', '/') : value;
  const assets = JSON.parse(readFileSync(join(draft, 'Belfry.assets.json'), 'utf8'), portable);
  writeFileSync(join(assembly, 'Belfry.assets.json'), JSON.stringify(assets));
  rmSync(draft, { recursive: true });
}

rmSync(dist, { recursive: true, force: true });
buildAssembly();
await bundleForNode({ index: 'lib/index.ts', testing: 'local/testing.ts', cli: 'bin/belfry.ts' }, 'node20');
await bundleForNode({ 'from-schema': 'clients/cli/types/from-schema.ts' }, 'node20', {});
// The client goes into producers' functions, so it carries its two small libraries and is one file to load.
await bundleForNode({ client: 'clients/sdk/index.ts' }, 'node20', { external: ['@aws-sdk/client-eventbridge'] });
await bundleForNode({ start: 'local/start.ts', 'testing-host': 'local/testing-host.ts' }, 'node24');
cpSync(join(root, 'local/aws/instance.mjs'), join(dist, 'instance.mjs'));
await build({
  ...FOR_BROWSERS,
  entryPoints: {
    inbox: 'clients/inbox/index.ts',
    'inbox-client': 'clients/inbox/client.ts',
    react: 'clients/inbox/frameworks/react.ts',
  },
  external: ['react'],
  outdir: dist,
  format: 'esm',
  splitting: true,
  plugins: [stylesAsText],
});
execFileSync(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), '-p', 'scripts/tsconfig.types.json'], {
  cwd: root,
  stdio: 'inherit',
});

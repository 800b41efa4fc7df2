import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import pMap from 'p-map';
import type { Client } from '../../sdk/client.ts';
import { type CommandContext, connected } from '../context.ts';
import { EXIT, Failure, usage } from '../failure.ts';
import { readText } from '../inputs.ts';
import { AT_ONCE } from '../scenes/compare.ts';
import { writeLines } from '../scenes/folder.ts';
import { sceneFiles } from '../scenes/scene-files.ts';
import { declarationsOf, HEADING, type SceneToType } from '../types/declarations.ts';

async function loadScenes({ scenes }: Client): Promise<SceneToType[]> {
  const codes = (await scenes.list().all()).map(({ code }) => code).sort();
  async function load(code: string) {
    const [scene, { items }] = await Promise.all([scenes.get(code), scenes.variables(code)]);
    return { ...sceneFiles.normalized(scene), code, variables: items };
  }
  return pMap(codes, load, AT_ONCE);
}

async function types({ client, print }: CommandContext, { out, check }: { out: string; check?: true }) {
  if (!/\.[cm]?ts$/.test(out)) throw usage('--out: must name a TypeScript file, such as src/belfry-scenes.d.ts');
  const before = existsSync(out) ? readText(out).trimEnd() : '';
  if (before && !before.includes(HEADING)) throw usage(`${out}: was not written by this command. Give another --out.`);
  const scenes = await loadScenes(client);
  // Empty types would let everything compile.
  if (!scenes.length)
    throw new Failure('failed', 'The tenant has no scenes. `belfry scenes push` saves those in files.');

  const text = await declarationsOf(scenes);
  const result = { path: out, scenes: scenes.length, changed: text !== before };
  if (!result.changed) return print(result, `${out} is up to date.`);
  if (check) {
    process.exitCode = EXIT.differs;
    return print(result, `${out} is ${before ? 'out of date' : 'missing'}. Run this without --check to write it.`);
  }
  writeLines(out, text);
  print(result, `Wrote ${out}. It takes effect where tsconfig.json includes it.`);
}

export function addTypes(program: Command): void {
  program
    .command('types')
    .description("write TypeScript types for the saved scenes' codes and data")
    .option('--out <file>', 'where to write them', 'belfry-scenes.d.ts')
    .option('--check', 'write nothing, and exit with 4 if the file is out of date')
    .action(connected(types));
}

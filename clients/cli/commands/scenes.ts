import { existsSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { structuredPatch } from 'diff';
import pMap from 'p-map';
import type { SceneDefinition } from '../../../lambdas/contract/scenes.ts';
import { BelfryError } from '../../sdk/error.ts';
import { type CommandContext, connected } from '../context.ts';
import { EXIT, usage } from '../failure.ts';
import { dataOption } from '../inputs.ts';
import { columns, table } from '../output.ts';
import { flatten, normalized, readScene, sceneFiles, writeScene } from '../scene-files.ts';

interface InFolder {
  dir: string;
}

/** A scene whose file and saved version are not the same. Either may be missing. */
interface Difference {
  code: string;
  path?: string;
  local?: SceneDefinition;
  saved?: SceneDefinition;
}

const AT_ONCE = { concurrency: 4 };

/** Reads every file before it asks the API anything, so that one bad file stops the command with nothing changed. */
async function compare({ client, target }: CommandContext, { dir }: InFolder, codes: string[]): Promise<Difference[]> {
  const wanted = (code: string) => !codes.length || codes.includes(code);
  const files = [...sceneFiles(dir)].filter(([code]) => wanted(code));
  const all = new Map<string, Difference>(files.map(([code, path]) => [code, { code, path, local: readScene(path) }]));
  // A tenant neither pulls nor prunes the operator's scenes.
  const saved = (await client.scenes.list().all()).filter(
    ({ code, shared }) => wanted(code) && (!shared || target.tenant === '*' || all.has(code)),
  );
  await pMap(
    saved,
    async ({ code }) => all.set(code, { ...all.get(code), code, saved: normalized(await client.scenes.get(code)) }),
    AT_ONCE,
  );
  const unknown = codes.find((code) => !all.has(code));
  if (unknown) throw usage(`The scene ${unknown} is neither in ${dir} nor saved.`);
  return [...all.values()]
    .filter(({ local, saved }) => flatten(local) !== flatten(saved))
    .sort((a, b) => (a.code < b.code ? -1 : 1));
}

function requireFolder({ dir }: InFolder): void {
  if (!existsSync(dir))
    throw usage(`There is no folder ${dir}. Name it with --dir, or make it with \`belfry scenes pull\`.`);
}

async function diff(context: CommandContext, codes: string[], options: InFolder & { exitCode?: true }) {
  requireFolder(options);
  const items = (await compare(context, options, codes)).map(({ code, local, saved }) => {
    const { hunks } = structuredPatch(code, code, flatten(saved), flatten(local), '', '', { context: 2 });
    const change = local && saved ? 'changed' : local ? 'only in a file' : 'only saved';
    return { code, change, patch: hunks.map(({ lines }) => lines.join('\n')).join('\n...\n') };
  });
  const text = items.map(({ code, change, patch }) => `${code}: ${change}\n${patch}`).join('\n\n');
  context.print({ items }, text || 'The files and the saved scenes are the same.');
  if (options.exitCode && items.length) process.exitCode = EXIT.differs;
}

async function push(context: CommandContext, codes: string[], options: InFolder & { prune?: true }) {
  requireFolder(options);
  const { scenes } = context.client;
  if (options.prune && !sceneFiles(options.dir).size)
    throw usage(`${options.dir} has no scenes, so --prune would delete them all.`);
  const differences = await compare(context, options, codes);
  async function save({ code, path, local, saved }: Difference) {
    try {
      await scenes.save(code, local as SceneDefinition);
      return { code, result: saved ? 'updated' : 'created' };
    } catch (error) {
      if (!(error instanceof BelfryError) || ![400, 409, 413, 422].includes(error.status ?? 0)) throw error;
      process.exitCode = EXIT.failed;
      return { code, result: 'refused', reason: `${path}: ${error.message}` };
    }
  }
  const items = await pMap(
    differences.filter(({ local }) => local),
    save,
    AT_ONCE,
  );
  // A renamed scene whose new file was refused must not lose its old self.
  const prune = options.prune && !process.exitCode;
  for (const { code } of differences.filter(({ local }) => !local)) {
    if (prune) await scenes.delete(code);
    items.push(prune ? { code, result: 'deleted' } : { code, result: 'kept', reason: 'it has no file; see --prune' });
  }
  context.print(
    { items },
    columns(items.map(({ code, result, reason }) => [code, result, reason])) || 'Nothing to push.',
  );
}

async function pull(context: CommandContext, codes: string[], options: InFolder) {
  const items = (await compare(context, options, codes)).flatMap(({ code, path, saved }) =>
    saved ? [{ code, path: writeScene(options.dir, code, saved, path) }] : [],
  );
  context.print({ items }, items.map(({ path }) => `Wrote ${path}`).join('\n') || 'Nothing to pull.');
}

async function preview(
  { client, print }: CommandContext,
  code: string,
  { dir, html, ...given }: InFolder & { html?: string },
) {
  const path = sceneFiles(dir).get(code);
  const scene = path ? readScene(path) : normalized(await client.scenes.get(code));
  const result = await client.scenes.preview({ scene, ...given });
  const parts = Object.entries(result.channels).map(([channel, { content, segments, error }]) => {
    if (error) process.exitCode = EXIT.failed;
    const size = segments
      ? ` (${segments.segments} ${segments.encoding} segment${segments.segments > 1 ? 's' : ''})`
      : '';
    return `== ${channel}${size}\n${error ? `${error.detail}\n` : flatten(content)}`;
  });
  print(result, parts.join('\n').trimEnd());
  if (!html) return;
  const page = result.channels.email?.content?.html;
  if (typeof page !== 'string') throw usage(`--html: ${code} gave no HTML email`);
  // The mark tells a browser that a fragment with no head is UTF-8.
  writeFileSync(html, `\ufeff${page}`);
}

export function addScenes(program: Command): void {
  const scenes = program.command('scenes').description('keep scenes as files: diff, push, pull and preview');
  const onFiles = (usage: string, about: string) =>
    scenes.command(usage).description(about).option('--dir <folder>', 'where the files are', 'scenes');
  scenes
    .command('list')
    .description('list the saved scenes')
    .action(
      connected(async ({ client, print }) => {
        const items = await client.scenes.list().all();
        print({ items }, table(items, ['code', 'lane', 'category', 'channels', 'shared', 'updatedAt']));
      }),
    );
  onFiles('diff [codes...]', 'show what a push would change')
    .option('--exit-code', 'exit with 4 if anything differs')
    .action(connected(diff));
  onFiles('push [codes...]', 'save the files that differ')
    .option('--prune', 'also delete the saved scenes that have no file')
    .action(connected(push));
  onFiles('pull [codes...]', 'write the saved scenes that differ to their files').action(connected(pull));
  onFiles('preview <code>', "render a scene's file, or else the saved scene, and send nothing")
    .addOption(dataOption())
    .option('--locale <tag>', "by default the user's, or else the tenant's")
    .option('--user <id>', 'a user whose attributes the templates may print')
    .option('--biz-id <id>')
    .option('--html <file>', "also write the email's HTML here")
    .action(connected(preview));
}

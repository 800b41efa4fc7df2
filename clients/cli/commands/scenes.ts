import type { Command } from 'commander';
import { structuredPatch } from 'diff';
import { type CommandContext, connected, type Limited, limitOption } from '../context.ts';
import { EXIT } from '../failure.ts';
import { dataOption } from '../inputs.ts';
import { table } from '../output.ts';
import { compare, FILES, flatten, type InFolder, requireFolder } from '../scenes/compare.ts';
import { preview } from '../scenes/preview.ts';
import { push } from '../scenes/push.ts';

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

async function pull(context: CommandContext, codes: string[], options: InFolder) {
  const items = (await compare(context, options, codes)).flatMap(({ kind, name, code, path, saved, inherited }) =>
    saved && !inherited ? FILES[kind].write(options.dir, name, saved, path).map((path) => ({ code, path })) : [],
  );
  context.print({ items }, items.map(({ path }) => `Wrote ${path}`).join('\n') || 'Nothing to pull.');
}

function addHistory(scenes: Command): void {
  scenes
    .command('versions <code>')
    .description("list a scene's versions, latest first")
    .addOption(limitOption())
    .action(
      connected(({ client, printList }, code: string, { limit }: Limited) =>
        printList(client.scenes.versions(code), limit, ['version', 'at', 'actor']),
      ),
    );
  scenes
    .command('compare <code> [from] [to]')
    .description('show the diff of two versions; by default, of the last save')
    .action(
      connected(async ({ client, print }, code: string, from?: string, to?: string) => {
        const result = await client.scenes.diff(code, { from, to });
        print(result, result.from === result.to ? 'There is no difference.' : result.diff.trimEnd());
      }),
    );
  scenes
    .command('restore <code> <version>')
    .description('check an earlier version, and save it again')
    .action(
      connected(async ({ client, print }, code: string, version: string) => {
        const saved = await client.scenes.restore(code, { version });
        const needs = saved.newVariables.length ? ` It now needs ${saved.newVariables.join(', ')}.` : '';
        print(saved, `Restored ${code}.${needs} \`belfry scenes pull ${code}\` brings its file up to date.`);
      }),
    );
}

export function addScenes(program: Command): void {
  const scenes = program
    .command('scenes')
    .description('keep scenes, layouts and partials as files, and see their history');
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
    .option('--prune', 'also delete what is saved and has no file')
    .action(connected(push));
  onFiles('pull [codes...]', 'write what is saved to the files that differ').action(connected(pull));
  onFiles('preview <code>', "render a scene's file, or else the saved scene, with -d or its example")
    .addOption(dataOption())
    .option('--locale <tag>', "by default the user's, or else the tenant's")
    .option('--user <id>', 'a user whose attributes the templates may print')
    .option('--biz-id <id>')
    .option('--html <file>', "also write the email's HTML here")
    .action(connected(preview));
  addHistory(scenes);
}

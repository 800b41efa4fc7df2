import { Argument, type Command } from 'commander';
import type { DisplayNames } from '../../../lambdas/contract/preferences.ts';
import { type CommandContext, connected } from '../context.ts';
import { usage } from '../failure.ts';
import { table } from '../output.ts';

const NAMED_KINDS = { category: 'categories', scene: 'scenes' } as const;
type NamedKind = keyof typeof NAMED_KINDS;
type DisplayName = DisplayNames['scenes'][string];

const IN_LANGUAGE = /^([a-z]{2,3}(?:[-_]\w+)*)=(.*)$/s;

function readName(texts: string[]): DisplayName {
  const [first = ''] = texts;
  if (texts.length === 1 && !IN_LANGUAGE.test(first)) return first;
  const pairs = texts.map((text) => IN_LANGUAGE.exec(text)?.slice(1));
  if (pairs.every((pair) => pair !== undefined)) return Object.fromEntries(pairs);
  throw usage("Give one name in quotes, or one for each language: en='Your orders' zh-CN=订单");
}

function printNames({ print }: CommandContext, names: DisplayNames) {
  const rows = Object.entries(NAMED_KINDS).flatMap(([kind, field]) =>
    Object.entries(names[field]).map(([id, name]) => ({ kind, id, name })),
  );
  print(names, table(rows, ['kind', 'id', 'name']));
}

const change = async (context: CommandContext, kind: NamedKind, id: string, name: DisplayName | null) =>
  printNames(context, await context.client.displayNames.change({ [NAMED_KINDS[kind]]: { [id]: name } }));

export function addNames(program: Command): void {
  const names = program.command('names').description('say what users see categories and scenes called');
  const onOne = (name: string, about: string) =>
    names
      .command(name)
      .description(about)
      .addArgument(new Argument('<kind>').choices(Object.keys(NAMED_KINDS)))
      .argument('<id>', "the category, or the scene's code");
  names
    .command('list')
    .description("list the tenant's own display names")
    .action(connected(async (context) => printNames(context, await context.client.displayNames.get())));
  onOne('set', 'replace a name, in all its languages')
    .argument('<name...>', "one text, or one for each language: en='Your orders' zh-CN=订单")
    .action(
      connected((context, kind: NamedKind, id: string, texts: string[]) => change(context, kind, id, readName(texts))),
    );
  onOne('remove', 'remove a name').action(
    connected((context, kind: NamedKind, id: string) => change(context, kind, id, null)),
  );
}

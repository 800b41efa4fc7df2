import { type Command, Option } from 'commander';
import { type Client, createClient } from '../sdk/client.ts';
import type { PagedListing } from '../sdk/endpoints.ts';
import { toJson } from '../sdk/wire.ts';
import { count, unshield } from './inputs.ts';
import { parseExactly } from './json.ts';
import { fields, printable, remark, table } from './output.ts';
import { type CommandTarget, findTarget, type TargetOptions } from './target.ts';

const ABOUT_THE_TARGET = {
  '--stack <name>': "a deployed stack; its URL and operator key are read with AWS's credentials",
  '--region <region>': "the stack's AWS region",
  '--url <url>': "the API's URL",
  '--key <key>': 'an API key or the operator key; the variable keeps it out of history',
  '--tenant <id>': 'whom the operator acts for; locally "shop" by default',
  '--bus <name>': "the bus's name, where --url is used",
};

export function addCommonOptions(program: Command): void {
  for (const [flags, about] of Object.entries(ABOUT_THE_TARGET)) {
    const option = new Option(flags, about);
    program.addOption(option.env(`BELFRY_${option.name().toUpperCase()}`));
  }
  program.option('--json', 'print the result, or the error, as JSON');
}

/** A stack named on the command line wins over the other kind named in the environment. */
function targetOptions(command: Command): TargetOptions {
  const options = command.optsWithGlobals<TargetOptions>();
  const typed = (name: string) => command.getOptionValueSourceWithGlobals(name) === 'cli';
  if (typed('stack') && !typed('url'))
    return { ...options, url: undefined, key: typed('key') || !options.url ? options.key : undefined };
  return typed('url') && !typed('stack') ? { ...options, stack: undefined } : options;
}

export interface CommandContext {
  client: Client;
  target: CommandTarget;
  json: boolean;
  /** Prints `value` as JSON, or for people as `text`. */
  print(value: unknown, text?: string): void;
  /** Prints the first items of a list. */
  printList<T>(list: PagedListing<T>, limit: number, names: (keyof T & string)[]): Promise<void>;
}

/** Makes a command's action from a function of the connection, the arguments and the options. */
export const connected =
  <Args extends unknown[]>(run: (context: CommandContext, ...args: Args) => Promise<unknown>) =>
  async (...args: unknown[]): Promise<void> => {
    const command = args.pop() as Command;
    const target = await findTarget(unshield(targetOptions(command)));
    const json = Boolean(command.optsWithGlobals().json);
    const print: CommandContext['print'] = (value, text) =>
      console.log(json ? toJson(value) : printable(text ?? fields(value as object)));

    async function printList<T>(list: PagedListing<T>, limit: number, names: (keyof T & string)[]) {
      const items: T[] = [];
      for await (const item of list) if (items.push(item) > limit) break;
      const more = items.splice(limit).length > 0;
      print({ items, more }, table(items, names));
      if (more && !json) remark('There are more: raise --limit.');
    }
    const client = createClient({ ...target, parseJson: parseExactly });
    await run({ client, target, json, print, printList }, ...unshield(args as Args));
  };

export interface Limited {
  limit: number;
}
export const limitOption = () => new Option('--limit <n>', 'the most items to print').argParser(count).default(100);

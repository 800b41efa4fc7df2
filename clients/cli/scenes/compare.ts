import { existsSync } from 'node:fs';
import pMap from 'p-map';
import { toJson } from '../../sdk/wire.ts';
import type { CommandContext } from '../context.ts';
import { usage } from '../failure.ts';
import { isTree, type Tree } from '../json.ts';
import { layoutFiles, partialFiles } from './part-files.ts';
import { sceneFiles } from './scene-files.ts';

export interface InFolder {
  dir: string;
}

/** Each kind comes before those that can use it. */
export const FILES = { partials: partialFiles, layouts: layoutFiles, scenes: sceneFiles };
export type FileKind = keyof typeof FILES;
export const KINDS = Object.keys(FILES) as FileKind[];

/** A scene, a layout or a partial whose file and saved version are not the same. Either may be missing. */
export interface Difference {
  kind: FileKind;
  name: string;
  /** As the command takes and prints it: a scene's code, `layouts/NAME` or `partials/NAME`. */
  code: string;
  path?: string;
  local?: Tree;
  saved?: Tree;
  version?: string;
  /** What is saved is the operator's or built in, so a push overrides it and a pull leaves it alone. */
  inherited?: boolean;
}

export const AT_ONCE = { concurrency: 4 };

const named = (kind: FileKind, name: string) => ({ kind, name, code: kind === 'scenes' ? name : `${kind}/${name}` });

export function requireFolder({ dir }: InFolder): void {
  if (!existsSync(dir))
    throw usage(`There is no folder ${dir}. Name it with --dir, or make it with \`belfry scenes pull\`.`);
}

export const readFiles = (dir: string, kind: FileKind, wanted = (_code: string) => true): Difference[] =>
  [...FILES[kind].files(dir)]
    .map(([name, path]) => ({ ...named(kind, name), path }))
    .filter(({ code }) => wanted(code))
    .map((file) => ({ ...file, local: FILES[kind].read(dir, file.name, file.path) }));

async function listSaved({ client, target }: CommandContext, kind: FileKind) {
  return (await client[kind].list().all()).map((each) => ({
    ...named(kind, 'code' in each ? each.code : each.name),
    inherited: ('builtIn' in each && each.builtIn) || (each.shared && target.tenant !== '*'),
  }));
}

/** Reads every file before it asks the API anything, so that one bad file stops the command with nothing changed. */
export async function compare(context: CommandContext, { dir }: InFolder, codes: string[]): Promise<Difference[]> {
  const wanted = (code: string) => !codes.length || codes.includes(code);
  const all = new Map(KINDS.flatMap((kind) => readFiles(dir, kind, wanted)).map((file) => [file.code, file]));
  const listed = (await Promise.all(KINDS.map((kind) => listSaved(context, kind)))).flat();
  await pMap(
    listed.filter(({ code, inherited }) => wanted(code) && (!inherited || all.has(code))),
    async (each) => {
      const saved = await context.client[each.kind].get(each.name);
      const { version } = saved;
      all.set(each.code, { ...all.get(each.code), ...each, version, saved: FILES[each.kind].normalized(saved) });
    },
    AT_ONCE,
  );
  const unknown = codes.find((code) => !all.has(code));
  if (unknown) throw usage(`${unknown} is not in ${dir}, and this tenant has none of its own by that name.`);
  return [...all.values()]
    .filter(({ local, saved }) => flatten(local) !== flatten(saved))
    .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || (a.code < b.code ? -1 : 1));
}

/** One `path: value` a line, sorted, so that neither key order nor spacing shows as a change. */
export function flatten(value: unknown, path = ''): string {
  if (value === undefined) return '';
  if (isTree(value) && Object.keys(value).length) {
    const names = Object.keys(value).sort();
    return names.map((name) => flatten(value[name], path ? `${path}.${name}` : name)).join('');
  }
  if (typeof value === 'string' && value.includes('\n'))
    return `${path}: |\n${value.replaceAll('\n', '\n  ').replace(/^/, '  ')}\n`;
  return `${path}: ${toJson(value)}\n`;
}

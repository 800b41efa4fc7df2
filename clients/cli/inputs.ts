import { readFileSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { AudienceJson } from '../sdk/bulk.ts';
import { usage } from './failure.ts';
import { isTree, mapTree, parseExactly, type Tree } from './json.ts';

/** One id in 64 begins with a dash, and would be read as options. No argument can hold this mark of its own. */
const MARK = '\0';
export const shield = (word: string) => (/^(?!--[a-z]+(-[a-z]+)*$)-[\w-]{7,}$/.test(word) ? MARK + word : word);

export function unshield<T>(value: T): T {
  if (typeof value === 'string') return value.replaceAll(`${MARK}-`, '-') as T;
  if (Array.isArray(value)) return value.map(unshield) as T;
  return isTree(value) ? (mapTree(value, unshield) as T) : value;
}

export function count(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Turns `+2h` or `-1d` into a time. Anything else is left for the API to check. */
export function time(text: string): string {
  const [, amount, unit = ''] = /^([+-]\d{1,6})([smhd])$/.exec(text) ?? [];
  return amount ? new Date(Date.now() + Number(amount) * (UNITS[unit] ?? 0)).toISOString() : text;
}

/** `-` is the standard input. */
export function readBytes(path: string): Buffer {
  try {
    return readFileSync(path === '-' ? 0 : path);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw usage(`${path}: ${code === 'ENOENT' ? 'there is no such file' : message}`);
  }
}

export const withPlainLineEnds = (text: string) => text.replace(/\r\n?/g, '\n');

/** By a file's first two bytes. Windows writes UTF-16 with such a mark. */
const MARKED: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

export function readText(path: string): string {
  const bytes = readBytes(path);
  try {
    const text = new TextDecoder(MARKED[bytes.toString('hex', 0, 2)], { fatal: true }).decode(bytes);
    // UTF-16 with no mark can pass for UTF-8, with a NUL beside each letter.
    if (!text.includes('\0')) return withPlainLineEnds(text);
  } catch {}
  throw usage(`${path}: is not UTF-8 text. Save it as UTF-8.`);
}

export function parseJson<T>(text: string, where: string): T {
  try {
    return parseExactly(text) as T;
  } catch (error) {
    throw usage(`${where}: is not valid JSON (${(error as Error).message})`);
  }
}

/** An argument that is its own text, or `@` and the file that holds it. */
export const textOrFile = (given: string) => (given.startsWith('@') ? readText(given.slice(1)) : given);

function addData(given: string, earlier: Tree = {}): Tree {
  if (/^\s*[{@]/.test(given)) {
    const data = parseJson(textOrFile(given), given.startsWith('@') ? given.slice(1) : '--data');
    if (!isTree(data)) throw usage('--data: must be a JSON object');
    return { ...earlier, ...data };
  }
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(given) ?? [];
  if (!name) throw new InvalidArgumentError('It must be name=value, a JSON object, or @file.');
  return { ...earlier, [name]: value };
}

export const dataOption = () =>
  new Option('-d, --data <data>', 'template data as name=value, JSON or @file; may be repeated').argParser(addData);

/** The options that a send and a task share. */
export const messageOptions = (command: Command) =>
  command
    .addOption(dataOption())
    .option('--attach <file>', 'a file for the email; may be repeated', (path, earlier: string[] = []) => [
      ...earlier,
      path,
    ])
    .option('--biz-id <id>', 'what it is about; a repeat with the same id is dropped')
    .option('--dedupe-key <key>', 'tells apart several messages about one business id')
    .option('--send-at <time>', 'an RFC 3339 time, or a distance such as +2h', time)
    .option('--expires-at <time>', 'when it leaves the inbox and is no longer sent', time);

export interface AudienceOptions {
  all?: true;
  users?: string[];
  topic?: string;
  where?: string;
  list?: string;
}

export const audienceOptions = (command: Command) =>
  command
    .option('--all', 'to every active user')
    .option('--users <ids...>', 'to these users')
    .option('--topic <topic>', "to a topic's subscribers")
    .option('--where <json>', `to users by attribute, such as '{"tier":"gold"}'`);

/** Takes the audience out of a command's options. */
export function splitAudience<T extends AudienceOptions>({ all, users, topic, where, list, ...rest }: T) {
  const given = Object.entries({ all, users, topic, list, where: where && parseJson(textOrFile(where), '--where') });
  const chosen = given.filter(([, value]) => value !== undefined);
  if (chosen.length !== 1) throw usage('Say who gets it with exactly one of the audience options in --help.');
  return { ...rest, audience: Object.fromEntries(chosen) as AudienceJson };
}

// Made-up data for a scene that has no example, so that the preview has something to show at once.
import { type Draft, digestOf, templatesOf } from './draft.ts';

const PATH = String.raw`([\p{L}_](?:[\p{L}\p{N}_.]|\[0\])*)`;
const ARITHMETIC = 'plus|minus|times|divided_by|modulo';
/** A value that is printed or assigned, and its first filter other than `default`. */
const READ = new RegExp(
  String.raw`(?:\{\{-?|\$\{|\{%-?\s*assign\s+[^\s=]+\s*=)\s*${PATH}\s*(?:\|\s*default:[^|}]*)?(?:\|\s*(\w+))?`,
  'gu',
);
const OPERAND = new RegExp(String.raw`\|\s*(${ARITHMETIC}|money):\s*${PATH}`, 'gu');
const LOOP = new RegExp(String.raw`\{%-?\s*for\s+(\S+)\s+in\s+${PATH}`, 'gu');
const ASSIGNED = /\{%-?\s*(?:assign|capture)\s+([^\s=%]+)/g;
const TAKES_NUMBER = new RegExp(`^(${ARITHMETIC}|money|number|round)$`);
const BUILT_IN = ['user', 'tenant', 'bizId', 'unsubscribeUrl', 'preferencesUrl', 'forloop'];
const LITERALS = ['true', 'false', 'nil', 'null', 'empty', 'blank'];

const placeholder = (path: string) => `[${path}]`;

const textIn = (value: unknown): string =>
  typeof value === 'object'
    ? Object.values(value ?? {})
        .map(textIn)
        .join('\n')
    : String(value ?? '');

/** JSON with a value for each variable that the text prints. A digest's data is that of one event. */
export function madeUpData(source: string, isDigest = false): string {
  const sample: Record<string, unknown> = Object.create(null);
  const known = [
    ...BUILT_IN,
    ...LITERALS,
    ...(isDigest ? ['count'] : []),
    ...[...source.matchAll(ASSIGNED)].map(([, name]) => name),
  ];
  const loops = new Map<string, string[]>();
  function stepsOf(path: string) {
    const [first = '', ...rest] = path.replaceAll('[0]', '.0').split('.');
    const steps = [...(loops.get(first) ?? (first === 'data' ? [] : [first])), ...rest];
    return isDigest && steps[0] === 'events' ? steps.slice(2) : steps;
  }
  function set(path: string, value: unknown) {
    const steps = stepsOf(path);
    if (!steps.length || known.includes(steps[0])) return;
    let holder = sample;
    for (const [index, step] of steps.slice(0, -1).entries()) {
      if (typeof holder[step] !== 'object') holder[step] = steps[index + 1] === '0' ? [] : Object.create(null);
      holder = holder[step] as typeof sample;
      // A list has only its items. Liquid works out `size` and the like.
      if (Array.isArray(holder) && steps[index + 1] !== '0') return;
    }
    holder[steps.at(-1) ?? ''] ??= value;
  }

  for (const [, name = '', list = ''] of source.matchAll(LOOP)) {
    loops.set(name, stepsOf(`${list}.0`));
    // It is made now, so that `items.size` does not make an object of it.
    set(list, []);
  }
  for (const [, filter, path = ''] of source.matchAll(OPERAND)) set(path, filter === 'money' ? 'USD' : 1);
  for (const [, path = '', filter = ''] of source.matchAll(READ)) {
    if (filter === 'date') set(path, '2030-01-15T09:30:00Z');
    else set(path, TAKES_NUMBER.test(filter) ? 1 : placeholder(path));
  }
  for (const name of loops.keys()) set(name, placeholder(name));
  return JSON.stringify(sample, null, 2);
}

const sourceOf = (draft: Draft) => textIn(templatesOf(draft));

export const sampleDataOf = (draft: Draft) =>
  draft.example?.trim() ? draft.example : madeUpData(sourceOf(draft), Boolean(digestOf(draft)));

/** The first made-up text that is still in this JSON. */
export const placeholderIn = (draft: Draft, typed: string) =>
  [READ, LOOP]
    .flatMap((pattern) => [...sourceOf(draft).matchAll(pattern)])
    .map(([, path = '']) => placeholder(path))
    .find((text) => typed.includes(JSON.stringify(text)));

// Made-up data for a scene that has no example, so that the preview has something to show at once.
import { type Draft, templatesOf } from './draft.ts';

const PATH = String.raw`([\p{L}_][\p{L}\p{N}_.]*)`;
const ARITHMETIC = 'plus|minus|times|divided_by|modulo';
const PRINTED = new RegExp(String.raw`(?:\{\{-?|\$\{)\s*${PATH}\s*(?:\|\s*(\w+))?`, 'gu');
const OPERAND = new RegExp(String.raw`\|\s*(?:${ARITHMETIC}):\s*${PATH}`, 'gu');
const LOOP = new RegExp(String.raw`\{%-?\s*for\s+(\S+)\s+in\s+${PATH}`, 'gu');
const ASSIGNED = /\{%-?\s*(?:assign|capture)\s+([^\s=%]+)/g;
const TAKES_NUMBER = new RegExp(`^(${ARITHMETIC}|money|number|round)$`);
const BUILT_IN = ['user', 'tenant', 'unsubscribeUrl', 'preferencesUrl', 'forloop'];

const placeholder = (path: string) => `[${path}]`;

const textIn = (value: unknown): string =>
  typeof value === 'object'
    ? Object.values(value ?? {})
        .map(textIn)
        .join('\n')
    : String(value ?? '');

/** JSON with a value for each variable that the text prints. */
export function madeUpData(source: string): string {
  const sample: Record<string, unknown> = Object.create(null);
  const known = [...BUILT_IN, ...[...source.matchAll(ASSIGNED)].map(([, name]) => name)];
  const loops = new Map<string, string[]>();
  function stepsOf(path: string) {
    const [first = '', ...rest] = path.split('.');
    return [...(loops.get(first) ?? (first === 'data' ? [] : [first])), ...rest];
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

  for (const [, name = '', list = ''] of source.matchAll(LOOP)) loops.set(name, [...stepsOf(list), '0']);
  for (const [, path = ''] of source.matchAll(OPERAND)) set(path, 1);
  for (const [, path = '', filter = ''] of source.matchAll(PRINTED)) {
    if (filter === 'date') set(path, '2030-01-15T09:30:00Z');
    else set(path, TAKES_NUMBER.test(filter) ? 1 : placeholder(path));
  }
  return JSON.stringify(sample, null, 2);
}

const sourceOf = (draft: Draft) => textIn(templatesOf(draft));

export const sampleDataOf = (draft: Draft) => (draft.example?.trim() ? draft.example : madeUpData(sourceOf(draft)));

/** The first made-up text that is still in this JSON. */
export const placeholderIn = (draft: Draft, typed: string) =>
  [...sourceOf(draft).matchAll(PRINTED)]
    .map(([, path = '']) => placeholder(path))
    .find((text) => typed.includes(JSON.stringify(text)));

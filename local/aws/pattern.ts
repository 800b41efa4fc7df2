import { unsupported } from '../startup-error.ts';

export type Pattern = { [field: string]: unknown };
type Test = (value: unknown) => boolean;

const isObject = (value: unknown): value is Pattern => typeof value === 'object' && value !== null;

/** Compiles an EventBridge pattern. Lambda's event filters use the same language. */
export function compilePattern(pattern: Pattern): Test {
  const tests = Object.entries(pattern).map(([field, rule]): Test => {
    if (field === '$or') {
      const branches = (rule as Pattern[]).map(compilePattern);
      return (event) => branches.some((matches) => matches(event));
    }
    const test = Array.isArray(rule) ? compileField(rule) : compilePattern(rule as Pattern);
    return (event) => {
      const value = isObject(event) ? event[field] : undefined;
      const values = [value].flat(Number.POSITIVE_INFINITY);
      return values.length ? values.some(test) : test(undefined);
    };
  });
  return (event) => tests.every((test) => test(event));
}

/** Only a leaf has a value: a field that holds an object counts as absent. */
function compileField(alternatives: unknown[]): Test {
  const tests = alternatives.map(compileAlternative);
  return (value) => tests.some((test) => test(isObject(value) ? undefined : value));
}

function compileAlternative(rule: unknown): Test {
  if (!isObject(rule)) return (value) => value === rule;
  const { exists, prefix, 'anything-but': excluded } = rule;
  if (typeof exists === 'boolean') return (value) => (value !== undefined) === exists;
  if (typeof prefix === 'string') return (value) => typeof value === 'string' && value.startsWith(prefix);
  if (excluded === undefined) unsupported(`the pattern ${JSON.stringify(rule)}`);
  const isExcluded = compileField([excluded].flat());
  return (value) => value !== undefined && !isExcluded(value);
}

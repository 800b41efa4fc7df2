// The type of a scene's data where it has no schema. The templates say what is needed, and the example says of what type.
import { isTime } from '../../../lambdas/contract/audiences.ts';
import { ExactNumber } from '../../sdk/wire.ts';
import { isTree, type Tree } from '../json.ts';

/** The path is what is left of it from the value at hand, such as `.items[].price`. */
export interface DataVariable {
  path: string;
  required: boolean;
}

/** JSON leaves two of Unicode's line ends as they are, and in TypeScript they can end a string. */
export const indented = (code: string) =>
  code.replace(/[\u2028\u2029]/g, (end) => `\\u${end.charCodeAt(0).toString(16)}`).replace(/^(?=.)/gm, '  ');

export const quoted = (text: string) => JSON.stringify(text);

const isGiven = (value: unknown) => value !== undefined && value !== null;
const fieldOf = (object: Tree, name: string) => (Object.hasOwn(object, name) ? object[name] : undefined);

const under = (variables: DataVariable[], step: string): DataVariable[] =>
  variables
    .filter(({ path }) => path.startsWith(step) && /^($|\.|\[\])/.test(path.slice(step.length)))
    .map(({ path, required }) => ({ path: path.slice(step.length), required }));

/** A field that a condition has looked at is optional, whatever is read inside it. */
const isRequired = (variables: DataVariable[]) =>
  variables.find(({ path }) => !path)?.required ?? variables.some(({ required }) => required);

function scalarTypes(sample: unknown): string[] {
  if (Number.isInteger(sample)) return ['number', 'bigint'];
  // JavaScript can write 19.90 only as text.
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is a template literal type
  if (typeof sample === 'number' || sample instanceof ExactNumber) return ['number', 'bigint', '`${number}`'];
  return isTime(sample) ? ['string', 'Date'] : [typeof sample];
}

function fieldsOf(objects: Tree[], variables: DataVariable[]) {
  const shown = [...new Set(objects.flatMap(Object.keys))];
  // A name can have a dot in it, which only the example can tell.
  const unshown = variables.filter((each) => !shown.some((name) => under([each], `.${name}`).length));
  const names = new Set([...shown, ...unshown.flatMap(({ path }) => /^\.(.*?)(?=\.|\[\]|$)/s.exec(path)?.[1] ?? [])]);
  return [...names].sort().map((name) => {
    const [samples, inner] = [objects.map((object) => fieldOf(object, name)), under(variables, `.${name}`)];
    // The example has been rendered, so what it leaves out is not always needed.
    return { name, type: typeOf(samples, inner), required: isRequired(inner) && samples.every(isGiven) };
  });
}

function members(objects: Tree[], variables: DataVariable[]): string[] {
  return fieldsOf(objects, variables).map(({ name, type, required }) => {
    if (required) return `${quoted(name)}: ${type ?? 'NonNullable<unknown>'};`;
    return `${quoted(name)}?: ${type ? `${type} | null | undefined` : 'unknown'};`;
  });
}

const objectType = (lines: string[]) => `{\n${indented(lines.join('\n'))}\n}`;

/** Gives nothing if neither the samples nor the variables say anything of it. */
function typeOf(all: unknown[], variables: DataVariable[]): string | undefined {
  const samples = all.filter(isGiven);
  const [lists, objects] = [samples.filter(Array.isArray), samples.filter(isTree)];
  const [inItems, hasFields] = [under(variables, '[]'), variables.some(({ path }) => path.startsWith('.'))];
  const types = samples.filter((each) => !Array.isArray(each) && !isTree(each)).flatMap(scalarTypes);
  if (samples.length ? lists.length : inItems.length) {
    types.push(`ReadonlyArray<${typeOf(lists.flat(), inItems) ?? 'unknown'}>`);
  }
  if (samples.length ? objects.length : hasFields) {
    // One that is read as a whole, as in `labels[status]`, can have fields that the example lacks.
    types.push(objectType([...members(objects, variables), ...(hasFields ? [] : ['[name: string]: any;'])]));
  }
  return [...new Set(types)].sort().join(' | ') || undefined;
}

const rooted = (variables: DataVariable[]) => variables.map(({ path, required }) => ({ path: `.${path}`, required }));

export const requiredFields = (example: Tree | undefined, variables: DataVariable[]) =>
  fieldsOf(example ? [example] : [], rooted(variables)).flatMap(({ name, required }) => (required ? name : []));

export function typeFromExample(example: Tree | undefined, variables: DataVariable[]): string {
  const lines = members(example ? [example] : [], rooted(variables));
  return lines.length ? objectType(lines) : 'object';
}

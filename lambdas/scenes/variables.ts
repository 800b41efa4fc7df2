// What a scene's templates read, found without running them.
import {
  AssignTag,
  ForTag,
  IfTag,
  TablerowTag,
  type Template,
  type Token,
  TypeGuards,
  toValueSync,
  UnlessTag,
  Value,
} from 'liquidjs';
import type { Layout, PartialTemplate } from '../contract/parts.ts';
import { Problem } from '../platform/problem.ts';
import type { Scene } from './catalog.ts';
import { DIGEST_FIELDS } from './digest-data.ts';
import { isOptionalLink, mapSources, routedTemplates } from './fields.ts';
import { parse } from './liquid/engine.ts';
import { TimeLimitPassed } from './liquid/faults.ts';
import { withWatchdog } from './liquid/limits.ts';
import { RenderPartial } from './liquid/tags.ts';
import { layoutOf, type PartsByReference, referenceOf } from './parts.ts';
import { TIME_LIMIT_MS } from './rendering.ts';

/** By path, such as `order.items[].price`: whether a message must have it. */
export type NeededVariables = Map<string, boolean>;

interface Walk {
  place: string;
  found: NeededVariables;
  parts: PartsByReference;
  /** What the template's own names stand for in the data, or null if that is not one field. */
  names: Map<string, string | null>;
  /** The paths that a condition around here has looked at. */
  guards: string[];
  isOptional: boolean;
  inside: string[];
}

const LAYOUT_NAMES = ['content', 'subject', 'language', 'direction', 'unsubscribeLabel', 'colors'];
const BUILT_IN =
  /^(bizId|unsubscribeUrl|preferencesUrl|forloop|tablerowloop|data|user|user\.(id|timezone|attributes))$|^tenant\.(id|name|brand)\b/;
const KEEPS_ITEMS = /^(default|where|where_exp|reject|reject_exp|sort|sort_natural|reverse|uniq|compact|slice)$/;

function pathOf(token: Token | undefined, { names }: Walk): string | undefined {
  if (!TypeGuards.isPropertyAccessToken(token) || token.variable) return undefined;
  const [root, ...steps] = token.props.map((step) => ('content' in step ? step.content : undefined));
  let path = names.has(String(root)) ? names.get(String(root)) : root;
  if (typeof path !== 'string' || /^(for|tablerow)loop$/.test(path)) return undefined;
  for (const step of steps) {
    if (step === undefined) break;
    if (step === 'size' && steps.at(-1) === step) break;
    path += typeof step === 'number' || step === 'first' || step === 'last' ? '[]' : `.${step}`;
  }
  return path;
}

/** Liquid reads `{{ order No }}` as `order`, and drops the rest without a word. */
function requireWhole({ initial: { postfix } }: Value, { token }: Template, { place }: Walk): void {
  const operators = postfix.filter(TypeGuards.isOperatorToken);
  const operands = postfix.length - operators.length;
  if (operands === operators.filter(({ operator }) => operator !== 'not').length + 1) return;
  const cause = operands > 1 ? 'has two values with nothing between them; a name has no spaces' : 'lacks a value';
  throw new Problem('invalid', 'invalid_template', `${place}: ${token.getText().slice(0, 80)} ${cause}`);
}

function read(argument: Value | Token | undefined, template: Template, walk: Walk, isOptional = false): string[] {
  if (argument instanceof Value) {
    requireWhole(argument, template, walk);
    const hasDefault = argument.filters[0]?.name === 'default';
    return [
      ...argument.initial.postfix.flatMap((token) => read(token, template, walk, isOptional || hasDefault)),
      ...argument.filters.flatMap(({ args }) =>
        args.flatMap((arg) => read(Array.isArray(arg) ? arg[1] : arg, template, walk, isOptional)),
      ),
    ];
  }
  if (TypeGuards.isRangeToken(argument)) {
    return [argument.lhs, argument.rhs].flatMap((end) => read(end, template, walk, isOptional));
  }
  const path = pathOf(argument, walk);
  if (!path) return [];
  const isRequired = !isOptional && !walk.isOptional && !walk.guards.includes(path);
  walk.found.set(path, walk.found.get(path) || isRequired);
  if (isRequired) requireHolders(path, walk);
  return [path];
}

/** A partial's argument is optional only until the partial needs one of its fields. */
function requireHolders(path: string, { found, guards }: Walk): void {
  for (const { index } of [...path.matchAll(/\.|\[\]/g)].reverse()) {
    const holder = path.slice(0, index);
    if (guards.includes(holder)) return;
    if (found.has(holder)) found.set(holder, true);
  }
}

function visitPartial(tag: RenderPartial, walk: Walk): void {
  const given = Object.entries(tag.given).map(
    ([name, token]) => [name, read(token, tag, walk, true)[0] ?? null] as const,
  );
  const part = walk.parts[referenceOf('partial', tag.partial)] as PartialTemplate | undefined;
  if (!part || walk.inside.includes(tag.partial)) return;
  const fromLayout = [...walk.names].filter(([name]) => walk.inside[0] === 'layout' && LAYOUT_NAMES.includes(name));
  const inner = { ...walk, names: new Map([...fromLayout, ...given]), inside: [...walk.inside, tag.partial] };
  visit(parse(walk.place, part.source).templates, inner);
}

function visit(templates: Template[], walk: Walk): void {
  for (const template of templates) {
    if (template instanceof RenderPartial) {
      visitPartial(template, walk);
      continue;
    }
    const isCondition = template instanceof IfTag || template instanceof UnlessTag;
    const args = [...(template.arguments?.() ?? [])];
    const paths = args.flatMap((argument) => read(argument, template, walk, isCondition));
    const inner = isCondition ? { ...walk, guards: [...walk.guards, ...paths] } : walk;

    for (const { content } of template.localScope?.() ?? []) {
      const [value] = args;
      const isAlias = template instanceof AssignTag && value instanceof Value && value.initial.postfix.length === 1;
      const keeps = isAlias && value.filters.every(({ name }) => KEEPS_ITEMS.test(name));
      walk.names.set(content, (keeps && pathOf(value.initial.postfix[0], walk)) || null);
    }
    const loop = template instanceof ForTag || template instanceof TablerowTag ? template : undefined;
    const outer = loop && walk.names.get(loop.variable);
    const list = loop && pathOf(loop.collection, walk);
    if (loop) walk.names.set(loop.variable, list ? `${list}[]` : null);
    if (template.children) visit(toValueSync(template.children(false, true)), inner);
    if (loop && outer !== undefined) walk.names.set(loop.variable, outer);
    else if (loop) walk.names.delete(loop.variable);
  }
}

/** Throws for a template that Liquid would parse but misread. */
export function variablesInSource(
  place: string,
  source: string,
  parts: PartsByReference = {},
  options?: Partial<Walk>,
) {
  const walk = {
    place,
    found: new Map(),
    parts,
    names: new Map(),
    guards: [],
    isOptional: false,
    inside: [],
    ...options,
  };
  const { templates } = parse(place, source);
  try {
    withWatchdog(TIME_LIMIT_MS, () => visit(templates, walk));
  } catch (error) {
    throw error instanceof TimeLimitPassed
      ? new Problem('invalid', 'invalid_template', `${place}: ${error.message}`)
      : error;
  }
  return walk.found;
}

/** What a sender must or may give. It has the recipient's attributes too. */
export function variablesOf(
  scene: Pick<Scene, 'templates' | 'locales' | 'channels' | 'digest' | 'parts'>,
): NeededVariables {
  const found: NeededVariables = new Map();
  for (const { template, path } of routedTemplates(scene)) {
    mapSources(template, path, (source, at) => {
      if (source.includes('{'))
        variablesInSource(at.join('.'), source, scene.parts, { found, isOptional: isOptionalLink(source, at) });
    });
    const name = layoutOf(template);
    for (const source of Object.values((name && (scene.parts?.[referenceOf('layout', name)] as Layout)) || {})) {
      const names = new Map(LAYOUT_NAMES.map((each) => [each, null]));
      variablesInSource(`layout ${name}`, source, scene.parts, { found, names, inside: ['layout'] });
    }
  }

  const needed: NeededVariables = new Map();
  for (const [written, isRequired] of [...found].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const path = written.replace(scene.digest ? /^(data\.)?(events\[\]\.)?/ : /^data\./, '');
    const fromDigest = scene.digest && ['events', 'events[]', 'count', ...DIGEST_FIELDS].includes(path);
    if (!BUILT_IN.test(written) && !fromDigest) needed.set(path, needed.get(path) || isRequired);
  }
  return needed;
}

export const newlyRequired = (now: NeededVariables, before: NeededVariables | undefined): string[] =>
  [...now].flatMap(([path, isRequired]) => (before && isRequired && !before.get(path) ? path : []));

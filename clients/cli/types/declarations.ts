import type { SceneDefinition } from '../../../lambdas/contract/scenes.ts';
import { remark } from '../output.ts';
import { type DataVariable, indented, quoted, requiredFields, typeFromExample } from './from-example.ts';

export interface SceneToType extends SceneDefinition {
  code: string;
  variables: DataVariable[];
}

export const HEADING =
  '// Written by `belfry types` from the saved scenes. Run it again in place of editing this file.';
const NO_LINT = '/* eslint-disable */\n// biome-ignore-all lint: generated\n// biome-ignore-all format: generated';

/** A digest's templates take these from the data, or else from the message. */
const IN_DIGESTS = ['title', 'body', 'link', 'extra'];

const variablesAt = (paths: (string | undefined)[], required: boolean) =>
  paths.flatMap((path) => (path ? { path, required } : []));

function dataVariables({ variables, trigger, digest }: SceneToType): DataVariable[] {
  const read = variables
    .filter(({ path }) => !/^user\.(attributes|locale)(\.|\[|$)/.test(path))
    // `user` is the recipient. Data of that name can only add to it.
    .map(({ path, required }) => ({ path, required: required && !/^user[.[]/.test(path) }));
  return [...read, ...variablesAt([trigger?.to, trigger?.tenant, digest?.key, ...(digest ? IN_DIGESTS : [])], false)];
}

/** Data that fits the schema is still refused if it lacks a field that the templates need. */
function withNeeds(type: string, scene: SceneToType): string {
  const inSchema = [scene.schema?.required].flat();
  const needs = requiredFields(scene.example, dataVariables(scene)).filter((name) => !inSchema.includes(name));
  return needs.length ? `${type} & Record<${needs.map(quoted).join(' | ')}, NonNullable<unknown>>` : type;
}

/** Each schema's types go in a namespace, so that no title or definition can meet another's. */
async function declareSchemas(scenes: SceneToType[]) {
  const namespaces = new Map<string, { name: string; text: string }>();
  for (const { code, schema } of scenes) {
    if (!schema) continue;
    const { typesFromSchema } = await import('./from-schema.ts');
    let name = `Scene_${code.replace(/\W/g, '_')}`;
    while ([...namespaces.values()].some((other) => other.name === name)) name += '_';
    try {
      namespaces.set(code, {
        name,
        text: `declare namespace ${name} {\n${indented(await typesFromSchema(schema))}\n}`,
      });
    } catch (error) {
      remark(`${code}: its type comes from its example, since its schema gave none. ${(error as Error).message}`);
    }
  }
  return namespaces;
}

const interfaceOf = (name: string, types: string[][]) =>
  `interface ${name} {\n${indented(types.map(([code = '', type]) => `${quoted(code)}: ${type};\n`).join(''))}}`;

/** The text of the file that fills the interfaces in `sdk/scene-types.ts`. */
export async function declarationsOf(scenes: SceneToType[]): Promise<string> {
  const namespaces = await declareSchemas(scenes);
  const own = scenes.map((scene) => {
    const namespace = namespaces.get(scene.code);
    return [
      scene.code,
      namespace ? withNeeds(`${namespace.name}.Data`, scene) : typeFromExample(scene.example, dataVariables(scene)),
    ];
  });

  const events = [...new Set(scenes.flatMap(({ trigger }) => trigger?.event ?? []))].sort();
  const triggers = events.map((event) => {
    const started = scenes.filter(({ code, trigger }) => code === event || trigger?.event === event);
    // Started by another code than its own, a scene finds its recipients only in the data.
    const routing = started.flatMap(({ code, trigger }) => (code === event ? [] : [trigger?.to, trigger?.tenant]));
    const needed = variablesAt(routing, true);
    const types = started.map(({ code }) => `BelfryScenes[${quoted(code)}]`);
    return [event, [...types, ...(needed.length ? [typeFromExample(undefined, needed)] : [])].join(' & ')];
  });

  const interfaces = [
    interfaceOf('BelfryScenes', own),
    ...(events.length ? [interfaceOf('BelfryTriggers', triggers)] : []),
  ];
  const blocks = [
    `${HEADING}\n${NO_LINT}\nimport type {} from 'belfry/client';`,
    `declare module 'belfry/client' {\n${indented(interfaces.join('\n\n'))}\n}`,
    ...[...namespaces.values()].map(({ text }) => text),
  ];
  return blocks.join('\n\n');
}

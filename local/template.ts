import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ACCOUNT, REGION, RESOURCE_TYPES } from './resource-types.ts';
import { StartupError, unsupported } from './startup-error.ts';

type Properties = Record<string, unknown>;

export interface Template {
  Resources: Record<string, { Type: string; Properties?: Properties; Condition?: string }>;
  Outputs?: Record<string, { Value: unknown }>;
}

/** A resource with every intrinsic function resolved. */
export interface Resource<P> {
  name: string;
  ref: string;
  arn: string;
  props: P;
}

export interface Stack {
  /** The folder of the cloud assembly, which holds the functions' code. */
  assembly: string;
  outputs: Record<string, string>;
  all<P>(type: string): Resource<P>[];
}

const PSEUDO_PARAMETERS: Properties = {
  'AWS::AccountId': ACCOUNT,
  'AWS::NoValue': undefined,
  'AWS::Partition': 'aws',
  'AWS::Region': REGION,
  'AWS::StackName': 'Belfry',
  'AWS::URLSuffix': 'amazonaws.com',
};
const API_ENDPOINT = /\b(http|ws)s:\/\/[\w-]+\.execute-api\.[\w-]+\.amazonaws\.com/g;

export function readTemplate(assembly: string): Template {
  const [file, ...others] = globSync('*.template.json', { cwd: assembly });
  if (!file || others.length) unsupported('an app with no stack or with several');
  return JSON.parse(readFileSync(join(assembly, file), 'utf8'));
}

/** Gives a function from the S3 key of a function's code to the folder that holds it. */
export function readAssets(assembly: string): (s3Key: string) => string {
  const [manifest = ''] = globSync('*.assets.json', { cwd: assembly });
  const { files } = JSON.parse(readFileSync(join(assembly, manifest), 'utf8'));
  return (s3Key) => join(assembly, files[s3Key.replace('.zip', '')].source.path);
}

/** Does CloudFormation's part. API Gateway's and SQS's addresses become `origin`. */
export function resolveStack(template: Template, assembly: string, origin: string): Stack {
  function describe(id: string) {
    const resource = template.Resources[id];
    if (!resource) throw new StartupError(`The template refers to ${id}, which it does not define.`);
    const type = RESOURCE_TYPES[resource.Type] ?? unsupported(`${resource.Type} (${id})`);
    const given = type.namedBy && resolve(resource.Properties?.[type.namedBy]);
    const name = given ? String(given) : resource.Type === 'AWS::S3::Bucket' ? id.toLowerCase().slice(-63) : id;
    const attributes: Record<string, string> = { Ref: name, ...type.attributes?.(name, origin) };
    return { type, name, attributes };
  }

  function lookUp(id: string, attribute = 'Ref'): unknown {
    if (id in PSEUDO_PARAMETERS) return PSEUDO_PARAMETERS[id];
    return describe(id).attributes[attribute] ?? unsupported(`the attribute ${attribute} of ${id}`);
  }

  const localize = (text: string) => text.replace(API_ENDPOINT, (_, scheme) => origin.replace('http', scheme));
  const intrinsics: Record<string, (...args: never[]) => unknown> = {
    Ref: lookUp,
    'Fn::GetAtt': (id: string, attribute: string) => localize(String(lookUp(id, attribute))),
    'Fn::Join': (separator: string, parts: string[]) => localize(parts.join(separator)),
    'Fn::Select': (index: number, list: unknown[]) => list[index],
    'Fn::Split': (separator: string, text: string) => text.split(separator),
    'Fn::Sub': (text: string, values: Properties = {}) =>
      localize(text.replace(/\$\{([\w:]+)(?:\.(\w+))?\}/g, (_, id, name) => String(values[id] ?? lookUp(id, name)))),
  };

  function resolve(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(resolve);
    if (typeof value !== 'object' || value === null) return value;
    const entries = Object.entries(value).map(([key, inner]) => [key, resolve(inner)] as const);
    const [key = '', args] = entries[0] ?? [];
    if (key !== 'Ref' && !key.startsWith('Fn::')) return Object.fromEntries(entries);
    return (intrinsics[key] ?? unsupported(key))(...([args].flat() as never[]));
  }

  const resources = Object.entries(template.Resources).map(([id, { Type, Properties = {}, Condition }]) => {
    const { type, name, attributes } = describe(id);
    if (type.properties === '*') return undefined;
    if (Condition) unsupported(`conditions (${id})`);
    const props = resolve(Properties);
    checkProperties(props, `${type.properties} ${type.namedBy} Description Tags`.split(/\s+/), '', id);
    return { Type, name, props, ref: attributes.Ref, arn: attributes.Arn ?? attributes.Ref };
  });
  const outputs = Object.entries(template.Outputs ?? {}).map(([name, { Value }]) => [name, resolve(Value)]);
  return {
    assembly,
    outputs: Object.fromEntries(outputs),
    all: <P>(type: string) => resources.filter((each) => each?.Type === type) as Resource<P>[],
  };
}

function checkProperties(value: unknown, allowed: string[], prefix: string, id: string): void {
  for (const [key, inner] of [value].flat().flatMap((each) => Object.entries(each as Properties))) {
    const path = prefix + key;
    if (inner === undefined || allowed.includes(path) || allowed.includes(`${path}=${inner}`)) continue;
    if (!allowed.some((each) => each.startsWith(`${path}.`))) {
      unsupported(`the property ${path}${typeof inner === 'object' ? '' : `=${inner}`} of ${id}`);
    }
    checkProperties(inner, allowed, `${path}.`, id);
  }
}

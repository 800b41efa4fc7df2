import { readFileSync } from 'node:fs';
import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Code } from 'aws-cdk-lib/aws-lambda';
import { vi } from 'vitest';
import { BelfryStack } from '../../lib/stack.ts';

/** An app with the project's context, whose functions need no bundles. */
export function newApp() {
  vi.spyOn(Code, 'fromAsset').mockImplementation(() => Code.fromInline('// no code') as never);
  return new App({ context: JSON.parse(readFileSync('cdk.json', 'utf8')).context });
}

export const newStack = (region?: string) => new Stack(newApp(), 'Team', { env: { region } });

export function read(stack: Stack) {
  const json = Template.fromStack(stack).toJSON();
  const resources = Object.entries(json.Resources).map(([id, resource]) => ({ id, ...(resource as object) }));
  /** The properties of each resource of a type whose logical id contains `part`. */
  const all = (type: string, part = '') =>
    resources
      .filter(({ id, Type }) => Type === `AWS::${type}` && id.includes(part))
      .map(({ id, Properties }) => ({ id, ...Properties }));
  const statements = (part = '') => all('IAM::Policy', part).flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
  return { json, resources, all, statements };
}

export const synthesize = (props = {}, name = 'Belfry') => read(new BelfryStack(newApp(), name, props));

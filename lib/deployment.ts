import { Stack } from 'aws-cdk-lib';
import type { Construct } from 'constructs';

const CONTEXT_KEY = 'belfry:deployment';

/** Names a deployment by its stack and its place there, so that two in one account share no name or metric. */
export function nameDeployment(belfry: Construct): void {
  const stack = Stack.of(belfry);
  const path = belfry.node.path.slice(stack.node.path.length + 1).replace(/[^\w-]/g, '-');
  belfry.node.setContext(CONTEXT_KEY, path === stack.stackName ? path : `${stack.stackName}-${path}`);
}

/** Outside a deployment, as in a producer's own stack, the stack's name. */
export const deploymentOf = (scope: Construct): string =>
  scope.node.tryGetContext(CONTEXT_KEY) ?? Stack.of(scope).stackName;

/** False for a stack with no Region of its own, which therefore cannot be deployed in China. */
export const inChina = (scope: Construct): boolean => Stack.of(scope).region.startsWith('cn-');

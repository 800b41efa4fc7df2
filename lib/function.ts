import { join } from 'node:path';
import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import { type IGrantable, PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import type { FunctionName, Variable } from '../lambdas/contract/functions.ts';
import { DEPLOYMENT_VARIABLE } from '../lambdas/contract/metrics.ts';
import { deploymentOf, inChina } from './deployment.ts';
import { acknowledge, acknowledgeWildcard } from './findings.ts';

/** An environment variable together with the permission that makes it usable. */
export interface Binding {
  value: string;
  grant?(to: IGrantable): void;
}

export type Network = Pick<lambda.FunctionProps, 'vpc' | 'vpcSubnets' | 'securityGroups'>;

export interface HandlerProps<F extends FunctionName> {
  bundle: F;
  timeoutSeconds: number;
  access: Record<Variable<F>, Binding>;
  network?: Network;
}

const NETWORK_ACTIONS = [
  'ec2:CreateNetworkInterface',
  'ec2:DeleteNetworkInterface',
  'ec2:DescribeNetworkInterfaces',
  'ec2:DescribeSubnets',
  'ec2:AssignPrivateIpAddresses',
  'ec2:UnassignPrivateIpAddresses',
];

export const addLogGroup = (scope: Construct, logGroupName?: string) =>
  new LogGroup(scope, 'Logs', {
    logGroupName,
    retention: RetentionDays.ONE_MONTH,
    removalPolicy: RemovalPolicy.DESTROY,
  });

/** A Lambda function with a role and a log group of its own, and no access beyond what is listed. */
export class Handler<F extends FunctionName = FunctionName> extends Construct {
  readonly fn: lambda.Function;

  constructor(scope: Construct, id: string, { bundle, timeoutSeconds, access, network }: HandlerProps<F>) {
    super(scope, id);
    const role = new Role(this, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
    const logGroup = addLogGroup(this);
    logGroup.grantWrite(role);
    this.fn = new lambda.Function(this, 'Function', {
      code: lambda.Code.fromAsset(join(import.meta.dirname, '../dist/lambdas', bundle)),
      handler: 'index.handler',
      runtime: lambda.Runtime.NODEJS_24_X,
      architecture: lambda.Architecture.ARM_64,
      memorySize: 512,
      timeout: Duration.seconds(timeoutSeconds),
      role,
      logGroup,
      environment: { [DEPLOYMENT_VARIABLE]: deploymentOf(this) },
      // Lambda gives a whole batch the lineage of one message, so it could drop a short chain for sharing a batch with a
      // long one. The jobs count their own hops. China has no loop detection to turn off.
      recursiveLoop: inChina(this) ? undefined : lambda.RecursiveLoop.ALLOW,
      ...network,
    });
    acknowledge(this.fn, 'L1', 'Node 24 is the runtime that the bundles are built for and tested on.');
    if (network) {
      role.addToPolicy(new PolicyStatement({ actions: NETWORK_ACTIONS, resources: ['*'] }));
      acknowledgeWildcard(role, '*', 'Lambda needs its network interface actions on all resources to join a VPC.');
    }
    for (const [name, entry] of Object.entries<Binding>(access)) this.allow(name, entry);
  }

  allow(variable: string, { value, grant }: Binding): void {
    this.fn.addEnvironment(variable, value);
    grant?.(this.fn);
  }
}

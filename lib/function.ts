import { join } from 'node:path';
import { Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { type IGrantable, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import type { FunctionName, Variable } from '../lambdas/contract/functions.ts';
import { DEPLOYMENT_VARIABLE } from '../lambdas/contract/metrics.ts';

/** An environment variable together with the permission that makes it usable. */
export interface Access {
  value: string;
  grant?(to: IGrantable): void;
}

export interface HandlerProps<F extends FunctionName> {
  bundle: F;
  timeoutSeconds: number;
  access: Record<Variable<F>, Access>;
}

/** A Lambda function with a role and a log group of its own, and no access beyond what is listed. */
export class Handler<F extends FunctionName = FunctionName> extends Construct {
  readonly fn: lambda.Function;
  readonly timeoutSeconds: number;

  constructor(scope: Construct, id: string, { bundle, timeoutSeconds, access }: HandlerProps<F>) {
    super(scope, id);
    this.timeoutSeconds = timeoutSeconds;
    const role = new Role(this, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
    const logGroup = new LogGroup(this, 'Logs', {
      retention: RetentionDays.ONE_MONTH,
      removalPolicy: RemovalPolicy.DESTROY,
    });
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
      environment: { [DEPLOYMENT_VARIABLE]: Stack.of(this).stackName },
    });
    for (const [name, entry] of Object.entries<Access>(access)) this.allow(name, entry);
  }

  allow(variable: string, { value, grant }: Access): void {
    this.fn.addEnvironment(variable, value);
    grant?.(this.fn);
  }
}

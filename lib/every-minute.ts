import { Duration, Stack } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import { Schedule, ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import { LambdaInvoke } from 'aws-cdk-lib/aws-scheduler-targets';
import type { Construct } from 'constructs';
import { acknowledgeWildcard } from './findings.ts';

export function runEveryMinute(scope: Construct, fn: lambda.Function): void {
  // The next run is the retry. Scheduler and then Lambda would each queue a run that failed or was throttled.
  const once = { retryAttempts: 0, maxEventAge: Duration.minutes(1) };
  fn.configureAsyncInvoke(once);
  const conditions = { StringEquals: { 'aws:SourceAccount': Stack.of(scope).account } };
  const role = new Role(scope, 'Clock', {
    assumedBy: new ServicePrincipal('scheduler.amazonaws.com', { conditions }),
  });
  new Schedule(scope, 'EveryMinute', {
    schedule: ScheduleExpression.rate(Duration.minutes(1)),
    target: new LambdaInvoke(fn, { ...once, role }),
  });
  acknowledgeWildcard(role, `${fn.functionArn}:*`, "CDK's grant covers the versions of this one function.");
}

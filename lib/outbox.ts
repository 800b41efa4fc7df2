import { Duration } from 'aws-cdk-lib';
import { MathExpression } from 'aws-cdk-lib/aws-cloudwatch';
import { FilterCriteria, FilterRule, StartingPosition } from 'aws-cdk-lib/aws-lambda';
import { DynamoEventSource, SqsDlq } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Construct } from 'constructs';
import { SIGNAL_ATTRIBUTE } from '../lambdas/contract/indexes.ts';
import { runEveryMinute } from './every-minute.ts';
import { acknowledgeWildcard } from './findings.ts';
import { Handler } from './function.ts';
import type { Monitor } from './monitor.ts';
import type { Parts } from './parts.ts';

/** The two ways from a stored row to a queue: the relay, which is fast, and the sweeper, which is sure. */
export class Outbox extends Construct {
  constructor(scope: Construct, id: string, { options, monitor, storage, queues, sockets }: Parts) {
    super(scope, id);
    const relay = new Handler(this, 'Relay', {
      bundle: 'relay',
      timeoutSeconds: 30,
      access: {
        MAIN_TABLE: storage.main('get', 'put'),
        QUEUES: queues.send(),
        SOCKET_CALLBACK_URL: sockets.manage('POST'),
      },
    });
    relay.fn.addEventSource(
      new DynamoEventSource(storage.inboxTable, {
        startingPosition: StartingPosition.TRIM_HORIZON,
        batchSize: 100,
        filters: [
          FilterCriteria.filter({ dynamodb: { NewImage: { [SIGNAL_ATTRIBUTE]: { S: FilterRule.exists() } } } }),
        ],
        // A stuck batch blocks its shard, and the sweeper finishes whatever is given up here.
        retryAttempts: 2,
        maxRecordAge: Duration.minutes(5),
        bisectBatchOnError: true,
        onFailure: new SqsDlq(queues.get('system-dead')),
      }),
    );
    acknowledgeWildcard(relay.fn, '*', 'dynamodb:ListStreams cannot be limited to a resource.');

    const sweeper = new Handler(this, 'Sweeper', {
      bundle: 'sweeper',
      timeoutSeconds: 60,
      access: {
        MAIN_TABLE: storage.main('get', 'query', 'put', 'update', 'delete', 'index:due', 'index:lookup'),
        INBOX_TABLE: storage.inbox('get', 'put', 'index:due'),
        QUEUES: queues.send(),
        CATCH_UP_PER_MINUTE: { value: String(options.catchUpPerMinute) },
      },
    });
    runEveryMinute(this, sweeper.fn);
    this.watch(monitor, relay, sweeper);
  }

  private watch(monitor: Monitor, relay: Handler, sweeper: Handler): void {
    const age = relay.fn.metric('IteratorAge', { statistic: 'Maximum', period: Duration.minutes(1) });
    const runs = new MathExpression({
      label: 'Runs that succeeded',
      expression: 'runs - errors',
      usingMetrics: { runs: sweeper.fn.metricInvocations(), errors: sweeper.fn.metricErrors() },
    });
    monitor.graph('Age of the stream in ms, and sweeps', [age], [runs]);
    monitor.alarm(this, {
      title: 'Stream behind',
      meaning: 'New notifications reach their queues and sockets 30 seconds late or more.',
      metric: age,
      threshold: Duration.seconds(30).toMilliseconds(),
      periods: 3,
    });
    monitor.alarm(this, {
      title: 'Sweeper silent',
      meaning: 'No sweep has succeeded for five minutes, so retries and timed sends are waiting.',
      metric: runs,
      threshold: 1,
      heartbeat: true,
    });
  }
}

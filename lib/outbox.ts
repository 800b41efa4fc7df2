import { Duration } from 'aws-cdk-lib';
import { FilterCriteria, FilterRule, StartingPosition } from 'aws-cdk-lib/aws-lambda';
import { DynamoEventSource, SqsDlq } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Schedule, ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import { LambdaInvoke } from 'aws-cdk-lib/aws-scheduler-targets';
import { Construct } from 'constructs';
import { SIGNAL_ATTRIBUTE } from '../lambdas/contract/indexes.ts';
import { Handler } from './function.ts';
import type { Queues } from './queues.ts';
import type { Sockets } from './sockets.ts';
import type { Storage } from './storage.ts';

/** The two ways from a stored row to a queue: the relay, which is fast, and the sweeper, which is sure. */
export class Outbox extends Construct {
  constructor(scope: Construct, id: string, props: { storage: Storage; queues: Queues; sockets: Sockets }) {
    super(scope, id);
    const { storage, queues, sockets } = props;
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

    const sweeper = new Handler(this, 'Sweeper', {
      bundle: 'sweeper',
      timeoutSeconds: 60,
      access: {
        MAIN_TABLE: storage.main('get', 'update', 'index:due'),
        INBOX_TABLE: storage.inbox('get', 'put', 'index:due'),
        QUEUES: queues.send(),
      },
    });
    new Schedule(this, 'EveryMinute', {
      schedule: ScheduleExpression.rate(Duration.minutes(1)),
      // The next run is the retry.
      target: new LambdaInvoke(sweeper.fn, { retryAttempts: 0, maxEventAge: Duration.minutes(1) }),
    });
  }
}

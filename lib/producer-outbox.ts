import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import { type Metric, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { AttributeType, BillingMode, StreamViewType, Table } from 'aws-cdk-lib/aws-dynamodb';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import { Grant, type IGrantable } from 'aws-cdk-lib/aws-iam';
import { FilterCriteria, FilterRule, StartingPosition } from 'aws-cdk-lib/aws-lambda';
import { DynamoEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { type IQueue, Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { OWN_SOURCE } from '../lambdas/contract/functions.ts';
import { grantSource } from './bus.ts';
import { runEveryMinute } from './every-minute.ts';
import { acknowledge, acknowledgeWildcard } from './findings.ts';
import { Handler } from './function.ts';

export interface ProducerOutboxProps {
  /** Belfry's bus, which may be in another stack or account. */
  bus: IEventBus;
  /** The `Source` of every event. The operator assigns sources to tenants; by default a tenant's is its id. */
  source: string;
  /** Told of dead letters, and of ten minutes of failures. */
  alarmTopic?: ITopic;
}

/**
 * A table that a producer writes notifications to inside its own transactions, and a function that moves them to
 * Belfry's bus. Neither side gains access to the other's tables.
 */
export class ProducerOutbox extends Construct {
  private readonly table = new Table(this, 'Table', {
    partitionKey: { name: 'pk', type: AttributeType.STRING },
    sortKey: { name: 'sk', type: AttributeType.STRING },
    billingMode: BillingMode.PAY_PER_REQUEST,
    stream: StreamViewType.NEW_IMAGE,
    pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
    removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
  });
  /** For `createOutbox` in `belfry/client`. */
  readonly tableName: string = this.table.tableName;
  /** Holds the items that the bus can never take, each with the reason. */
  readonly deadLetters: IQueue = new Queue(this, 'Dead', {
    encryption: QueueEncryption.SQS_MANAGED,
    enforceSSL: true,
    retentionPeriod: Duration.days(14),
  });

  constructor(scope: Construct, id: string, { bus, source, alarmTopic }: ProducerOutboxProps) {
    super(scope, id);
    if (!bus?.eventBusArn) throw new Error(`${this.node.path}: bus must be Belfry's event bus`);
    if (!source || source === OWN_SOURCE || source.startsWith('aws.')) {
      throw new Error(
        `${this.node.path}: source must be one that is assigned to a tenant, not ${JSON.stringify(source)}`,
      );
    }
    const { table, deadLetters } = this;
    const allow = (actions: string[], arn: string) => (grantee: IGrantable) =>
      Grant.addToPrincipal({ grantee, actions, resourceArns: [arn] });

    const { fn } = new Handler(this, 'Forwarder', {
      bundle: 'producer-outbox',
      timeoutSeconds: 55,
      access: {
        OUTBOX_TABLE: {
          value: table.tableName,
          grant: allow(['dynamodb:Query', 'dynamodb:DeleteItem'], table.tableArn),
        },
        OUTBOX_BUS: {
          value: bus.eventBusArn,
          grant: (grantee) => grantSource(bus, grantee, source),
        },
        OUTBOX_SOURCE: { value: source },
        OUTBOX_DEAD_LETTERS: { value: deadLetters.queueUrl, grant: allow(['sqs:SendMessage'], deadLetters.queueArn) },
      },
    });
    fn.addEventSource(
      new DynamoEventSource(table, {
        startingPosition: StartingPosition.TRIM_HORIZON,
        batchSize: 100,
        filters: [FilterCriteria.filter({ eventName: FilterRule.isEqual('INSERT') })],
        // What is given up here is still in the table, for the sweep.
        retryAttempts: 2,
        maxRecordAge: Duration.minutes(2),
      }),
    );
    runEveryMinute(this, fn);
    acknowledge(deadLetters, 'SQS3', 'This is the dead-letter queue.');
    acknowledgeWildcard(fn, '*', 'dynamodb:ListStreams cannot be limited to a resource.');

    const alarm = (name: string, metric: Metric, evaluationPeriods: number, alarmDescription: string) => {
      const treatMissingData = TreatMissingData.NOT_BREACHING;
      const made = metric.createAlarm(this, name, {
        threshold: 1,
        evaluationPeriods,
        alarmDescription,
        treatMissingData,
      });
      if (alarmTopic) made.addAlarmAction(new SnsAction(alarmTopic));
    };
    const waiting = deadLetters.metricApproximateNumberOfMessagesVisible();
    alarm('DeadLetters', waiting, 1, 'The outbox held an item that is not an event. It is in the dead-letter queue.');
    const errors = fn.metricErrors({ period: Duration.minutes(2) });
    alarm('Stuck', errors, 5, "The outbox cannot reach the bus. Its items are kept; the forwarder's log says why.");
  }

  /** Lets a producer add items, and neither read nor remove any. */
  grantWrite(grantee: IGrantable): Grant {
    return Grant.addToPrincipal({ grantee, actions: ['dynamodb:PutItem'], resourceArns: [this.table.tableArn] });
  }
}

import { Duration, Stack } from 'aws-cdk-lib';
import { type IMetric, MathExpression } from 'aws-cdk-lib/aws-cloudwatch';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import { Grant } from 'aws-cdk-lib/aws-iam';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { type AnyQueueName, type QueueName, queuesOfLane, sendQueue } from '../lambdas/contract/functions.ts';
import { LANES, type Lane, OUTSIDE_CHANNELS, type OutsideChannel } from '../lambdas/contract/vocabulary.ts';
import type { Binding, Handler } from './function.ts';
import type { Monitor } from './monitor.ts';

export const INTAKE_TIMEOUT_SECONDS = 15;
export const JOB_TIMEOUT_SECONDS = 60;

export const WORK_QUEUES: QueueName[] = LANES.map((lane) => `${lane}-work` as const);
const SEND_QUEUES = [...new Set(LANES.flatMap((lane) => OUTSIDE_CHANNELS.map((each) => sendQueue(lane, each))))];
const JOB_QUEUES = [...WORK_QUEUES, ...SEND_QUEUES];
const DEAD_QUEUES = LANES.map((lane) => `${lane}-dead` as const);

const COMMON = { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true, retentionPeriod: Duration.days(14) };

/** How long a message may wait before its lane's alarm fires. */
const PATIENCE = { transactional: Duration.minutes(2), system: Duration.minutes(15), marketing: Duration.hours(2) };

/** Every queue. Those of a lane share one dead-letter queue. */
export class LaneQueues extends Construct {
  private readonly all = new Map<AnyQueueName, Queue>();
  /** A channel that is not deployed borrows a queue, whose sender skips it and moves the chain on. */
  private readonly borrowed = new Map<AnyQueueName, AnyQueueName>();

  constructor(scope: Construct, id: string, channels: OutsideChannel[], monitor: Monitor) {
    super(scope, id);
    for (const channel of OUTSIDE_CHANNELS.filter((each) => !channels.includes(each))) {
      for (const lane of ['transactional', 'system'] as const) {
        this.borrowed.set(sendQueue(lane, channel), channels[0] ? sendQueue(lane, channels[0]) : 'marketing-send');
      }
    }
    for (const lane of LANES) {
      const names = queuesOfLane(lane).filter((name) => !this.borrowed.has(name));
      this.addLane(lane, names);
      this.watchLane(lane, names, monitor);
    }
    monitor.graph(
      'Dead letters',
      LANES.map((lane) => this.deadLetters(lane)),
    );
  }

  get(name: AnyQueueName): Queue {
    const queue = this.all.get(this.borrowed.get(name) ?? name);
    if (!queue) throw new Error(`There is no queue ${name}`);
    return queue;
  }

  /** A batch over 10 makes Lambda wait a second for it to fill. */
  feed(name: AnyQueueName, { fn }: Handler, maxConcurrency: number, batchSize = 10): void {
    const maxBatchingWindow = batchSize > 10 ? Duration.seconds(1) : undefined;
    fn.addEventSource(
      new SqsEventSource(this.get(name), {
        batchSize,
        maxBatchingWindow,
        maxConcurrency,
        reportBatchItemFailures: true,
      }),
    );
  }

  /** For a rule. What EventBridge cannot hand over goes to the lane's dead letters. */
  target(name: AnyQueueName, lane: Lane): SqsQueue {
    return new SqsQueue(this.get(name), { deadLetterQueue: this.get(`${lane}-dead`) });
  }

  send(names: QueueName[] = JOB_QUEUES): Binding {
    return this.access({ SendMessage: names });
  }

  /** Sending, and what it takes to read backlogs and to redrive dead letters. */
  operate(): Binding {
    return this.access({
      SendMessage: JOB_QUEUES,
      GetQueueAttributes: [...JOB_QUEUES, 'intake', ...DEAD_QUEUES],
      ReceiveMessage: DEAD_QUEUES,
      DeleteMessage: DEAD_QUEUES,
      ChangeMessageVisibility: DEAD_QUEUES,
    });
  }

  private access(uses: Record<string, AnyQueueName[]>): Binding {
    const entries = [...new Set(Object.values(uses).flat())].map((name, index) => {
      const { queueUrl, queueName } = this.get(name);
      return [name, index ? (this.borrowed.get(name) ?? queueName) : queueUrl];
    });
    return {
      value: Stack.of(this).toJsonString(Object.fromEntries(entries)),
      grant: (grantee) => {
        for (const [action, list] of Object.entries(uses)) {
          const resourceArns = list.map((name) => this.get(name).queueArn);
          Grant.addToPrincipal({ grantee, actions: [`sqs:${action}`], resourceArns });
        }
      },
    };
  }

  private addLane(lane: Lane, names: AnyQueueName[]): void {
    const dead = new Queue(this, `${lane}-dead`, COMMON);
    this.all.set(`${lane}-dead`, dead);
    for (const name of names) {
      const queue = new Queue(this, name, {
        ...COMMON,
        visibilityTimeout: Duration.seconds(6 * (name === 'intake' ? INTAKE_TIMEOUT_SECONDS : JOB_TIMEOUT_SECONDS)),
        // Receives that Lambda throttles count too, which a small account sees often.
        deadLetterQueue: { queue: dead, maxReceiveCount: 10 },
      });
      this.all.set(name, queue);
    }
  }

  private deadLetters(lane: Lane): IMetric {
    return this.get(`${lane}-dead`).metricApproximateNumberOfMessagesVisible({ label: lane });
  }

  private watchLane(lane: Lane, names: AnyQueueName[], monitor: Monitor): void {
    const age = (label: AnyQueueName) => this.get(label).metricApproximateAgeOfOldestMessage({ label });
    monitor.graph(`Oldest ${lane} message, in seconds`, names.map(age));
    // Each metric in an alarm is billed. The system lane's senders report their own wait, and if one of them
    // stops, so do its transactional sends.
    const ages = lane === 'system' ? [age('system-work'), monitor.metric('SystemSendWait', 'Maximum')] : names.map(age);
    const usingMetrics = Object.fromEntries(ages.map((metric, index) => [`age${index}`, metric]));
    const expression = `MAX([${Object.keys(usingMetrics).join(', ')}])`;
    monitor.alarm(this, {
      title: 'Lane behind',
      lane,
      meaning: `Work in the ${lane} lane has waited ${PATIENCE[lane].toHumanString()} or more.`,
      metric: new MathExpression({ expression, usingMetrics, period: Duration.minutes(1) }),
      threshold: PATIENCE[lane].toSeconds(),
      periods: 3,
    });
    monitor.alarm(this, {
      title: 'Dead letters',
      lane,
      meaning: `A message of the ${lane} lane could not be processed.`,
      metric: this.deadLetters(lane),
      threshold: 1,
    });
  }
}

import { Duration, Stack } from 'aws-cdk-lib';
import { Grant } from 'aws-cdk-lib/aws-iam';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { type AnyQueueName, type QueueName, queuesOfLane, sendQueue } from '../lambdas/contract/functions.ts';
import { LANES, type Lane, OUTSIDE_CHANNELS } from '../lambdas/contract/vocabulary.ts';
import type { Access, Handler } from './function.ts';

export const INTAKE_TIMEOUT_SECONDS = 15;
export const JOB_TIMEOUT_SECONDS = 60;

export const WORK_QUEUES: QueueName[] = LANES.map((lane) => `${lane}-work` as const);
const SEND_QUEUES = [...new Set(LANES.flatMap((lane) => OUTSIDE_CHANNELS.map((each) => sendQueue(lane, each))))];
const JOB_QUEUES = [...WORK_QUEUES, ...SEND_QUEUES];
const DEAD_QUEUES = LANES.map((lane) => `${lane}-dead` as const);

const COMMON = { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true, retentionPeriod: Duration.days(14) };

/** Every queue. Those of a lane share one dead-letter queue. */
export class Queues extends Construct {
  private readonly all = new Map<AnyQueueName, Queue>();

  constructor(scope: Construct, id: string) {
    super(scope, id);
    for (const lane of LANES) this.addLane(lane);
  }

  get(name: AnyQueueName): Queue {
    const queue = this.all.get(name);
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

  send(names: QueueName[] = JOB_QUEUES): Access {
    return this.access({ SendMessage: names });
  }

  /** Sending, and what it takes to read backlogs and to redrive dead letters. */
  operate(): Access {
    return this.access({
      SendMessage: JOB_QUEUES,
      GetQueueAttributes: [...JOB_QUEUES, 'intake', ...DEAD_QUEUES],
      ReceiveMessage: DEAD_QUEUES,
      DeleteMessage: DEAD_QUEUES,
      ChangeMessageVisibility: DEAD_QUEUES,
    });
  }

  private access(uses: Record<string, AnyQueueName[]>): Access {
    const names = Object.values(uses).flat();
    return {
      value: Stack.of(this).toJsonString(Object.fromEntries(names.map((name) => [name, this.get(name).queueUrl]))),
      grant: (grantee) => {
        for (const [action, list] of Object.entries(uses)) {
          const resourceArns = list.map((name) => this.get(name).queueArn);
          Grant.addToPrincipal({ grantee, actions: [`sqs:${action}`], resourceArns });
        }
      },
    };
  }

  private addLane(lane: Lane): void {
    const dead = new Queue(this, `${lane}-dead`, COMMON);
    this.all.set(`${lane}-dead`, dead);
    for (const name of queuesOfLane(lane)) {
      const queue = new Queue(this, name, {
        ...COMMON,
        visibilityTimeout: Duration.seconds(6 * (name === 'intake' ? INTAKE_TIMEOUT_SECONDS : JOB_TIMEOUT_SECONDS)),
        // Receives that Lambda throttles count too, which a small account sees often.
        deadLetterQueue: { queue: dead, maxReceiveCount: 10 },
      });
      this.all.set(name, queue);
    }
  }
}

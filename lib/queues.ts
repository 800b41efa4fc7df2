import { Duration, Stack } from 'aws-cdk-lib';
import { Grant } from 'aws-cdk-lib/aws-iam';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { type QueueName, sendQueue } from '../lambdas/contract/functions.ts';
import { LANES, OUTSIDE_CHANNELS } from '../lambdas/contract/vocabulary.ts';
import type { Access, Handler } from './function.ts';

export const INTAKE_TIMEOUT_SECONDS = 15;
export const JOB_TIMEOUT_SECONDS = 60;

export const WORK_QUEUES: QueueName[] = LANES.map((lane) => `${lane}-work` as const);
export const SEND_QUEUES = [...new Set(LANES.flatMap((lane) => OUTSIDE_CHANNELS.map((each) => sendQueue(lane, each))))];

const COMMON = { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true, retentionPeriod: Duration.days(14) };

export function deadLetterQueue(scope: Construct, id: string): Queue {
  return new Queue(scope, id, COMMON);
}

/** A queue with its dead-letter queue. */
export class JobQueue extends Construct {
  readonly dead = deadLetterQueue(this, 'Dead');
  readonly queue: Queue;

  constructor(scope: Construct, id: string, timeoutSeconds: number) {
    super(scope, id);
    this.queue = new Queue(this, 'Queue', {
      ...COMMON,
      visibilityTimeout: Duration.seconds(6 * timeoutSeconds),
      // Receives that Lambda throttles count too, which a small account sees often.
      deadLetterQueue: { queue: this.dead, maxReceiveCount: 10 },
    });
  }

  /** A batch over 10 makes Lambda wait a second for it to fill. */
  feed({ fn }: Handler, maxConcurrency: number, batchSize = 10): void {
    const maxBatchingWindow = batchSize > 10 ? Duration.seconds(1) : undefined;
    fn.addEventSource(
      new SqsEventSource(this.queue, { batchSize, maxBatchingWindow, maxConcurrency, reportBatchItemFailures: true }),
    );
  }
}

/** The queues that handlers write to, by lane and channel. */
export class Queues extends Construct {
  readonly named = Object.fromEntries(
    [...WORK_QUEUES, ...SEND_QUEUES].map((name) => [name, new JobQueue(this, name, JOB_TIMEOUT_SECONDS)]),
  ) as Record<QueueName, JobQueue>;

  send(names: QueueName[] = [...WORK_QUEUES, ...SEND_QUEUES]): Access {
    const urls = Object.fromEntries(names.map((name) => [name, this.named[name].queue.queueUrl]));
    const resourceArns = names.map((name) => this.named[name].queue.queueArn);
    return {
      value: Stack.of(this).toJsonString(urls),
      grant: (grantee) => Grant.addToPrincipal({ grantee, actions: ['sqs:SendMessage'], resourceArns }),
    };
  }
}

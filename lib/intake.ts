import { type IEventBus, Match, Rule } from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import { Construct } from 'constructs';
import { OWN_SOURCE } from '../lambdas/contract/functions.ts';
import { type Access, Handler } from './function.ts';
import { INTAKE_TIMEOUT_SECONDS, JobQueue, type Queues, WORK_QUEUES } from './queues.ts';
import type { Storage } from './storage.ts';

export interface IntakeProps {
  bus: IEventBus;
  storage: Storage;
  queues: Queues;
  retention: Access;
  concurrency: number;
}

/** From the bus to the table. An event that names a slower lane never enters the queue that orders use. */
export class Intake extends Construct {
  readonly events = new JobQueue(this, 'Events', INTAKE_TIMEOUT_SECONDS);

  constructor(scope: Construct, id: string, { bus, storage, queues, retention, concurrency }: IntakeProps) {
    super(scope, id);
    const rule = (name: string, lane: unknown[], { queue, dead }: JobQueue) =>
      new Rule(this, name, {
        eventBus: bus,
        eventPattern: { source: Match.anythingBut(OWN_SOURCE), detail: { lane } },
        targets: [new SqsQueue(queue, { deadLetterQueue: dead })],
      });
    rule('Marketing', ['marketing'], queues.named['marketing-work']);
    rule('System', ['system'], queues.named['system-work']);
    rule('Other', [{ exists: false }, null, { 'anything-but': ['marketing', 'system'] }], this.events);

    const handler = new Handler(this, 'Handler', {
      bundle: 'intake',
      timeoutSeconds: INTAKE_TIMEOUT_SECONDS,
      access: {
        MAIN_TABLE: storage.main('get', 'query', 'put', 'update', 'delete'),
        INBOX_TABLE: storage.inbox('get', 'put', 'update', 'index:lookup'),
        QUEUES: queues.send(WORK_QUEUES),
        RETENTION_DAYS: retention,
      },
    });
    this.events.feed(handler, concurrency);
  }
}

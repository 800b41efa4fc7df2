import { type IEventBus, Match, Rule } from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import { Construct } from 'constructs';
import { type AnyQueueName, OWN_SOURCE } from '../lambdas/contract/functions.ts';
import type { Lane } from '../lambdas/contract/vocabulary.ts';
import { type Access, Handler } from './function.ts';
import { INTAKE_TIMEOUT_SECONDS, type Queues, WORK_QUEUES } from './queues.ts';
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
  constructor(scope: Construct, id: string, { bus, storage, queues, retention, concurrency }: IntakeProps) {
    super(scope, id);
    const rule = (name: string, named: unknown[], queue: AnyQueueName, lane: Lane) =>
      new Rule(this, name, {
        eventBus: bus,
        eventPattern: { source: Match.anythingBut(OWN_SOURCE), detail: { lane: named } },
        targets: [new SqsQueue(queues.get(queue), { deadLetterQueue: queues.get(`${lane}-dead`) })],
      });
    rule('Marketing', ['marketing'], 'marketing-work', 'marketing');
    rule('System', ['system'], 'system-work', 'system');
    rule('Other', [{ exists: false }, null, { 'anything-but': ['marketing', 'system'] }], 'intake', 'transactional');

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
    queues.feed('intake', handler, concurrency);
  }
}

import { Match, Rule } from 'aws-cdk-lib/aws-events';
import { Construct } from 'constructs';
import { type AnyQueueName, OWN_SOURCE } from '../lambdas/contract/functions.ts';
import type { Lane } from '../lambdas/contract/vocabulary.ts';
import { ATTACHING } from './files.ts';
import { Handler } from './function.ts';
import type { Parts } from './parts.ts';
import { INTAKE_TIMEOUT_SECONDS, WORK_QUEUES } from './queues.ts';

/** From the bus to the table. An event that names a slower lane never enters the queue that orders use. */
export class Intake extends Construct {
  constructor(scope: Construct, id: string, { options, bus, monitor, storage, queues, retention }: Parts) {
    super(scope, id);
    const { sources, concurrency } = options;
    // On its own bus Belfry takes everything, so that a malformed event is refused where someone can see it.
    const source = sources
      ? Match.anyOf(...sources.map((each) => (each.endsWith('*') ? Match.prefix(each.slice(0, -1)) : [each])))
      : Match.anythingBut(OWN_SOURCE);
    const addressed = sources && { tenant: Match.exists() };
    const rule = (lane: Lane, named: unknown[], queue: AnyQueueName) =>
      new Rule(this, lane, {
        eventBus: bus,
        eventPattern: { source, detail: { ...addressed, lane: named } },
        targets: [queues.target(queue, lane)],
      });
    rule('marketing', ['marketing'], 'marketing-work');
    rule('system', ['system'], 'system-work');
    rule('transactional', [{ exists: false }, { 'anything-but': ['marketing', 'system'] }], 'intake');

    const handler = new Handler(this, 'Handler', {
      bundle: 'intake',
      timeoutSeconds: INTAKE_TIMEOUT_SECONDS,
      access: {
        MAIN_TABLE: storage.main('get', 'query', 'put', 'update', 'delete', 'index:lookup'),
        INBOX_TABLE: storage.inbox('get', 'query', 'put', 'update', 'index:lookup'),
        BUCKET: storage.files.use(ATTACHING),
        QUEUES: queues.send(WORK_QUEUES),
        RETENTION_DAYS: retention,
      },
    });
    queues.feed('intake', handler, concurrency.transactional);

    const refused = monitor.metric('RefusedEvents');
    monitor.graph('Refused events', [refused]);
    monitor.alarm(this, {
      title: 'Refused events',
      meaning: 'An event from the bus could not be accepted, and its producer has not been told.',
      metric: refused,
      threshold: 1,
    });
  }
}

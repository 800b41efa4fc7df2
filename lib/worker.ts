import type { IEventBus } from 'aws-cdk-lib/aws-events';
import { Grant } from 'aws-cdk-lib/aws-iam';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { OWN_SOURCE } from '../lambdas/contract/functions.ts';
import { LANES, type Lane } from '../lambdas/contract/vocabulary.ts';
import { type Access, Handler } from './function.ts';
import { JOB_TIMEOUT_SECONDS, type Queues } from './queues.ts';
import type { Sockets } from './sockets.ts';
import type { Storage } from './storage.ts';

export interface WorkerProps {
  bus: IEventBus;
  alerts: ITopic;
  storage: Storage;
  queues: Queues;
  sockets: Sockets;
  retention: Access;
  concurrency: Record<Lane, number>;
}

/** Runs the jobs of each lane's work queue: events passed on by intake, timed rows, digests and reports. */
export class Worker extends Construct {
  constructor(scope: Construct, id: string, props: WorkerProps) {
    super(scope, id);
    const { bus, alerts, storage, queues, sockets, retention, concurrency } = props;
    const handler = new Handler(this, 'Handler', {
      bundle: 'worker',
      timeoutSeconds: JOB_TIMEOUT_SECONDS,
      access: {
        MAIN_TABLE: storage.main('get', 'query', 'put', 'update', 'delete', 'index:lookup'),
        INBOX_TABLE: storage.inbox('get', 'put', 'update', 'index:lookup', 'index:second'),
        BUCKET: storage.files.use({
          uploads: ['read', 'delete'],
          lists: ['read', 'write'],
          exports: ['write'],
          archive: ['write'],
        }),
        QUEUES: queues.send(),
        RETENTION_DAYS: retention,
        SOCKET_CALLBACK_URL: sockets.manage('POST'),
        BUS_NAME: {
          value: bus.eventBusName,
          grant: (grantee) =>
            Grant.addToPrincipal({
              grantee,
              actions: ['events:PutEvents'],
              resourceArns: [bus.eventBusArn],
              conditions: { StringEquals: { 'events:source': OWN_SOURCE } },
            }),
        },
        ALERT_TOPIC: { value: alerts.topicArn, grant: (grantee) => alerts.grantPublish(grantee) },
      },
    });
    for (const lane of LANES) queues.feed(`${lane}-work`, handler, concurrency[lane]);
  }
}

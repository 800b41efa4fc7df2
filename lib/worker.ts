import { Construct } from 'constructs';
import { OWN_SOURCE } from '../lambdas/contract/functions.ts';
import { LANES } from '../lambdas/contract/vocabulary.ts';
import { grantSource } from './bus.ts';
import { Handler } from './function.ts';
import type { Parts } from './parts.ts';
import { JOB_TIMEOUT_SECONDS } from './queues.ts';

/** Runs the jobs of each lane's work queue: events passed on by intake, timed rows, digests and reports. */
export class Worker extends Construct {
  constructor(scope: Construct, id: string, { options, bus, monitor, storage, queues, sockets, retention }: Parts) {
    super(scope, id);
    const { topic } = monitor;
    const handler = new Handler(this, 'Handler', {
      bundle: 'worker',
      timeoutSeconds: JOB_TIMEOUT_SECONDS,
      access: {
        // Only the removal of a tenant scans.
        MAIN_TABLE: storage.main('get', 'query', 'put', 'update', 'delete', 'scan', 'index:lookup', 'index:second'),
        INBOX_TABLE: storage.inbox('get', 'query', 'put', 'update', 'delete', 'scan', 'index:lookup', 'index:second'),
        BUCKET: storage.files.use({
          uploads: ['read', 'delete'],
          attachments: ['read', 'write', 'delete'],
          lists: ['read', 'write', 'delete'],
          exports: ['write', 'delete'],
          archive: ['write', 'delete'],
        }),
        QUEUES: queues.send(),
        RETENTION_DAYS: retention,
        SOCKET_CALLBACK_URL: sockets.manage('POST', 'DELETE'),
        BUS_NAME: { value: bus.eventBusName, grant: (grantee) => grantSource(bus, grantee, OWN_SOURCE) },
        ALERT_TOPIC: { value: topic.topicArn, grant: (grantee) => topic.grantPublish(grantee) },
      },
    });
    for (const lane of LANES) queues.feed(`${lane}-work`, handler, options.concurrency[lane]);
  }
}

import { EventBus, type IEventBus } from 'aws-cdk-lib/aws-events';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import { type ITopic, Topic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import type { Lane } from '../lambdas/contract/vocabulary.ts';
import { Api } from './http-api.ts';
import { Intake } from './intake.ts';
import { Outbox } from './outbox.ts';
import { Queues } from './queues.ts';
import { Senders } from './senders.ts';
import { Sockets } from './sockets.ts';
import { Storage } from './storage.ts';
import { Worker } from './worker.ts';

export interface BelfryProps {
  /**
   * The most function instances that each queue of a lane may use, from 2 to 1,000.
   * @default { transactional: 8, system: 4, marketing: 3 }
   */
  concurrency?: Partial<Record<Lane, number>>;
  /**
   * How long a notification stays in the inbox, and its key keeps duplicates out.
   * @default 180
   */
  retentionDays?: number;
}

/** The whole notification service. */
export class Belfry extends Construct {
  /** Where business systems put their events. */
  readonly bus: IEventBus;
  /** Tells the operator of notifications that failed for good. */
  readonly alerts: ITopic;
  readonly operatorKey: ISecret;
  readonly httpUrl: string;
  readonly webSocketUrl: string;

  constructor(scope: Construct, id: string, props: BelfryProps = {}) {
    super(scope, id);
    const concurrency = { transactional: 8, system: 4, marketing: 3, ...props.concurrency };
    const retention = { value: String(props.retentionDays ?? 180) };

    const bus = new EventBus(this, 'Bus');
    const alerts = new Topic(this, 'Alerts', { enforceSSL: true });
    const storage = new Storage(this, 'Storage');
    const queues = new Queues(this, 'Queues');
    const sockets = new Sockets(this, 'Sockets', storage);
    const api = new Api(this, 'Http', { storage, queues, sockets, retention });
    new Intake(this, 'Intake', { bus, storage, queues, retention, concurrency: concurrency.transactional });
    new Outbox(this, 'Outbox', { storage, queues, sockets });
    new Worker(this, 'Worker', { bus, alerts, storage, queues, sockets, retention, concurrency });
    new Senders(this, 'Senders', { storage, queues, apiUrl: api.url, concurrency });

    this.bus = bus;
    this.alerts = alerts;
    this.operatorKey = storage.operatorKey;
    this.httpUrl = api.url;
    this.webSocketUrl = sockets.url;
  }
}

import { Token } from 'aws-cdk-lib';
import type { Dashboard } from 'aws-cdk-lib/aws-cloudwatch';
import { EventBus, type IEventBus } from 'aws-cdk-lib/aws-events';
import type { Grant, IGrantable } from 'aws-cdk-lib/aws-iam';
import { CfnEventSourceMapping } from 'aws-cdk-lib/aws-lambda';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { NewTenant } from '../lambdas/contract/tenants.ts';
import { grantSource } from './bus.ts';
import { inChina, nameDeployment } from './deployment.ts';
import { Handler } from './function.ts';
import { Api } from './http-api.ts';
import { Intake } from './intake.ts';
import { Monitor } from './monitor.ts';
import { Outbox } from './outbox.ts';
import { type BelfryProps, matchesSource, readProps } from './props.ts';
import { LaneQueues } from './queues.ts';
import { Senders } from './senders.ts';
import { SocketApi } from './sockets.ts';
import { Storage } from './storage.ts';
import { Worker } from './worker.ts';

/** The whole notification service. */
export class Belfry extends Construct {
  /** Where business systems put their events. */
  readonly bus: IEventBus;
  /** Tells the operator of alarms, and of notifications that failed for good. */
  readonly alerts: ITopic;
  readonly dashboard: Dashboard;
  readonly operatorKey: ISecret;
  readonly httpUrl: string;
  readonly webSocketUrl: string;
  private readonly sources?: string[];

  constructor(scope: Construct, id: string, props: BelfryProps = {}) {
    super(scope, id);
    const options = readProps(props);
    nameDeployment(this);
    const retention = { value: String(options.retentionDays) };

    const bus = options.bus ?? new EventBus(this, 'Bus');
    const monitor = new Monitor(this, 'Monitor', options);
    const storage = new Storage(this, 'Storage', options.encryptionKey, monitor);
    const queues = new LaneQueues(this, 'Queues', options.channels, monitor);
    const sockets = new SocketApi(this, 'Sockets', storage, options);
    const parts = { options, bus, monitor, storage, queues, sockets, retention };
    const api = new Api(this, 'Http', parts);
    new Intake(this, 'Intake', parts);
    new Outbox(this, 'Outbox', parts);
    new Worker(this, 'Worker', parts);
    new Senders(this, 'Senders', { ...parts, apiUrl: api.url });
    if (inChina(this)) this.untagMappings();

    const handlers = this.node.findAll().filter((each) => each instanceof Handler);
    this.dashboard = monitor.addDashboard(handlers.map(({ fn }) => fn.logGroup.logGroupName));
    this.bus = bus;
    this.alerts = monitor.topic;
    this.operatorKey = storage.operatorKey;
    this.httpUrl = api.url;
    this.webSocketUrl = sockets.url;
    this.sources = options.sources;
  }

  /**
   * Lets a producer put events on the bus as one tenant, and as no other. Give `source` if the operator has
   * assigned the tenant one that is not its id.
   */
  grantSend(producer: IGrantable, tenant: string, source = tenant): Grant {
    const fault = Token.isUnresolved(tenant) ? undefined : NewTenant.shape.id.safeParse(tenant).error?.issues[0];
    if (fault) throw new Error(`grantSend: the tenant ${JSON.stringify(tenant)} ${fault.message}`);
    if (!Token.isUnresolved(source) && this.sources?.every((pattern) => !matchesSource(pattern, source))) {
      throw new Error(
        `grantSend: the prop sources leaves out ${JSON.stringify(source)}, so its events would be ignored`,
      );
    }
    return grantSource(this.bus, producer, source);
  }

  /** Mappings cannot be tagged in China, and would get any tag that the app puts on everything. */
  private untagMappings(): void {
    for (const each of this.node.findAll()) {
      if (each instanceof CfnEventSourceMapping) each.addPropertyDeletionOverride('Tags');
    }
  }
}

import { Stack } from 'aws-cdk-lib';
import { Peer, Port, SecurityGroup, SubnetType } from 'aws-cdk-lib/aws-ec2';
import { EventBus, Rule } from 'aws-cdk-lib/aws-events';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { ConfigurationSet, EmailSendingEvent, EventDestination } from 'aws-cdk-lib/aws-ses';
import { Construct } from 'constructs';
import { type QueueName, sendQueue } from '../lambdas/contract/functions.ts';
import { descriptorOf } from '../lambdas/contract/vocabulary.ts';
import { inChina } from './deployment.ts';
import { acknowledgeWildcard } from './findings.ts';
import { Handler, type Network } from './function.ts';
import type { Parts } from './parts.ts';
import type { ResolvedProps } from './props.ts';
import { JOB_TIMEOUT_SECONDS, type LaneQueues } from './queues.ts';

/** One function per channel, and one more for all of marketing. */
export class Senders extends Construct {
  constructor(scope: Construct, id: string, parts: Parts & { apiUrl: string }) {
    super(scope, id);
    const { options, storage, queues, apiUrl } = parts;
    const { channels, concurrency, ses = !inChina(this) } = options;
    if (ses && inChina(this)) throw new Error("Belfry's props are wrong. ses: the China Regions have no SES");
    const network = this.networkOf(options);
    const sender = (name: string, writesTo?: QueueName[]) =>
      new Handler(this, name, {
        bundle: 'sender',
        timeoutSeconds: JOB_TIMEOUT_SECONDS,
        network,
        access: {
          MAIN_TABLE: storage.main('get', 'put', 'update', 'delete'),
          INBOX_TABLE: storage.inbox('get', 'put'),
          BUCKET: storage.files.use({ attachments: ['read'] }),
          QUEUES: queues.send(writesTo),
          MASTER_SECRET: storage.read('masterKey'),
          API_URL: { value: apiUrl },
          CHANNELS: { value: JSON.stringify(channels) },
        },
      });

    const marketing = sender('marketing', ['marketing-send', 'marketing-work']);
    // The sends of a batch run side by side, so a large batch keeps a slow channel from setting the pace.
    queues.feed('marketing-send', marketing, Math.max(2, concurrency.marketing - 1), 50);

    for (const channel of new Set(channels)) {
      const handler = sender(channel);
      for (const lane of ['transactional', 'system'] as const) {
        queues.feed(sendQueue(lane, channel), handler, concurrency[lane]);
      }
      const { awsService } = descriptorOf(channel);
      if (awsService === 'ses' && ses) this.allowSes([handler, marketing], queues);
      if (awsService === 'sns' && !inChina(this)) this.allowSms([handler, marketing]);
    }
    this.watch(parts);
  }

  private networkOf({
    vpc,
    vpcSubnets = { subnetType: SubnetType.PRIVATE_WITH_EGRESS },
  }: ResolvedProps): Network | undefined {
    if (!vpc) return undefined;
    const group = new SecurityGroup(this, 'Outbound', { vpc, allowAllOutbound: false });
    group.addEgressRule(Peer.anyIpv4(), Port.HTTPS, 'Providers and AWS');
    return { vpc, vpcSubnets, securityGroups: [group] };
  }

  private allowSes(handlers: Handler[], queues: LaneQueues): void {
    const arn = (resource: string, resourceName: string) =>
      Stack.of(this).formatArn({ service: 'ses', resource, resourceName });
    const set = new ConfigurationSet(this, 'Mail');
    const { DELIVERY, BOUNCE, COMPLAINT, REJECT } = EmailSendingEvent;
    set.addEventDestination('Receipts', {
      destination: EventDestination.eventBus(EventBus.fromEventBusName(this, 'DefaultBus', 'default')),
      events: [DELIVERY, BOUNCE, COMPLAINT, REJECT],
    });
    new Rule(this, 'MailReceipts', {
      eventPattern: {
        source: ['aws.ses'],
        detail: { mail: { tags: { 'ses:configuration-set': [set.configurationSetName] } } },
      },
      targets: [queues.target('system-work', 'system')],
    });
    for (const handler of handlers) {
      handler.allow('SES_CONFIGURATION_SET', { value: set.configurationSetName });
      handler.fn.addToRolePolicy(
        new PolicyStatement({
          // SES checks some SendEmail calls against the second action, so CDK's own grant has both too.
          actions: ['ses:SendEmail', 'ses:SendRawEmail'],
          resources: [arn('identity', '*'), arn('configuration-set', set.configurationSetName)],
        }),
      );
      const reason = 'Identities are verified after the deploy. Belfry sends only as those granted to the tenant.';
      acknowledgeWildcard(handler.fn, arn('identity', '*'), reason);
      handler.fn.addToRolePolicy(new PolicyStatement({ actions: ['ses:GetAccount'], resources: ['*'] }));
      acknowledgeWildcard(handler.fn, '*', "GetAccount reads the account's sending quota, and takes no resource.");
    }
  }

  /** A phone number has no ARN, so the grant is for everything that is not a topic or an endpoint. */
  private allowSms(handlers: Handler[]): void {
    const anyTopic = Stack.of(this).formatArn({ service: 'sns', region: '*', account: '*', resource: '*' });
    for (const { fn } of handlers) {
      fn.addToRolePolicy(new PolicyStatement({ actions: ['sns:Publish'], notResources: [anyTopic] }));
      // SNS hands an SMS to End User Messaging in the caller's name.
      fn.addToRolePolicy(
        new PolicyStatement({
          actions: ['sms-voice:SendTextMessage'],
          resources: ['*'],
          conditions: { StringEquals: { 'aws:CalledViaLast': 'sns.amazonaws.com' } },
        }),
      );
      acknowledgeWildcard(fn, '*', 'SNS chooses the number that an SMS is sent from, and only SNS may use this grant.');
    }
  }

  private watch({ monitor, options }: Parts): void {
    for (const name of ['Sent', 'Delivered', 'Failed'] as const) {
      monitor.graph(
        name,
        options.channels.map((channel) => monitor.metric(name, 'Sum', channel)),
      );
    }
    const [failures, down] = [monitor.metric('FinalFailures'), monitor.metric('ProviderDown')];
    monitor.graph('Final failures, and calls to providers that are down', [failures], [down]);
    monitor.alarm(this, {
      title: 'Final failures',
      meaning: 'A notification has used up its retries and fallbacks.',
      metric: failures,
      threshold: 1,
    });
    monitor.alarm(this, {
      title: 'Provider down',
      meaning: 'A provider account has failed three calls in a row.',
      metric: down,
      threshold: 1,
    });
  }
}

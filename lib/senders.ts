import { Stack } from 'aws-cdk-lib';
import { EventBus, Rule } from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { ConfigurationSet, EmailSendingEvent, EventDestination } from 'aws-cdk-lib/aws-ses';
import { Construct } from 'constructs';
import { type QueueName, sendQueue } from '../lambdas/contract/functions.ts';
import { type Lane, OUTSIDE_CHANNELS } from '../lambdas/contract/vocabulary.ts';
import { Handler } from './function.ts';
import { JOB_TIMEOUT_SECONDS, type Queues } from './queues.ts';
import type { Storage } from './storage.ts';

export interface SendersProps {
  storage: Storage;
  queues: Queues;
  apiUrl: string;
  concurrency: Record<Lane, number>;
}

/** One function per channel, and one more for all of marketing. */
export class Senders extends Construct {
  constructor(scope: Construct, id: string, { storage, queues, apiUrl, concurrency }: SendersProps) {
    super(scope, id);
    const sender = (name: string, writesTo?: QueueName[]) =>
      new Handler(this, name, {
        bundle: 'sender',
        timeoutSeconds: JOB_TIMEOUT_SECONDS,
        access: {
          MAIN_TABLE: storage.main('get', 'put', 'update', 'delete'),
          INBOX_TABLE: storage.inbox('get', 'put'),
          QUEUES: queues.send(writesTo),
          MASTER_SECRET: storage.read('masterKey'),
          API_URL: { value: apiUrl },
        },
      });

    const marketing = sender('marketing', ['marketing-send', 'marketing-work']);
    // The sends of a batch run side by side, so a large batch keeps a slow channel from setting the pace.
    queues.feed('marketing-send', marketing, Math.max(2, concurrency.marketing - 1), 50);

    for (const channel of OUTSIDE_CHANNELS) {
      const handler = sender(channel);
      for (const lane of ['transactional', 'system'] as const) {
        queues.feed(sendQueue(lane, channel), handler, concurrency[lane]);
      }
      if (channel === 'email') this.allowSes([handler, marketing], queues);
      if (channel === 'sms') this.allowSms([handler, marketing]);
    }
  }

  private allowSes(handlers: Handler[], queues: Queues): void {
    const arn = (resource: string, resourceName: string) =>
      Stack.of(this).formatArn({ service: 'ses', resource, resourceName });
    const set = new ConfigurationSet(this, 'Mail');
    const { DELIVERY, BOUNCE, COMPLAINT, REJECT, RENDERING_FAILURE } = EmailSendingEvent;
    set.addEventDestination('Receipts', {
      destination: EventDestination.eventBus(EventBus.fromEventBusName(this, 'DefaultBus', 'default')),
      events: [DELIVERY, BOUNCE, COMPLAINT, REJECT, RENDERING_FAILURE],
    });
    new Rule(this, 'MailReceipts', {
      eventPattern: {
        source: ['aws.ses'],
        detail: { mail: { tags: { 'ses:configuration-set': [set.configurationSetName] } } },
      },
      targets: [new SqsQueue(queues.get('system-work'), { deadLetterQueue: queues.get('system-dead') })],
    });
    for (const handler of handlers) {
      handler.allow('SES_CONFIGURATION_SET', { value: set.configurationSetName });
      handler.fn.addToRolePolicy(
        new PolicyStatement({
          actions: ['ses:SendEmail', 'ses:SendTemplatedEmail'],
          resources: [arn('identity', '*'), arn('template', '*'), arn('configuration-set', set.configurationSetName)],
        }),
      );
    }
  }

  /** A phone number has no ARN, so the grant is for everything that is not a topic or an endpoint. */
  private allowSms(handlers: Handler[]): void {
    const anyTopic = Stack.of(this).formatArn({ service: 'sns', region: '*', account: '*', resource: '*' });
    for (const { fn } of handlers) {
      fn.addToRolePolicy(new PolicyStatement({ actions: ['sns:Publish'], notResources: [anyTopic] }));
    }
  }
}

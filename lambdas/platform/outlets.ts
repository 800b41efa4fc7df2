import { OWN_SOURCE } from '../contract/functions.ts';
import type { StatusEvent } from '../contract/notifications.ts';
import { CLIENT_OPTIONS, lazy } from './aws.ts';

export type PublishStatus = (events: StatusEvent[]) => Promise<void>;
export type AlertOperator = (subject: string, message: string) => Promise<void>;

const eventBridge = lazy(async () => {
  const { EventBridgeClient, PutEventsCommand } = await import('./sdk/eventbridge.ts');
  return { client: new EventBridgeClient(CLIENT_OPTIONS), PutEventsCommand };
});
const sns = lazy(async () => {
  const { SNSClient, PublishCommand } = await import('./sdk/sns.ts');
  return { client: new SNSClient(CLIENT_OPTIONS), PublishCommand };
});

export const openBus =
  (EventBusName: string): PublishStatus =>
  async (events) => {
    for (let start = 0; start < events.length; start += 10) {
      const { client, PutEventsCommand } = await eventBridge();
      const Entries = events.slice(start, start + 10).map((event) => ({
        EventBusName,
        Source: OWN_SOURCE,
        DetailType: `notification.${event.type}`,
        Detail: JSON.stringify(event),
      }));
      const { FailedEntryCount } = await client.send(new PutEventsCommand({ Entries }));
      if (FailedEntryCount) throw new Error('EventBridge refused part of a batch');
    }
  };

export const openTopic =
  (TopicArn: string): AlertOperator =>
  async (subject, Message) => {
    const { client, PublishCommand } = await sns();
    await client.send(new PublishCommand({ TopicArn, Subject: subject.slice(0, 99), Message }));
  };

import type { PutEventsRequestEntry, PutEventsResultEntry } from '@aws-sdk/client-eventbridge';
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

/** Gives each entry's result, since a call that succeeds may still have failed some. */
export async function putEvents(Entries: PutEventsRequestEntry[]): Promise<PutEventsResultEntry[]> {
  const { client, PutEventsCommand } = await eventBridge();
  return (await client.send(new PutEventsCommand({ Entries }))).Entries ?? [];
}

export const openBus =
  (EventBusName: string): PublishStatus =>
  async (events) => {
    for (let start = 0; start < events.length; start += 10) {
      const Entries = events.slice(start, start + 10).map((event) => ({
        EventBusName,
        Source: OWN_SOURCE,
        DetailType: `notification.${event.type}`,
        Detail: JSON.stringify(event),
      }));
      const results = await putEvents(Entries);
      if (results.some(({ ErrorCode }) => ErrorCode)) throw new Error('EventBridge refused part of a batch');
    }
  };

export const openTopic =
  (TopicArn: string): AlertOperator =>
  async (subject, Message) => {
    const { client, PublishCommand } = await sns();
    await client.send(new PublishCommand({ TopicArn, Subject: subject.slice(0, 99), Message }));
  };

import type { Depth } from '../contract/operations.ts';
import { sqs } from './queues.ts';
import { SECOND } from './time.ts';

export interface ReceivedMessage {
  id: string;
  body: string;
  sentAt: number;
  group?: string;
  /** Set by EventBridge on an event that it could not hand to its target. */
  errorCode?: string;
}

/** Outlasts a walk, so that no message is met twice in it. */
const HIDE_SECONDS = 40;
/** Leaves time to put messages back before API Gateway gives up. */
const WALK_MS = 15 * SECOND;

/** SQS's own estimates, which can lag by a minute. */
export async function depthOf(QueueUrl: string): Promise<Depth> {
  const { client, sdk } = await sqs();
  const AttributeNames = [
    'ApproximateNumberOfMessages',
    'ApproximateNumberOfMessagesNotVisible',
    'ApproximateNumberOfMessagesDelayed',
  ] as const;
  const command = new sdk.GetQueueAttributesCommand({ QueueUrl, AttributeNames: [...AttributeNames] });
  const { Attributes } = await client.send(command);
  const [waiting = 0, inFlight = 0, delayed = 0] = AttributeNames.map((name) => Number(Attributes?.[name] ?? 0));
  return { waiting, inFlight, delayed };
}

/**
 * Shows `visit` a few messages at a time, while `limit` wants more. Those that it gives back are deleted, and the
 * others are left in the queue. Gives whether it reached the queue's end.
 */
export async function walkQueue(
  QueueUrl: string,
  limit: () => number,
  visit: (letters: ReceivedMessage[]) => Promise<ReceivedMessage[]>,
): Promise<boolean> {
  const { client, sdk } = await sqs();
  const deadline = performance.now() + WALK_MS;
  const receipts = new Map<string, string | undefined>();
  const entriesOf = (ids: string[]) => ids.map((id, index) => ({ Id: String(index), ReceiptHandle: receipts.get(id) }));
  try {
    while (limit() > 0 && performance.now() < deadline) {
      const { Messages = [] } = await client.send(
        new sdk.ReceiveMessageCommand({
          QueueUrl,
          MaxNumberOfMessages: Math.min(10, limit()),
          VisibilityTimeout: HIDE_SECONDS,
          // A receive that does not wait asks only some of SQS's servers, and can miss a short queue.
          WaitTimeSeconds: 1,
          MessageSystemAttributeNames: ['SentTimestamp', 'MessageGroupId'],
          MessageAttributeNames: ['ERROR_CODE'],
        }),
      );
      if (!Messages.length) return true;
      const letters = Messages.map(
        ({ MessageId: id = '', ReceiptHandle, Body = '', Attributes, MessageAttributes }) => {
          receipts.set(id, ReceiptHandle);
          const errorCode = MessageAttributes?.ERROR_CODE?.StringValue;
          return {
            id,
            body: Body,
            sentAt: Number(Attributes?.SentTimestamp),
            group: Attributes?.MessageGroupId,
            errorCode,
          };
        },
      );
      const done = (await visit(letters)).map(({ id }) => id);
      if (!done.length) continue;
      const { Failed } = await client.send(new sdk.DeleteMessageBatchCommand({ QueueUrl, Entries: entriesOf(done) }));
      if (Failed?.length) throw new Error('SQS refused part of a batch');
      for (const id of done) receipts.delete(id);
    }
    return false;
  } finally {
    // One that cannot be shown again now shows by itself when its time is up.
    const held = [...receipts.keys()];
    const batches = Array.from({ length: Math.ceil(held.length / 10) }, (_, at) => held.slice(10 * at, 10 * at + 10));
    await Promise.allSettled(
      batches.map((ids) => {
        const Entries = entriesOf(ids).map((entry) => ({ ...entry, VisibilityTimeout: 0 }));
        return client.send(new sdk.ChangeMessageVisibilityBatchCommand({ QueueUrl, Entries }));
      }),
    );
  }
}

import pMap from 'p-map';
import { inBatches } from '../contract/batches.ts';
import type { AnyQueueName, QueueName } from '../contract/functions.ts';
import { CLIENT_OPTIONS, lazy } from './aws.ts';
import type { Job } from './jobs.ts';
import { Unfinished, untilFinished } from './retry.ts';
import { SECOND } from './time.ts';

export interface QueueMessage {
  queue: QueueName;
  /** Text is a message that is sent again as it was. */
  job: Job | string;
  /** SQS shares a queue fairly between groups. */
  group: string;
  /** When it should run; at most 15 minutes ahead. */
  at?: number;
}

export interface Queues {
  send(messages: QueueMessage[]): Promise<void>;
  urlOf(queue: AnyQueueName): string;
  /** False for a channel that is not deployed, whose name stands for another queue. */
  isOwn(queue: AnyQueueName): boolean;
}

interface SqsEntry {
  MessageBody: string;
  MessageGroupId: string;
  DelaySeconds: number;
}

const RETRYING = { retries: 3, minTimeout: 40 };

export const sqs = lazy(async () => {
  const sdk = await import('./sdk/sqs.ts');
  return { client: new sdk.SQSClient(CLIENT_OPTIONS), sdk };
});

/**
 * `json` gives each queue's name at SQS, or the queue that stands in for it. To stay within Lambda's 4 KB of variables
 * only the first is a whole URL, and the others are read against that.
 */
export function openQueues(json: string): Queues {
  const names: Record<string, string> = JSON.parse(json);
  const [base] = Object.values(names);
  function urlOf(queue: AnyQueueName): string {
    const entry = names[queue];
    if (!entry) throw new Error(`This function has no access to the queue ${queue}`);
    return new URL(names[entry] ?? entry, base).href;
  }
  return {
    urlOf,
    isOwn: (queue) => !Object.hasOwn(names, names[queue] ?? ''),
    async send(messages) {
      const batches = [...Map.groupBy(messages, ({ queue }) => queue)].flatMap(([queue, list]) => {
        const url = urlOf(queue);
        return inBatches(list.map(entryOf), ({ MessageBody }) => MessageBody).map((entries) => ({ url, entries }));
      });
      await pMap(batches, ({ url, entries }) => sendBatch(url, entries), { concurrency: 16 });
    },
  };
}

/** For a queue that is not one of the stack's. */
export const sendText = (url: string, job: string) => sendBatch(url, [entryOf({ job, group: 'all' })]);

function entryOf({ job, group, at = 0 }: Omit<QueueMessage, 'queue'>): SqsEntry {
  return {
    // JSON leaves these two characters raw, and SQS refuses them.
    MessageBody: (typeof job === 'string' ? job : JSON.stringify(job))
      .replaceAll('\ufffe', '\\ufffe')
      .replaceAll('\uffff', '\\uffff'),
    MessageGroupId: group,
    DelaySeconds: Math.min(900, Math.max(0, Math.ceil((at - Date.now()) / SECOND))),
  };
}

/** SQS can answer 200 and still have failed some of the entries. */
async function sendBatch(QueueUrl: string, entries: SqsEntry[]): Promise<void> {
  const { client, sdk } = await sqs();
  let Entries = entries.map((entry, index) => ({ ...entry, Id: String(index) }));
  await untilFinished(async () => {
    const { Failed = [] } = await client.send(new sdk.SendMessageBatchCommand({ QueueUrl, Entries }));
    Entries = Entries.filter(({ Id }) => Failed.some((failure) => failure.Id === Id));
    if (Entries.length) throw new Unfinished('SQS refused part of a batch');
  }, RETRYING);
}

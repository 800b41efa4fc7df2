import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import type { QueueName } from '../contract/functions.ts';
import { CLIENT_OPTIONS, lazy } from './aws.ts';
import type { Job } from './jobs.ts';
import { SECOND } from './time.ts';

export interface Dispatch {
  queue: QueueName;
  job: Job;
  /** SQS shares a queue fairly between groups. */
  group: string;
  /** When it should run; at most 15 minutes ahead. */
  at?: number;
}

export interface Queues {
  send(dispatches: Dispatch[]): Promise<void>;
}

interface Entry {
  MessageBody: string;
  MessageGroupId: string;
  DelaySeconds: number;
}

const MAX_BATCH_BYTES = 1_000_000;
const ROUNDS = 4;

const sqs = lazy(async () => {
  const { SQSClient, SendMessageBatchCommand } = await import('./sdk/sqs.ts');
  return { client: new SQSClient(CLIENT_OPTIONS), SendMessageBatchCommand };
});

export function openQueues(urlsJson: string): Queues {
  const urls: Partial<Record<QueueName, string>> = JSON.parse(urlsJson);
  return {
    async send(dispatches) {
      const batches = [...Map.groupBy(dispatches, ({ queue }) => queue)].flatMap(([queue, list]) => {
        const url = urls[queue];
        if (!url) throw new Error(`This function has no access to the queue ${queue}`);
        return inBatches(list.map(entryOf)).map((entries) => ({ url, entries }));
      });
      await pMap(batches, ({ url, entries }) => sendBatch(url, entries), { concurrency: 16 });
    },
  };
}

function entryOf({ job, group, at = 0 }: Dispatch): Entry {
  return {
    // JSON leaves these two characters raw, and SQS refuses them.
    MessageBody: JSON.stringify(job).replaceAll('\ufffe', '\\ufffe').replaceAll('\uffff', '\\uffff'),
    MessageGroupId: group,
    DelaySeconds: Math.min(900, Math.max(0, Math.ceil((at - Date.now()) / SECOND))),
  };
}

function inBatches(entries: Entry[]): Entry[][] {
  const batches: Entry[][] = [];
  let room = 0;
  for (const entry of entries) {
    const bytes = Buffer.byteLength(entry.MessageBody);
    const open = batches.at(-1);
    if (open && open.length < 10 && bytes <= room) open.push(entry);
    else {
      batches.push([entry]);
      room = MAX_BATCH_BYTES;
    }
    room -= bytes;
  }
  return batches;
}

/** SQS can answer 200 and still have failed some of the entries. */
async function sendBatch(QueueUrl: string, entries: Entry[]): Promise<void> {
  const { client, SendMessageBatchCommand } = await sqs();
  let Entries = entries.map((entry, index) => ({ ...entry, Id: String(index) }));
  for (let round = 0; round < ROUNDS; round++) {
    if (round) await sleep(Math.random() * 50 * 2 ** round);
    const { Failed = [] } = await client.send(new SendMessageBatchCommand({ QueueUrl, Entries }));
    Entries = Entries.filter(({ Id }) => Failed.some((failure) => failure.Id === Id));
    if (!Entries.length) return;
  }
  throw new Error('SQS refused part of a batch');
}

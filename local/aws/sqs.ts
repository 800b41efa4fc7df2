import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cloud } from '../cloud.ts';
import { fauxqs } from './fauxqs.ts';
import { type LocalQueue, type LocalQueues, type SqsContent, systemAttributes } from './queues.ts';
import { AwsError, awsJson, notImplemented, readJsonCall, type Service } from './service.ts';

interface SqsRequestEntry {
  Id: string;
  MessageBody: string;
  MessageGroupId?: string;
  MessageAttributes?: SqsContent['attributes'];
  DelaySeconds?: number;
  ReceiptHandle: string;
  VisibilityTimeout?: number;
}

interface SqsInput extends SqsRequestEntry {
  QueueUrl?: string;
  Entries?: SqsRequestEntry[];
  MaxNumberOfMessages?: number;
  WaitTimeSeconds?: number;
}

interface BatchResult {
  Successful: { Id: string; MessageId: string }[];
  Failed: { Id: string; SenderFault: boolean; Code: string; Message: string }[];
}

const { sendMessageBatch } = fauxqs('sqs/actions/sendMessageBatch');
/** fauxqs checks each send and computes its checksums, on a queue that keeps nothing. */
const CHECKING_STORE = {
  getQueue: () => ({ attributes: { MaximumMessageSize: 2 ** 20, DelaySeconds: 0 }, isFifo: () => false, enqueue() {} }),
};

/** The rules that fauxqs leaves out. */
function fault({ DelaySeconds = 0, MessageGroupId = '-', MessageBody }: SqsRequestEntry): string | undefined {
  if (!MessageBody) return 'MessageBody must not be empty';
  if (!/^[!-~]{1,128}$/.test(MessageGroupId)) return 'MessageGroupId must be 1 to 128 printable ASCII characters';
  if (Number.isInteger(DelaySeconds) && DelaySeconds >= 0 && DelaySeconds <= 900) return undefined;
  return `Value ${DelaySeconds} for parameter DelaySeconds is invalid. Reason: must be between 0 and 900`;
}

/** SQS's API over the local queues. */
export function createSqs({ closing }: Cloud, queues: LocalQueues): Service {
  function send(action: string, queue: LocalQueue, Entries: SqsRequestEntry[], hops: number): BatchResult {
    let checked: BatchResult;
    try {
      checked = sendMessageBatch({ QueueUrl: queue.url, Entries }, CHECKING_STORE);
    } catch (error) {
      throw new AwsError((error as AwsError).code, (error as AwsError).message);
    }
    const result: BatchResult = { Successful: [], Failed: checked.Failed };
    const sent: SqsContent[] = [];
    for (const entry of Entries) {
      const success = checked.Successful.find(({ Id }) => Id === entry.Id);
      if (!success) continue;
      const Message = fault(entry);
      if (Message) {
        result.Failed.push({ Id: entry.Id, SenderFault: true, Code: 'InvalidParameterValue', Message });
        continue;
      }
      const content = {
        body: entry.MessageBody,
        group: entry.MessageGroupId,
        attributes: entry.MessageAttributes,
        hops,
      };
      queue.send(content, { id: success.MessageId, delaySeconds: entry.DelaySeconds });
      sent.push(content);
      result.Successful.push(success);
    }
    queues.bill(action, sent);
    return result;
  }

  async function receive(
    queue: LocalQueue,
    { MaxNumberOfMessages = 1, WaitTimeSeconds = 0, VisibilityTimeout }: SqsInput,
  ) {
    if (MaxNumberOfMessages > 10 || WaitTimeSeconds > 20) {
      throw new AwsError('InvalidParameterValue', 'MaxNumberOfMessages is 10 at most, and WaitTimeSeconds 20');
    }
    const deadline = Date.now() + WaitTimeSeconds * 1000;
    while (Date.now() < deadline && !queue.waiting(1).count) await sleep(25, undefined, { signal: closing });
    const messages = queue.receive(MaxNumberOfMessages, VisibilityTimeout);
    queues.bill('ReceiveMessage', messages);
    const Messages = messages.map((message) => ({
      MessageId: message.id,
      ReceiptHandle: message.id,
      Body: message.body,
      MD5OfBody: hash('md5', message.body),
      Attributes: systemAttributes(message),
      MessageAttributes: message.attributes,
    }));
    return Messages.length ? { Messages } : {};
  }

  function run(action: string, queue: LocalQueue, input: SqsInput, hops: number): unknown {
    const { Entries = [] } = input;
    if (action === 'ReceiveMessage') return receive(queue, input);
    if (action === 'SendMessageBatch') return send(action, queue, Entries, hops);
    if (action === 'SendMessage') {
      const { Successful, Failed } = send(action, queue, [{ ...input, Id: '0' }], hops);
      if (Failed[0]) throw new AwsError(Failed[0].Code, Failed[0].Message);
      return Successful[0];
    }
    queues.bill(action);
    if (action === 'GetQueueAttributes') {
      const { visible, inFlight, delayed } = queue.depth();
      const Attributes = {
        QueueArn: queue.arn,
        ApproximateNumberOfMessages: String(visible),
        ApproximateNumberOfMessagesNotVisible: String(inFlight),
        ApproximateNumberOfMessagesDelayed: String(delayed),
        VisibilityTimeout: String(queue.visibilitySeconds),
        RedrivePolicy: JSON.stringify(queue.redrivePolicy),
      };
      return { Attributes };
    }
    if (!/^(DeleteMessage|ChangeMessageVisibility)(Batch)?$/.test(action)) throw notImplemented(`sqs:${action}`);
    const isBatch = action.endsWith('Batch');
    if (isBatch && !Entries.length) throw new AwsError('EmptyBatchRequest');
    if (Entries.length > 10) throw new AwsError('TooManyEntriesInBatchRequest');
    for (const { ReceiptHandle, VisibilityTimeout = 0 } of isBatch ? Entries : [input]) {
      if (action.startsWith('Delete')) queue.delete(ReceiptHandle);
      else queue.changeVisibility(ReceiptHandle, VisibilityTimeout);
    }
    return isBatch ? { Successful: Entries.map(({ Id }) => ({ Id })), Failed: [] } : {};
  }

  return (request) => {
    const { action, input } = readJsonCall<SqsInput>(request);
    const queue = queues.all.find(({ url }) => url === input.QueueUrl);
    if (!queue) throw new AwsError('QueueDoesNotExist', 'The specified queue does not exist.');
    return {
      action,
      input,
      needs: [{ action: `sqs:${action.replace(/Batch$/, '')}`, resource: queue.arn }],
      run: async () => awsJson(await run(action, queue, input, request.hops)),
    };
  };
}

import { SendMessageBatchCommand, SQSClient } from '@aws-sdk/client-sqs';
import { BatchGetCommand, DynamoDBDocumentClient } from '@aws-sdk/lib-dynamodb';
import { mockClient } from 'aws-sdk-client-mock';
import { afterEach, expect, test } from 'vitest';
import { openQueues } from '../../lambdas/platform/queues.ts';
import { openTable } from '../../lambdas/platform/table.ts';

const [sqs, dynamo] = [mockClient(SQSClient), mockClient(DynamoDBDocumentClient)];
afterEach(() => [sqs, dynamo].map((mock) => mock.reset()));

const queues = openQueues('{"system-work":"http://127.0.0.1/queue"}');
const job = (event, at) => ({ queue: 'system-work', group: 'shop', job: { job: 'event', event }, at });
const batches = () => sqs.commandCalls(SendMessageBatchCommand).map(({ args }) => args[0].input.Entries);

test('entries that SQS fails inside a 200 are sent again, and only those', async () => {
  sqs
    .on(SendMessageBatchCommand)
    .resolvesOnce({ Failed: [{ Id: '1' }] })
    .resolves({});
  await queues.send([job('a'), job('b'), job('c')]);
  expect(batches().map((entries) => entries.map(({ MessageBody }) => JSON.parse(MessageBody).event))).toEqual([
    ['a', 'b', 'c'],
    ['b'],
  ]);
});

test('an entry that SQS keeps failing is an error, so the job is repeated', async () => {
  sqs.on(SendMessageBatchCommand).resolves({ Failed: [{ Id: '0' }] });
  await expect(queues.send([job('a')])).rejects.toThrow('refused');
});

test("batches keep within SQS's limits on count, bytes and delay", async () => {
  sqs.on(SendMessageBatchCommand).resolves({});
  await queues.send([
    ...Array(12).fill(job('small', Date.now() + 3_600_000)),
    ...Array(5).fill(job('长'.repeat(100_000), 0)),
  ]);
  expect(batches().map(({ length }) => length)).toEqual([10, 5, 2]);
  expect(
    new Set(
      batches()
        .flat()
        .map(({ DelaySeconds }) => DelaySeconds),
    ),
  ).toEqual(new Set([900, 0]));
});

test('keys that a batch read leaves unprocessed are read again, not taken for missing', async () => {
  const [a, b, c] = ['a', 'b', 'c'].map((pk) => ({ pk, sk: 's' }));
  dynamo
    .on(BatchGetCommand)
    .resolvesOnce({ Responses: { main: [a] }, UnprocessedKeys: { main: { Keys: [b] } } })
    .resolvesOnce({ Responses: { main: [b] } });
  const table = openTable('main');
  expect(await Promise.all([a, b, c, a].map((key) => table.get(key)))).toEqual([a, b, undefined, a]);
  expect(dynamo.commandCalls(BatchGetCommand).map(({ args }) => args[0].input.RequestItems.main.Keys)).toEqual([
    [a, b, c],
    [b],
  ]);
});

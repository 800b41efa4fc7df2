import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { SQS } from '@aws-sdk/client-sqs';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import { App, CfnOutput, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { EventBus } from 'aws-cdk-lib/aws-events';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createOutbox } from '../../clients/sdk/index.ts';
import { ProducerOutbox } from '../../lib/producer-outbox.ts';
import { BelfryStack } from '../../lib/stack.ts';
import { AwsError, awsJson } from '../../local/aws/service.ts';
import { sdkOptions } from '../../local/client.ts';
import { useBelfry } from '../support/belfry.ts';
import { temporaryFolder } from '../support/folder.ts';
import { note, people, titles } from '../support/scenes.ts';

function synthesizeWithOutbox() {
  const { context } = JSON.parse(readFileSync(join(import.meta.dirname, '../../cdk.json'), 'utf8'));
  const app = new App({ outdir: temporaryFolder(afterAll), context });
  const stack = new BelfryStack(app, 'Belfry');
  const outbox = new ProducerOutbox(stack, 'Orders', { bus: stack.node.findChild('Belfry').bus, source: 'orders' });
  new CfnOutput(stack, 'OutboxTable', { value: outbox.tableName });
  new CfnOutput(stack, 'OutboxDead', { value: outbox.deadLetters.queueUrl });
  return app.synth().directory;
}

const belfry = useBelfry({ assembly: synthesizeWithOutbox() });
const FORWARDER = { function: 'OrdersForwarder' };

/** The local tables have no transactions, so the transaction's `Put` is made on its own. */
async function producer() {
  const shop = await belfry.tenant({
    users: people('u1'),
    scenes: { note: note() },
    accounts: false,
    sources: ['orders'],
  });
  const { OutboxTable: table, OutboxDead: QueueUrl } = belfry.runtime.stack.outputs;
  const dynamodb = new DynamoDB(sdkOptions(belfry.runtime));
  const outbox = createOutbox({ table, tenant: shop.id });
  const user = await shop.asUser('u1');
  return {
    async write(n, changes = {}) {
      const { Put } = outbox.marshalledItem({ scene: 'note', to: 'u1', data: { n } });
      await dynamodb.putItem({ ...Put, Item: { ...Put.Item, ...changes } });
    },
    inbox: async () => titles(await user.inbox('?limit=100')).sort(),
    left: async () => (await dynamodb.scan({ TableName: table })).Count,
    dead: async () =>
      (await new SQS(sdkOptions(belfry.runtime)).receiveMessage({ QueueUrl, MaxNumberOfMessages: 10 })).Messages ?? [],
  };
}

test('an item reaches the inbox through the stream, and leaves the table', async () => {
  const { write, inbox, left } = await producer();
  await write('a');
  await belfry.idle();
  expect([await inbox(), await left()]).toEqual([['a'], 0]);
});

test('with the stream lost, the sweep forwards every item, and never scans', async () => {
  const { write, inbox, left } = await producer();
  const calls = belfry.record({ ...FORWARDER, service: 'dynamodb' });
  belfry.dropStream();
  await Promise.all(Array.from({ length: 40 }, (_, n) => write(n)));
  await belfry.idle();
  expect(await inbox()).toEqual([]);
  await belfry.advance(90);
  expect([(await inbox()).length, await left()]).toEqual([40, 0]);
  expect(new Set(calls.map(({ action }) => action))).toEqual(new Set(['Query', 'DeleteItem']));
});

test('a crash between the bus and the delete doubles nothing', async () => {
  const { write, inbox, left } = await producer();
  const sending = belfry.hold({ ...FORWARDER, action: 'PutEvents' }, 'after');
  await write('twice');
  await (await sending.reached).kill();
  sending.release();
  await belfry.advance(90);
  expect([await inbox(), await left()]).toEqual([['twice'], 0]);
  expect(belfry.runtime.events.filter(({ detail }) => detail.data?.n === 'twice')).toHaveLength(2);
});

test.each([
  ['fails an entry', async () => awsJson({ FailedEntryCount: 1, Entries: [{ ErrorCode: 'ThrottlingException' }] })],
  ['refuses the call', () => Promise.reject(new AwsError('AccessDeniedException'))],
])('while the bus %s the item waits, and then goes', async (_, answer) => {
  const { write, inbox, left, dead } = await producer();
  const mend = belfry.intercept({ ...FORWARDER, action: 'PutEvents' }, answer);
  await write('b');
  await belfry.advance(90);
  expect([await inbox(), await left(), await dead()]).toEqual([[], 1, []]);
  mend();
  await belfry.advance(60);
  expect([await inbox(), await left()]).toEqual([['b'], 0]);
});

test('an item that is no event goes whole to the dead letters, and holds up no other', async () => {
  const { write, inbox, left, dead } = await producer();
  await Promise.all([write(1, { detail: { S: '{oops' } }), write(2, { scene: { S: 'x'.repeat(200) } }), write(3)]);
  await belfry.idle();
  expect([await inbox(), await left()]).toEqual([['3'], 0]);
  const letters = (await dead()).map(({ Body }) => JSON.parse(Body)).sort((a, b) => a.error.localeCompare(b.error));
  expect(letters).toMatchObject([{ error: 'MalformedDetail', item: { detail: '{oops' } }, { error: 'MalformedItem' }]);
});

test('both forms of an item hold the same event', () => {
  const outbox = createOutbox({ table: 't', tenant: 'shop' });
  const event = { scene: 'note', to: 'u1', bizId: '7' };
  const expected = { scene: 'note', detail: '{"to":"u1","bizId":"7","tenant":"shop"}' };
  expect(outbox.item(event).Put).toMatchObject({ TableName: 't', Item: expected });
  expect(unmarshall(outbox.marshalledItem(event).Put.Item)).toMatchObject(expected);
});

test("in the producer's stack, the producer may only add items and the forwarder only send as its source", () => {
  const stack = new Stack(new App({ outdir: temporaryFolder(onTestFinished) }), 'Orders');
  const bus = EventBus.fromEventBusArn(stack, 'Bus', 'arn:aws:events:us-east-1:111111111111:event-bus/belfry');
  expect(() => new ProducerOutbox(stack, 'Bad', { bus, source: 'belfry' })).toThrow('source must be');
  stack.node.tryRemoveChild('Bad');
  new ProducerOutbox(stack, 'Outbox', { bus, source: 'shop' }).grantWrite(
    new Role(stack, 'Producer', { assumedBy: new AccountRootPrincipal() }),
  );
  const statementsOf = (role) =>
    Object.entries(Template.fromStack(stack).findResources('AWS::IAM::Policy'))
      .filter(([id]) => id.startsWith(role))
      .flatMap(([, { Properties }]) => Properties.PolicyDocument.Statement);
  expect(statementsOf('Producer')).toMatchObject([{ Action: 'dynamodb:PutItem' }]);
  expect(statementsOf('OutboxForwarder').filter(({ Action }) => Action === 'events:PutEvents')).toMatchObject([
    { Resource: bus.eventBusArn, Condition: { StringEquals: { 'events:source': 'shop' } } },
  ]);
});

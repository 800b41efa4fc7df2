// A deploy over release 0.1.0 must replace nothing that holds data or has an address. The record came from that
// release's templates, and is never written again.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EventBus } from 'aws-cdk-lib/aws-events';
import { beforeAll, describe, expect, test } from 'vitest';
import { ProducerOutbox } from '../../lib/producer-outbox.ts';
import { stackWithEveryProp } from '../../scripts/every-prop.ts';
import { FIXED, replacements } from './replacements.ts';
import { newApp, newStack, read, synthesize } from './synthesize.ts';

const record = readFileSync(join(import.meta.dirname, 'released-resources.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const released = Object.groupBy(record, ({ stack }) => stack);

const STACKS = {
  default: () => synthesize(),
  'every-prop': () => read(stackWithEveryProp(newApp())),
  outbox() {
    const stack = newStack();
    new ProducerOutbox(stack, 'Outbox', { bus: EventBus.fromEventBusName(stack, 'Bus', 'company'), source: 'shop' });
    return read(stack);
  },
};
const today = {};

beforeAll(() => {
  for (const [name, make] of Object.entries(STACKS)) today[name] = make().json.Resources;
});

test('the record has every stack, and every type of resource that must stay', () => {
  expect(Object.keys(released)).toEqual(Object.keys(STACKS));
  expect(new Set(record.map(({ type }) => type))).toEqual(new Set(Object.keys(FIXED)));
});

test.each(Object.keys(STACKS))("a deploy of today's %s stack over the released one replaces nothing", (name) => {
  expect(replacements(released[name], today[name])).toEqual([]);
});

describe('the check', () => {
  /** What it says of the default stack, once the resource whose logical id contains `part` has been edited. */
  function findingsOn(part: string, edit) {
    const resources = structuredClone(today.default);
    const { id } = released.default.find((each) => each.id.includes(part));
    resources[id].Properties ??= {};
    edit(resources[id].Properties, resources[id]);
    return replacements(released.default, resources).map((finding) => finding.replace(`${id} `, ''));
  }
  const set = (values) => (properties) => Object.assign(properties, values);

  test('finds each resource that gets another logical id', () => {
    for (const { id } of released.default) {
      const { [id]: moved, ...others } = today.default;
      expect(replacements(released.default, { ...others, moved })).toEqual([`${id} is gone`]);
    }
  });

  test('finds a table that becomes a global table', () => {
    expect(findingsOn('StorageMain', (_, table) => (table.Type = 'AWS::DynamoDB::GlobalTable'))).toEqual(['is gone']);
  });

  test.each([
    ['StorageMain', 'TableName', set({ TableName: 'main' })],
    ['StorageMain', 'KeySchema', (table) => table.KeySchema.pop()],
    ['StorageMain', 'attribute pk', (table) => (table.AttributeDefinitions[0].AttributeType = 'B')],
    ['StorageMain', 'index due', (table) => (table.GlobalSecondaryIndexes[0].Projection.ProjectionType = 'ALL')],
    ['StorageMain', 'LocalSecondaryIndexes', set({ LocalSecondaryIndexes: [{ IndexName: 'new' }] })],
    [
      'StorageInbox',
      'LocalSecondaryIndexes',
      (table) => table.LocalSecondaryIndexes[0].Projection.NonKeyAttributes.pop(),
    ],
    ['StorageInbox', 'stream', set({ StreamSpecification: { StreamViewType: 'KEYS_ONLY' } })],
    ['FilesBucket', 'BucketName', set({ BucketName: 'files' })],
    ['MasterKey', 'GenerateSecretString', (secret) => secret.GenerateSecretString.PasswordLength++],
    ['BelfryBus', 'Name', set({ Name: 'other' })],
    ['Queuesintake', 'FifoQueue', set({ FifoQueue: true })],
    ['MonitorAlerts', 'TopicName', set({ TopicName: 'alerts' })],
    ['HttpApi', 'ProtocolType', set({ ProtocolType: 'WEBSOCKET' })],
    ['SocketsStage', 'StageName', set({ StageName: 'prod' })],
  ])('finds that %s changes its %s', (part, name, edit) => {
    expect(findingsOn(part, edit)).toEqual([`changes its ${name}`]);
  });

  test('allows what a deploy changes in place', () => {
    expect(findingsOn('Queuesintake', set({ VisibilityTimeout: 1 }))).toEqual([]);
    const addIndex = (table) => {
      table.AttributeDefinitions.push({ AttributeName: 'new', AttributeType: 'S' });
      table.GlobalSecondaryIndexes.push({ IndexName: 'new' });
    };
    expect(findingsOn('StorageMain', addIndex)).toEqual([]);
  });
});

import { createServer } from 'node:http';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { EventBridge } from '@aws-sdk/client-eventbridge';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { AwsError } from '../../local/aws/service.ts';
import { apiClient, putEvent, sdkOptions } from '../../local/client.ts';
import { startRuntime } from '../../local/runtime.ts';
import { listen } from '../../local/wire.ts';
import { temporaryFolder } from '../support/folder.ts';
import { useRuntime } from '../support/runtime.ts';
import { synthesizeProbe } from './probe/stack.ts';

const assembly = synthesizeProbe();
const local = useRuntime({ assembly, allowDenials: true, maxInstances: 2 });

const TableName = 'items';
const key = (pk, sk = 's') => ({ pk: { S: pk }, sk: { S: sk } });
const dynamo = (runtime = local.runtime) => new DynamoDB(sdkOptions(runtime));
const sqs = () => new SQS(sdkOptions(local.runtime));
const queue = (name, runtime = local.runtime) => runtime.queues.find((each) => each.name === name);
const post = (path, body = {}, runtime = local.runtime) => apiClient(runtime)('POST', path, body);
/** Makes an SDK call from inside the function. */
const inside = async (service, method, input) => (await post('/sdk', { service, method, input })).body;
const received = () => local.logs().flatMap(({ level, text }) => (level === 'info' ? [JSON.parse(text)] : []));
const records = () => received().flatMap((event) => event.Records ?? []);
const resources = (template, type) => Object.values(template.Resources).filter(({ Type }) => Type === `AWS::${type}`);

async function another(options) {
  const runtime = await startRuntime({ assembly, ticking: false, ...options });
  onTestFinished(runtime.close);
  return runtime;
}

describe('the template', () => {
  const change = (type, properties) => (template) => Object.assign(resources(template, type)[0].Properties, properties);
  test.each([
    ['an unknown resource', (t) => Object.assign(t.Resources, { X: { Type: 'AWS::EC2::VPC' } }), /AWS::EC2::VPC \(X\)/],
    ['an unknown property', change('SQS::Queue', { FifoQueue: true }), /FifoQueue=true of Dead/],
    ['an unknown nested property', change('Events::Rule', { Targets: [{ InputPath: '$' }] }), /Targets.InputPath/],
    ['an unknown function', change('SQS::Queue', { VisibilityTimeout: { 'Fn::If': [] } }), /Fn::If/],
    ['an unknown pattern', change('Events::Rule', { EventPattern: { a: [{ cidr: '' }] } }), /cidr/],
    ['a timeout beyond the visibility timeout', change('Lambda::Function', { Timeout: 31 }), /visibility timeout/],
    ['a mapping without its grant', change('IAM::Policy', { Roles: [] }), /not authorized to perform: sqs:Receive/],
  ])('%s stops the start and is named', async (_, editTemplate, message) => {
    await expect(startRuntime({ assembly, editTemplate })).rejects.toThrow(message);
  });
});

describe('IAM', () => {
  const query = (IndexName, name) => ({
    TableName,
    IndexName,
    KeyConditionExpression: `${name} = :v`,
    ExpressionAttributeValues: { ':v': { S: 'none' } },
  });
  const event = (Source) => ({
    Entries: [{ EventBusName: local.runtime.busName, Source, DetailType: 'a', Detail: '{}' }],
  });
  const email = (FromEmailAddress) => ({
    FromEmailAddress,
    Destination: { ToAddresses: ['to@example.com'] },
    Content: { Simple: { Subject: { Data: 'Hi' }, Body: { Text: { Data: 'Hi' } } } },
  });
  const message = (name) => ({ QueueUrl: queue(name).url, Entries: [{ Id: '1', MessageBody: 'a' }] });
  const topic = (name) => ({ TopicArn: `arn:aws:sns:us-east-1:000000000000:${name}`, Message: 'a' });
  const object = (Key) => ({ Bucket: 'files', Key, Body: 'a' });
  const secret = (SecretId) => ({ SecretId });

  test.each([
    ['dynamodb', 'query', () => [query('local', 'pk'), query('global', 'g')], 'AccessDeniedException'],
    ['events', 'putEvents', () => [event('probe'), event('shop')], 'AccessDeniedException'],
    ['s3', 'putObject', () => [object('lists/a'), object('other/a')], 'AccessDenied'],
    ['secrets', 'getSecretValue', () => [secret('key'), secret('other')], 'AccessDeniedException'],
    ['ses', 'sendEmail', () => [email('A <a@shop.example.com>'), email('a@example.com')], 'AccessDeniedException'],
    ['sns', 'publish', () => [topic('alerts'), topic('other')], 'AuthorizationErrorException'],
    ['sqs', 'sendMessageBatch', () => [message('jobs'), message('dead')], 'AccessDenied'],
  ])('%s %s works within its grant and is refused outside it', async (service, method, inputs, error) => {
    const [granted, other] = inputs();
    expect(await inside(service, method, granted)).not.toHaveProperty('error');
    expect(await inside(service, method, other)).toEqual({ error });
    expect(local.runtime.denied).toHaveLength(1);
    await local.idle();
  });

  test('without its permission API Gateway answers 500, and without a queue policy an event goes to the DLQ', async () => {
    const runtime = await another({
      editTemplate({ Resources }) {
        for (const id of Object.keys(Resources)) if (/Permission|^JobsPolicy/.test(id)) delete Resources[id];
      },
    });
    expect((await post('/state', {}, runtime)).status).toBe(500);
    await putEvent(runtime, 'shop', 'paid', {});
    expect(queue('dead', runtime).depth().visible).toBe(1);
    expect(runtime.usage().lambda.requests).toBe(0);
  });
});

describe('DynamoDB', () => {
  const put = (Item, rest = {}) => dynamo().putItem({ TableName, Item, ...rest });

  test('racing updates reach the stream once each and in order, and a no-op or filtered write does not', async () => {
    const ExpressionAttributeValues = { ':one': { N: '1' }, ':s': { S: 'x' } };
    const names = { UpdateExpression: 'ADD n :one SET #s = :s', ExpressionAttributeNames: { '#s': 'signal' } };
    const client = dynamo();
    await Promise.all(
      Array.from({ length: 30 }, () =>
        client.updateItem({ TableName, Key: key('race'), ...names, ExpressionAttributeValues }),
      ),
    );
    await put({ ...key('race'), signal: { S: 'x' }, n: { N: '30' } });
    await put(key('unsignalled'));
    await local.idle();
    expect(records().map(({ dynamodb }) => Number(dynamodb.NewImage.n.N))).toEqual(
      Array.from({ length: 30 }, (_, i) => i + 1),
    );
  });

  test('a poisoned stream record is split off and reported, and its neighbours get through', async () => {
    const requests = ['a', 'poison', 'c'].map((S, i) => ({
      PutRequest: { Item: { ...key('b', `${i}`), signal: { S } } },
    }));
    await dynamo().batchWriteItem({ RequestItems: { items: requests } });
    await local.idle();
    const batches = received().map(({ Records }) => Records.map(({ dynamodb }) => dynamodb.NewImage.signal.S).join());
    expect(batches).toEqual(['a,poison,c', 'a,poison', 'a', 'poison', 'poison', 'c']);
    const [report] = queue('parked').receive(10);
    queue('parked').delete(report.id);
    expect(JSON.parse(report.body).DDBStreamBatchInfo.batchSize).toBe(1);
  });

  test('with the stream dropped, a write invokes nothing', async () => {
    local.dropStream();
    await put({ ...key('dropped'), signal: { S: 'x' } });
    await local.idle();
    expect(received()).toEqual([]);
  });

  test.each([true, false])('rows with one index key are all paged through (forward: %s)', async (ScanIndexForward) => {
    // dynalite's own 24-bit tie-break gives the first two of these the same index entry.
    const names = ['r1620', 'r8583', 'x', 'y', 'z'];
    for (const sk of names) await put({ ...key('tie', sk), g: { S: 'tie' } });
    const input = { TableName, IndexName: 'global', Limit: 2, ScanIndexForward, KeyConditionExpression: 'g = :g' };
    const seen = [];
    let ExclusiveStartKey: undefined | object;
    do {
      const page = await dynamo().query({
        ...input,
        ExpressionAttributeValues: { ':g': { S: 'tie' } },
        ExclusiveStartKey,
      });
      seen.push(...page.Items.map(({ sk }) => sk.S));
      ExclusiveStartKey = page.LastEvaluatedKey;
    } while (ExclusiveStartKey);
    expect(seen).toEqual(ScanIndexForward ? names.toSorted() : names.toSorted().reverse());
  });

  test('an item over 400 KB in bytes, or with an empty index key, is refused and leaves nothing', async () => {
    await expect(put({ ...key('bad'), text: { S: '字'.repeat(140_000) } })).rejects.toThrow(/Item size/);
    await expect(put({ ...key('bad'), g: { S: '' } })).rejects.toMatchObject({ name: 'ValidationException' });
    expect((await dynamo().getItem({ TableName, Key: key('bad') })).Item).toBeUndefined();
  });

  test('a failed condition returns the stored item when asked to', async () => {
    await put({ ...key('taken'), v: { N: '1' } });
    const input = { ConditionExpression: 'attribute_not_exists(pk)', ReturnValuesOnConditionCheckFailure: 'ALL_OLD' };
    await expect(put(key('taken'), input)).rejects.toMatchObject({ Item: { v: { N: '1' } } });
  });

  test('an expired item stays until the clock is advanced without keepExpired', async () => {
    await put({ ...key('old'), ttl: { N: String(Math.floor(local.runtime.now() / 1000) + 100) } });
    const read = async () => (await dynamo().getItem({ TableName, Key: key('old') })).Item;
    await local.advance(200, { keepExpired: true });
    expect(await read()).toBeDefined();
    await local.advance(0);
    expect(await read()).toBeUndefined();
  });
});

describe('the meter', () => {
  async function cost(service, work) {
    const before = local.usage()[service];
    await work().catch((error) => expect(error.name).toBe('ConditionalCheckFailedException'));
    const after = local.usage()[service];
    return Object.fromEntries(Object.keys(after).map((name) => [name, after[name] - before[name]]));
  }
  // The names and values of pk, sk and t take 7 bytes.
  const sized = (pk, bytes, rest = {}) => ({ ...key(pk), t: { S: 'x'.repeat(bytes - 7) }, ...rest });
  const write = (Item, rest = {}) => cost('dynamodb', () => dynamo().putItem({ TableName, Item, ...rest }));

  test('a write costs a unit for each started KB of the larger of its old and new item, even if it fails', async () => {
    expect(await write(sized('1', 1024))).toMatchObject({ requests: 1, writeUnits: 1, itemsCreated: 1 });
    expect(await write(sized('1', 1025))).toMatchObject({ writeUnits: 2, itemWrites: 1, itemsCreated: 0 });
    const failed = await write(sized('1', 10), { ConditionExpression: 'attribute_not_exists(pk)' });
    expect(failed).toMatchObject({ writeUnits: 2, itemWrites: 0, failedConditions: 1 });
    expect(await write(sized('1', 10))).toMatchObject({ writeUnits: 2 });
    expect(await write({ ...key('2'), t: { S: '字'.repeat(340) } })).toMatchObject({ writeUnits: 2 });
  });

  test('an index costs a write when its entry appears, changes or goes, and two when its key moves', async () => {
    const units = async (bytes, rest) => (await write(sized('3', bytes, rest))).indexWriteUnits;
    const [a, b] = [{ S: 'a' }, { S: 'b' }];
    // `local` projects the whole 1.5 KB item, and `global` only the keys.
    expect(await units(1500, { rank: a, g: a })).toBe(2 + 1);
    expect(await units(1501, { rank: a, g: a })).toBe(2 + 0);
    expect(await units(1501, { rank: b, g: b })).toBe(4 + 2);
    expect(await units(1501, {})).toBe(2 + 1);
  });

  test('a query rounds its total up to 4 KB, a batch rounds each item, and eventual reads cost half', async () => {
    const Keys = ['a', 'b', 'c'].map((sk) => key('4', sk));
    for (const each of Keys) await write(sized('4', 1500, each));
    const read = async (method, input) => (await cost('dynamodb', () => dynamo()[method](input))).readUnits;
    const query = { TableName, KeyConditionExpression: 'pk = :p', ExpressionAttributeValues: { ':p': { S: '4' } } };
    expect(await read('query', { ...query, ConsistentRead: true })).toBe(2);
    expect(await read('query', { ...query, Limit: 2 })).toBe(0.5);
    expect(await read('query', { ...query, FilterExpression: 'attribute_exists(absent)' })).toBe(1);
    expect(await read('batchGetItem', { RequestItems: { items: { Keys, ConsistentRead: true } } })).toBe(3);
    expect(await read('getItem', { TableName, Key: key('absent') })).toBe(0.5);
  });

  test('the hottest key counts local index entries with their item, and three reads as one write', async () => {
    const read = () => dynamo().getItem({ TableName, Key: key('6'), ConsistentRead: true });
    local.runtime.resetHotKeys();
    // Each is one unit for the item, one for its local entry and one for its global entry.
    for (const sk of ['a', 'b']) await write({ ...key('5', sk), rank: { S: sk }, g: { S: 'shared' } });
    await write({ ...key('6'), g: { S: 'shared' } });
    for (let n = 0; n < 12; n++) await read();
    expect(local.usage().hottest).toEqual({
      partition: { table: TableName, partition: '5', kind: 'write', units: 4 },
      index: { table: TableName, index: 'global', partition: 'shared', kind: 'write', units: 3 },
    });
    await read();
    expect(local.usage().hottest.partition).toMatchObject({ partition: '6', kind: 'read', units: 13 });
  });

  test('a 70 KB event is two events, two sends, two receives and a delete, and is priced so', async () => {
    const before = local.usage().dollarsByService;
    const used = await cost('sqs', async () => {
      await putEvent(local.runtime, 'shop', 'paid', { text: 'x'.repeat(70 * 1024) });
      await local.idle();
    });
    expect(used).toMatchObject({ requests: 3, billedRequests: 5, messages: 1 });
    const after = (await apiClient(local.runtime).ok('GET', '/_local/usage')).dollarsByService;
    expect((after.eventbridge - before.eventbridge) * 1e6).toBeCloseTo(2);
    expect((after.sqs - before.sqs) * 1e6).toBeCloseTo(5 * 0.4);
  });
});

describe('SQS and EventBridge', () => {
  const send = (name, MessageBody, rest = {}) => sqs().sendMessage({ QueueUrl: queue(name).url, MessageBody, ...rest });

  test('a delayed message arrives once the clock has passed its delay, and a delay over 900 s is refused', async () => {
    await expect(send('jobs', 'late', { DelaySeconds: 901 })).rejects.toThrow(/DelaySeconds/);
    await send('jobs', 'late', { DelaySeconds: 900 });
    await local.advance(600);
    expect(records()).toEqual([]);
    await local.advance(300);
    expect(records()).toMatchObject([{ body: 'late' }]);
  });

  test('a reported failure is retried alone after its visibility timeout, then moves to the DLQ', async () => {
    const Entries = ['fine', 'poison'].map((MessageBody) => ({ Id: MessageBody, MessageBody }));
    await sqs().sendMessageBatch({ QueueUrl: queue('jobs').url, Entries });
    await local.advance(31);
    await local.advance(31);
    expect(records().map(({ body }) => body)).toEqual(['fine', 'poison', 'poison']);
    const QueueUrl = queue('dead').url;
    const { Messages } = await sqs().receiveMessage({ QueueUrl });
    expect(Messages).toMatchObject([{ Body: 'poison' }]);
    await sqs().deleteMessageBatch({ QueueUrl, Entries: [{ Id: '0', ReceiptHandle: Messages[0].ReceiptHandle }] });
    expect(queue('dead').depth()).toEqual({ visible: 0, inFlight: 0, delayed: 0 });
  });

  test("a quiet group's message does not wait behind another group's backlog", async () => {
    for (let i = 0; i < 20; i++) await send('parked', 'flood', { MessageGroupId: 'loud' });
    await send('parked', 'order', { MessageGroupId: 'quiet' });
    const { Messages } = await sqs().receiveMessage({ QueueUrl: queue('parked').url, MaxNumberOfMessages: 2 });
    expect(Messages.map(({ Body }) => Body)).toContain('order');
  });

  test('a function that feeds its own queue is stopped after 16 invocations', async () => {
    await send('jobs', 'loop');
    await local.advance(31);
    await local.advance(31);
    expect(records()).toHaveLength(16);
    expect(queue('dead').receive(10)).toMatchObject([{ body: 'loop' }]);
  });

  test('only matching events reach the queue, with their detail as written, and bad entries fail alone', async () => {
    const entry = (Source, Detail) => ({ EventBusName: local.runtime.busName, Source, DetailType: 'paid', Detail });
    const bus = new EventBridge(sdkOptions(local.runtime));
    const Entries = [entry('shop', '{"n":12345678901234567890}'), entry('other', '{}'), entry('shop', '[')];
    expect(await bus.putEvents({ Entries })).toMatchObject({ FailedEntryCount: 1 });
    await expect(bus.putEvents({ Entries: Array(11).fill(Entries[1]) })).rejects.toThrow(/1 to 10/);
    await local.idle();
    expect(records()).toMatchObject([{ body: expect.stringContaining('"detail":{"n":12345678901234567890}') }]);
  });
});

describe('Lambda', () => {
  const getItem = () => post('/sdk', { service: 'dynamodb', method: 'getItem', input: { TableName, Key: key('a') } });

  test('50 simultaneous calls share the capped instances', async () => {
    const answers = await Promise.all(Array.from({ length: 50 }, () => post('/state')));
    expect(answers.map(({ status }) => status)).toEqual(Array(50).fill(200));
    expect(new Set(answers.map(({ body }) => body.key)).size).toBeLessThanOrEqual(2);
  });

  test('an invocation past its timeout fails, and the next one gets a new instance', async () => {
    const runtime = await another({
      editTemplate: (template) => Object.assign(resources(template, 'Lambda::Function')[0].Properties, { Timeout: 2 }),
    });
    expect((await post('/hang', {}, runtime)).status).toBe(500);
    expect(runtime.logs).toMatchObject([{ text: 'Task timed out after 2 seconds' }]);
    expect((await post('/state', {}, runtime)).status).toBe(200);
  });

  test('POST /_local/clock moves Date inside functions and answers after the schedule has run', async () => {
    const target = local.runtime.now() + 86_400_000;
    await post('/_local/clock', { advanceSeconds: 86_400 });
    expect(received()).toHaveLength(1);
    const { now, date } = (await post('/state')).body;
    expect(Math.min(now, Date.parse(date))).toBeGreaterThanOrEqual(target);
    expect((await post('/_local/clock', { advanceSeconds: -1 })).body.detail).toContain('advanceSeconds');
  });

  test('an interceptor can fail a call, hold it, or kill its caller', async () => {
    const undo = local.intercept({ action: 'GetItem' }, () => Promise.reject(new AwsError('ThrottlingException')));
    expect((await getItem()).body.error).toBe('ThrottlingException');
    undo();
    const held = local.hold({ function: 'probe', service: 'dynamodb' }, 'after');
    const answer = getItem();
    await (await held.reached).kill();
    expect((await answer).status).toBe(500);
    expect((await getItem()).status).toBe(200);
  });

  test("a function's fetch goes through the interceptors to the stand-ins", async () => {
    const calls = local.record({ service: 'provider' });
    const { body } = await post('/fetch', { url: 'https://provider.invalid/send?a=1' });
    expect(body.text).toContain('no stand-in for provider.invalid');
    expect(calls).toMatchObject([{ action: 'POST provider.invalid/send', input: { body: 'hello' } }]);
  });
});

describe('API Gateway', () => {
  test.each([
    ['/things/all', 'POST /things/all', undefined],
    ['/things/a%20b', 'POST /things/{id}', { id: 'a b' }],
    ['/things/a/b', 'POST /{proxy+}', { proxy: 'things/a/b' }],
  ])('%s takes the most specific route', async (path, routeKey, pathParameters) => {
    const { event } = (await post(`${path}?a=1&a=2`)).body;
    expect([event.routeKey, event.pathParameters]).toEqual([routeKey, pathParameters]);
    expect(event.queryStringParameters).toEqual({ a: '1,2' });
  });

  test('an unrouted call is 404, an oversized one 413, and a preflight gets the CORS settings', async () => {
    const api = apiClient(local.runtime);
    expect((await api('GET', '/things/all')).status).toBe(404);
    expect((await api('POST', '/things/all', 'x'.repeat(7 * 2 ** 20))).status).toBe(413);
    const { status, headers } = await api('OPTIONS', '/things/all', undefined, { origin: 'http://127.0.0.1' });
    expect([status, headers.get('access-control-allow-headers')]).toEqual([204, 'x-a']);
  });

  test('a socket is let in by $connect, gets posted frames, and is gone after a delete', async () => {
    await expect(local.socket('?token=bad')).rejects.toThrow('401');
    const socket = await local.socket('?token=good');
    const ConnectionId = received().at(-1).requestContext.connectionId;
    await inside('sockets', 'postToConnection', { ConnectionId, Data: '{"a":1}' });
    await inside('sockets', 'deleteConnection', { ConnectionId });
    await socket.closed;
    expect(socket.frames).toEqual([{ a: 1 }]);
    await expect.poll(() => received().at(-1).requestContext.routeKey).toBe('$disconnect');
    expect(await inside('sockets', 'postToConnection', { ConnectionId, Data: 'a' })).toEqual({
      error: 'GoneException',
    });
  });
});

test("a presigned URL works within the bucket's CORS rules until it expires", async () => {
  const input = { Bucket: 'files', Key: 'lists/big.csv' };
  const presign = async (command) => (await post('/presign', { command, input })).body.url;
  const [put, get] = [await presign('PutObjectCommand'), await presign('GetObjectCommand')];
  const preflight = (method) =>
    fetch(put, {
      method: 'OPTIONS',
      headers: { origin: local.runtime.httpUrl, 'access-control-request-method': method },
    });
  expect([(await preflight('PUT')).status, (await preflight('DELETE')).status]).toEqual([204, 403]);
  expect((await fetch(put, { method: 'PUT', body: Buffer.alloc(12 * 2 ** 20) })).status).toBe(200);
  expect((await (await fetch(get)).arrayBuffer()).byteLength).toBe(12 * 2 ** 20);
  await local.advance(601);
  expect((await fetch(get)).status).toBe(403);
});

test('a cleared runtime has no data, messages, logs or usage, and keeps its instance and its secrets', async () => {
  const runtime = await another({ maxInstances: 1 });
  const object = { Bucket: 'files', Key: 'lists/a' };
  const s3 = new S3(sdkOptions(runtime));
  const before = (await post('/state', {}, runtime)).body;
  const secret = { service: 'secrets', method: 'getSecretValue', input: { SecretId: 'key' } };
  await dynamo(runtime).putItem({ TableName, Item: { ...key('gone'), g: { S: 'gone' } } });
  await s3.putObject({ ...object, Body: 'gone' });
  queue('parked', runtime).send({ body: 'gone' }, { delaySeconds: 900 });
  await putEvent(runtime, 'shop', 'paid', {});
  await runtime.idle();
  const { coldStarts } = runtime.usage().lambda;
  expect([runtime.logs.length, runtime.events.length, coldStarts]).toEqual([1, 1, 1]);

  await runtime.clear(3600);
  expect([runtime.logs, runtime.events, runtime.usage().dollars]).toEqual([[], [], 0]);
  for (const IndexName of [undefined, 'global']) {
    expect((await dynamo(runtime).scan({ TableName, IndexName })).Count).toBe(0);
  }
  await expect(s3.getObject(object)).rejects.toMatchObject({ name: 'NoSuchKey' });
  expect(queue('parked', runtime).depth()).toEqual({ visible: 0, inFlight: 0, delayed: 0 });
  const after = (await post('/state', {}, runtime)).body;
  expect(after.key).toBe(before.key);
  expect(after.now).toBeGreaterThanOrEqual(before.now + 3600_000);
  expect((await post('/sdk', secret, runtime)).body.SecretString).toBe(runtime.operatorKey);
  expect(runtime.usage().dynamodb.byOperation).toEqual({ Scan: 2 });
});

describe('the data folder', () => {
  test('items, indexes, secrets, messages, objects and the clock survive a restart', async () => {
    const dataDir = temporaryFolder(onTestFinished);
    const object = { Bucket: 'files', Key: 'lists/a' };
    const first = await another({ dataDir });
    await first.advance(3600);
    await dynamo(first).putItem({ TableName, Item: { ...key('kept'), g: { S: 'kept' } } });
    await new S3(sdkOptions(first)).putObject({ ...object, Body: 'kept' });
    queue('parked', first).send({ body: 'held' });
    queue('parked', first).receive(1);
    queue('parked', first).send({ body: 'later' }, { delaySeconds: 900 });
    await first.close();

    const second = await another({ dataDir });
    const query = {
      IndexName: 'global',
      KeyConditionExpression: 'g = :g',
      ExpressionAttributeValues: { ':g': { S: 'kept' } },
    };
    expect((await dynamo(second).query({ TableName, ...query })).Count).toBe(1);
    expect(await (await new S3(sdkOptions(second)).getObject(object)).Body.transformToString()).toBe('kept');
    expect(queue('parked', second).depth()).toEqual({ visible: 1, inFlight: 0, delayed: 1 });
    expect(second.operatorKey).toMatch(/^\w{32}$/);
    expect(second.operatorKey).toBe(first.operatorKey);
    expect(second.now()).toBeGreaterThan(Date.now() + 3500_000);
  });

  test('a folder or a port in use is refused with the setting to change', async () => {
    const dataDir = temporaryFolder(onTestFinished);
    await another({ dataDir });
    await expect(startRuntime({ assembly, dataDir })).rejects.toThrow(/BELFRY_DATA/);
    const server = createServer();
    onTestFinished(() => void server.close());
    const port = Number(new URL(await listen(server, 0)).port);
    await expect(startRuntime({ assembly, port })).rejects.toThrow(/BELFRY_PORT/);
  });
});

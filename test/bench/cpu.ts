import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { CreateTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocument } from '@aws-sdk/lib-dynamodb';
import dynalite from 'dynalite';
import pMap from 'p-map';
import { apiClient, sdkOptions } from '../../local/client.ts';
import { shown } from './report.ts';
import { order, range, userId, withRig } from './rig.ts';

const COUNT = 3000;
const USERS = 1000;
const load = (send) => pMap(range(COUNT), (n) => send(order(userId(n % USERS))), { concurrency: 4 });

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** An HTTP handler that does a get, a put and a query on dynalite, with the store and the caller in this process too. */
async function bareHandler(): Promise<number> {
  const store = dynalite({ createTableMs: 0 });
  const db = DynamoDBDocument.from(new DynamoDBClient(sdkOptions({ awsUrl: await listen(store) })));
  const TableName = 'bare';
  await db.send(
    new CreateTableCommand({
      TableName,
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: ['pk', 'sk'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
      KeySchema: [
        { AttributeName: 'pk', KeyType: 'HASH' },
        { AttributeName: 'sk', KeyType: 'RANGE' },
      ],
    }),
  );
  const server = createServer(async (request, response) => {
    const { to: pk, bizId: sk, data } = await json(request);
    await db.get({ TableName, Key: { pk, sk: 'user' } });
    await db.put({
      TableName,
      Item: { pk, sk, data, body: 'x'.repeat(100) },
      ConditionExpression: 'attribute_not_exists(pk)',
    });
    await db.query({
      TableName,
      KeyConditionExpression: 'pk = :pk',
      ExpressionAttributeValues: { ':pk': pk },
      Limit: 1,
    });
    response.end();
  });
  const api = apiClient({ httpUrl: await listen(server) });
  const run = () => load((message) => api.ok('POST', '/', message));
  await run();
  const before = process.cpuUsage();
  await run();
  const { user, system } = process.cpuUsage(before);
  db.destroy();
  server.close().closeAllConnections();
  store.close();
  return (user + system) / 1000 / COUNT;
}

export async function cpu() {
  const bare = await bareHandler();
  return withRig({}, async ({ tenant, put, measure, idle }) => {
    const shop = await tenant('shop', USERS);
    await pMap(range(USERS / 10), (n) => shop.socket(userId(n * 10)), { concurrency: 8 });
    const paths = {
      'from the bus': async () => {
        for (const wave of range(COUNT / 250)) {
          await put(range(250).map((n) => [shop.id, 'order', order(userId((wave * 250 + n) % USERS))]));
          await idle();
        }
      },
      'over HTTP': () => load((message) => shop.api.ok('POST', '/v1/notifications', { scene: 'order', ...message })),
    };
    const lines = [];
    for (const [path, run] of Object.entries(paths)) {
      await run();
      const each = (await measure(run)).cpuMs / COUNT;
      const note = `${shown(each, 'ms')} against ${shown(bare, 'ms')}`;
      lines.push({
        measure: `CPU per in-app notification ${path}, to a bare handler's`,
        value: each / bare,
        unit: '×',
        target: 2.5,
        note,
      });
    }
    return lines;
  });
}

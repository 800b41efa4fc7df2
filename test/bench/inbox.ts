import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocumentClient } from '@aws-sdk/lib-dynamodb';
import pMap from 'p-map';
import { keyOfId } from '../../lambdas/notifications/notification.ts';
import { insert } from '../../lambdas/notifications/store.ts';
import { fingerprint } from '../../lambdas/platform/ids.ts';
import { Table } from '../../lambdas/platform/table.ts';
import { sdkOptions } from '../../local/client.ts';
import { shown } from './report.ts';
import { order, percentile, range, timed, userId, withRig } from './rig.ts';

const SIZES = [1000, 100_000];
const UNREAD = 50;
const ROUNDS = 300;
const CATEGORIES = ['orders', 'orders', 'promotions', 'promotions', 'account'];
const CALLS = {
  'Inbox page': '/v1/inbox',
  'Category page': '/v1/inbox?category=account',
  'Unread count': '/v1/inbox/count',
};

export const inbox = () =>
  withRig({}, async ({ runtime, tenant, measure }) => {
    const shop = await tenant('shop', SIZES.length);
    const send = async (user) =>
      (await shop.api.ok('POST', '/v1/notifications', { scene: 'order', ...order(user) })).notifications[0];
    const client = DynamoDBDocumentClient.from(new DynamoDBClient(sdkOptions(runtime)), {
      marshallOptions: { removeUndefinedValues: true },
    });
    const table = new Table(
      client,
      runtime.stack.all('AWS::DynamoDB::Table').find(({ name }) => /Inbox/.test(name)).name,
    );

    const users = [];
    for (const [index, size] of SIZES.entries()) {
      // A history of copies of one real row: a third read singly, and the rest left for mark-all-read.
      const model = await table.get(keyOfId(shop.id, (await send(userId(index))).id));
      const copy = (n) => {
        const at = runtime.now() - 60_000 - n * 1000;
        const state = n % 3 ? { state: 'unread', at } : { state: 'read', at, readAt: at };
        const row = {
          ...model,
          sk: fingerprint(n),
          bizId: `old-${n}`,
          category: CATEGORIES[n % CATEGORIES.length],
          inbox: state,
        };
        return insert({ inbox: table }, row, { steps: 'none' });
      };
      await pMap(range(size - UNREAD - 1), copy, { concurrency: 16 });
      users.push(await shop.asUser(userId(index)));
      await users[index].ok('POST', '/v1/inbox/read-all');
      for (const _ of range(UNREAD)) await send(userId(index));
    }
    for (const n of range(20))
      await shop.api.ok('POST', '/v1/announcements', {
        title: `News ${n}`,
        body: 'x'.repeat(100),
        audience: { all: true },
      });
    for (const user of users) {
      const { unread } = await user.ok('GET', '/v1/inbox/count');
      if (unread !== UNREAD + 20) throw new Error(`The count is ${unread}`);
    }

    const lines = [];
    for (const [name, path] of Object.entries(CALLS)) {
      const times = users.map(() => []);
      for (const _ of range(ROUNDS)) {
        for (const [index, user] of users.entries()) times[index].push(await timed(() => user.ok('GET', path)));
      }
      const [small, large] = times.map((list) => percentile(list.slice(ROUNDS / 3), 50));
      const units = [];
      for (const user of users) units.push((await measure(() => user.ok('GET', path))).usage.dynamodb.readUnits);
      const note = `${shown(large, 'ms')} against ${shown(small, 'ms')}; ${units[1]} read units against ${units[0]}`;
      lines.push({ measure: `${name} at 100,000 items, to 1,000`, value: large / small, unit: '×', target: 1.5, note });
    }
    client.destroy();
    return lines;
  });

import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { letter, people, send } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });

async function setUp() {
  const shop = await belfry.tenant({ users: people('u1'), scenes: { note: letter() } });
  return { shop, user: await shop.asUser('u1') };
}

test('every open socket hears of a new item, a read and a mark-all-read', async () => {
  const { shop, user } = await setUp();
  const sockets = await Promise.all([user.socket(), user.socket(), user.socket()]);
  const steps = [
    () => send(shop, 1),
    async () => user.api.ok('POST', `/v1/inbox/${(await user.inbox())[0].id}/read`),
    () => send(shop, 2),
    () => user.api.ok('POST', '/v1/inbox/read-all'),
  ];
  for (const [index, step] of steps.entries()) {
    await step();
    for (const { frames } of sockets) await expect.poll(() => frames.length).toBe(index + 1);
  }
  expect(sockets[2].frames.map(({ type, alert }) => `${type} ${alert}`)).toEqual(
    ['toast', undefined, 'toast', undefined].map((alert) => `inbox.changed ${alert}`),
  );
});

test('a heartbeat is answered without running a function', async () => {
  const socket = await (await setUp()).user.socket();
  await belfry.idle();
  const before = belfry.usage().lambda.requests;
  socket.send({ type: 'ping' });
  await expect.poll(() => socket.frames).toEqual([{ type: 'pong' }]);
  expect(belfry.usage().lambda.requests).toBe(before);
});

test('a socket needs a live user token', async () => {
  const { shop, user } = await setUp();
  for (const query of ['', '?token=', '?token=nonsense', `?token=${shop.apiKey}`])
    await expect(belfry.socket(query)).rejects.toThrow('401');
  await belfry.advance(3602);
  await expect(user.socket()).rejects.toThrow('401');
});

test('a socket whose disconnect was lost is posted to once more, then forgotten', async () => {
  const { shop, user } = await setUp();
  const [dead, live] = [await user.socket(), await user.socket()];
  const disconnect = belfry.hold({ function: 'Sockets', action: 'GetItem' });
  await dead.close();
  (await disconnect.reached).kill();
  disconnect.release();
  await belfry.advance(30);

  const posts = belfry.record({ function: 'Relay', service: 'execute-api' });
  for (const n of [1, 2]) await send(shop, n).then(belfry.idle);
  expect(posts).toHaveLength(3);
  await expect.poll(() => live.frames).toHaveLength(2);
});

test('a socket that answers "gone" while it is still connecting is kept', async () => {
  const { shop, user } = await setUp();
  const write = belfry.hold({ function: 'Sockets', action: 'PutItem', input: 'online#' }, 'after');
  const opening = user.socket();
  await write.reached;
  await send(shop, 'early');
  await expect.poll(() => shop.sent()).toHaveLength(1);
  write.release();
  const socket = await opening;
  const id = await send(shop, 'late');
  await expect.poll(() => socket.frames).toContainEqual(expect.objectContaining({ id }));
});

test('a failed alert fails nothing', async () => {
  const { shop, user } = await setUp();
  await user.socket();
  belfry.intercept({ service: 'execute-api' }, async () => ({
    status: 429,
    headers: { 'x-amzn-errortype': 'LimitExceededException' },
    body: '{}',
  }));
  const before = belfry.usage().lambda.errors;
  await send(shop, 1).then(belfry.idle);
  expect([(await user.inbox()).length, shop.sent().length, belfry.usage().lambda.errors - before]).toEqual([1, 1, 0]);
});

test('deactivating a user closes their sockets and ends their tokens for good', async () => {
  const { shop, user } = await setUp();
  const sockets = [await user.socket(), await user.socket()];
  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'u1', active: false }] });
  await Promise.all(sockets.map(({ closed }) => closed));
  expect((await user.api('GET', '/v1/inbox')).status).toBe(401);
  await expect(user.socket()).rejects.toThrow('401');
  expect((await shop.api('POST', '/v1/tokens', { user: 'u1' })).body.code).toBe('inactive_user');
  expect((await shop.api('POST', '/v1/notifications', { scene: 'note', to: 'u1', data: { n: 1 } })).body.code).toBe(
    'inactive_user',
  );

  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'u1', active: true }] });
  expect((await user.api('GET', '/v1/inbox')).status).toBe(401);
  expect(await (await shop.asUser('u1')).inbox()).toEqual([]);
});

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { AwsError } from '../../../local/aws/service.ts';
import { useBelfry } from '../../support/belfry.ts';
import { NEWS, people, taskTenant } from '../../support/tasks.ts';

const belfry = useBelfry({ shared: true });
const ROW_WRITE = { function: 'Worker', action: 'PutItem', input: '"deliveries"' };
const refuse = () => Promise.reject(new AwsError('ResourceNotFoundException', 'not now'));

/** The user of each write that DynamoDB has taken. The SDK repeats one that times out, under the same `rev`. */
function storedRows() {
  const users = new Map<string, string>();
  belfry.intercept(ROW_WRITE, async ({ input }, proceed) => {
    const reply = await proceed();
    if (reply.status === 200) users.set(input.Item.rev.S, input.Item.user.S);
    return reply;
  });
  return users;
}

test('a task whose workers are killed at random points gives every user exactly one item', async () => {
  const shop = await taskTenant(belfry, people(400));
  const gaps = [3, 20, 9, ...(await fc.sample(fc.integer({ min: 1, max: 90 }), { seed: 4, numRuns: 6 }))];
  let [calls, kills] = [0, 0];
  belfry.intercept({ function: 'Worker' }, async (call, proceed) => {
    const reply = await proceed();
    if (++calls !== gaps[kills]) return reply;
    [calls, kills] = [0, kills + 1];
    await call.kill();
    return reply;
  });
  const stored = storedRows();

  const task = await shop.ended(await shop.start(NEWS), 120);

  expect(kills).toBeGreaterThanOrEqual(7);
  expect(task).toMatchObject({ status: 'success', total: 400, succeeded: 400 });
  expect([...stored.values()].sort()).toEqual(
    people(400)
      .map(({ id }) => id)
      .sort(),
  );
});

test('a batch that dies after writing its rows queues their emails when it runs again', async () => {
  const shop = await taskTenant(belfry, people(3));
  const queueing = belfry.hold({ function: 'Worker', action: 'SendMessageBatch', input: 'email' });
  const id = await shop.start({ scene: 'letter', audience: { all: true } });
  await (await queueing.reached).kill();

  // Past the batch's lease, and before the rows fall due by themselves.
  const sweeperWrites = belfry.record({ function: 'Sweeper', action: 'PutItem' });
  belfry.intercept({ function: 'Sweeper', action: 'Query', input: 'Inbox' }, async () => ({
    status: 200,
    headers: { 'content-type': 'application/x-amz-json-1.0' },
    body: Buffer.from('{"Items":[]}'),
  }));
  await belfry.advance(75);
  expect(await shop.ended(id)).toMatchObject({ succeeded: 3 });
  expect([shop.sent().length, sweeperWrites.length]).toEqual([3, 0]);
});

test('when a fifth of the batches use up their retries the task is a partial success, and its retry touches only them', async () => {
  const brief = { lane: 'system', retries: 1, templates: { in_app: { title: 'Hello' } } };
  const shop = await taskTenant(belfry, people(500), { brief });
  const mend = belfry.intercept(ROW_WRITE, ({ input }, proceed) =>
    input.Item.task.M.batch.N === '3' ? refuse() : proceed(),
  );
  const id = await shop.start({ scene: 'brief', audience: { all: true } });
  await belfry.advance(1);
  expect(await shop.read(id)).toMatchObject({ status: 'processing', failed: 0, nextRetryAt: expect.any(String) });

  expect(await shop.ended(id, 60)).toMatchObject({
    ...{ status: 'partial_success', succeeded: 400, failed: 100, failedBatches: 1, retries: 3 },
    lastError: expect.stringContaining('ResourceNotFoundException'),
  });
  const failures = await shop.all(`/v1/tasks/${id}/failures`);
  expect(new Set(failures.map(({ batch, code }) => `${batch} ${code}`))).toEqual(new Set(['3 retries_used_up']));
  const { cursor } = await shop.api.ok('GET', `/v1/tasks/${id}/failures?limit=60`);
  expect((await shop.api.ok('GET', `/v1/tasks/${id}/failures?limit=60&cursor=${cursor}`)).items).toEqual(
    failures.slice(60),
  );

  mend();
  const [rows, batches] = [belfry.record(ROW_WRITE), belfry.record({ action: 'PutItem', input: '"batch#' })];
  await shop.order(id, 'retry');
  expect(await shop.ended(id)).toMatchObject({ status: 'success', succeeded: 500, failed: 0 });
  expect(rows.map(({ input }) => input.Item.user.S).sort()).toEqual(failures.map(({ user }) => user).sort());
  expect(new Set(batches.map(({ input }) => input.Item.number.N))).toEqual(new Set(['3']));
});

test('a task whose every queue message is lost is finished by the sweeper', async () => {
  const shop = await taskTenant(belfry, people(3));
  belfry.intercept(
    (call) => call.service === 'sqs' && !call.function.includes('Sweeper'),
    async () => ({ status: 200, headers: { 'content-type': 'application/x-amz-json-1.0' }, body: Buffer.from('{}') }),
  );
  expect(await shop.ended(await shop.start(NEWS), 130)).toMatchObject({ succeeded: 3 });
});

test('an expansion that fails says so and tries again by itself', async () => {
  const shop = await taskTenant(belfry, people(3));
  const mend = belfry.intercept({ function: 'Worker', action: 'Query', input: 'users#' }, refuse);
  const id = await shop.start(NEWS);
  await belfry.idle();
  expect(await shop.read(id)).toMatchObject({
    expanded: false,
    nextRetryAt: expect.any(String),
    lastError: expect.any(String),
  });
  mend();
  expect(await shop.ended(id)).toMatchObject({ status: 'success', succeeded: 3 });
});

test('a task that runs for longer than any chain of queue messages may last loses none to loop detection', async () => {
  const patient = {
    lane: 'system',
    channels: [{ channel: 'email', afterSeconds: 1500 }],
    templates: { email: { subject: 's', text: 't' } },
  };
  const shop = await taskTenant(belfry, people(1), { patient });
  const queued = belfry.record({ action: 'SendMessageBatch', input: 'task#' });

  expect(await shop.ended(await shop.start({ scene: 'patient', audience: { all: true } }), 61)).toMatchObject({
    succeeded: 1,
  });
  const hops = queued.flatMap(({ input }) => input.Entries.map(({ MessageBody }) => JSON.parse(MessageBody).hops ?? 0));
  expect(hops.length).toBeGreaterThan(16);
  expect(Math.max(...hops)).toBeLessThanOrEqual(10);
  expect(belfry.logs().filter(({ level }) => level === 'error')).toEqual([]);
});

test('a provider that goes down part of the way sends each email once, however often the task is resumed', async () => {
  const post = { lane: 'system', channels: ['email'], templates: { email: { subject: 's', text: 't' } } };
  const shop = await taskTenant(belfry, people(130), { post });
  const id = await shop.start({ scene: 'post', audience: { all: true }, perMinute: 100 });
  await belfry.advance(10);
  await belfry.advance(10);
  expect(shop.sent()).toHaveLength(100);

  belfry.runtime.standIns.setMode('email', { mode: 'down' });
  for (const _ of [1, 2]) {
    await belfry.advance(60);
    for (const action of ['pause', 'resume']) await shop.order(id, action);
  }
  await belfry.advance(10);
  expect(await shop.read(id)).toMatchObject({ status: 'processing', succeeded: 100, pending: 30 });

  belfry.runtime.standIns.reset();
  expect(await shop.ended(id, 60)).toMatchObject({ status: 'success', succeeded: 130 });
  expect(
    shop
      .sent()
      .map(({ to }) => to)
      .sort(),
  ).toEqual(
    people(130)
      .map(({ email }) => email)
      .sort(),
  );
});

test("a task keeps to its provider's rate after its worker is stopped, and ends only when all are sent", async () => {
  const shop = await taskTenant(belfry, people(220));
  const [account] = belfry.runtime.standIns.demoAccounts(shop.id).email;
  await shop.api.ok('PUT', '/v1/channels/email/accounts', { accounts: [{ ...account, perMinute: 125 }] });
  const rows = belfry.record(ROW_WRITE);
  const id = await shop.start({ scene: 'letter', audience: { all: true } });
  await belfry.idle();
  expect(rows).toHaveLength(100);

  // With no action named, since the read may share a request with others.
  const claim = belfry.hold({ function: 'Worker', input: `roster#${shop.id}#${id}#1` });
  const advancing = belfry.advance(60);
  await (await claim.reached).kill();
  await advancing;
  expect(await shop.read(id)).toMatchObject({ status: 'processing' });

  // A clock that jumps skips most of a spread rate's permits.
  await shop.api.ok('PUT', '/v1/channels/email/accounts', { accounts: [account] });
  expect(await shop.ended(id, 30)).toMatchObject({ succeeded: 220 });
  expect(new Set(shop.sent().map(({ to }) => to)).size).toBe(shop.sent().length);
});

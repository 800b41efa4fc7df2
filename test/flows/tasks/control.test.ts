import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { NEWS, people, taskTenant } from '../../support/tasks.ts';

const belfry = useBelfry({ shared: true });
const LETTER = { scene: 'letter', audience: { all: true } };
const SENDER_READS = { function: 'Senders', service: 'dynamodb' };

/** Keeps the senders from reading anything until the returned function is called. */
function stallSenders() {
  const gate = Promise.withResolvers<void>();
  const calls = belfry.record(SENDER_READS);
  belfry.intercept(SENDER_READS, (_, proceed) => gate.promise.then(proceed));
  return { reached: () => expect.poll(() => calls.length).toBeGreaterThan(0), release: gate.resolve };
}

test('pause holds the batches still to come, resume sends them, and both are on the record', async () => {
  const shop = await taskTenant(belfry, people(250));
  const id = await shop.start({ ...NEWS, perMinute: 100 });
  await belfry.idle();
  expect(await shop.order(id, 'pause')).toMatchObject({ status: 'paused', total: 250, succeeded: 100 });

  for (const _ of [1, 2, 3]) await belfry.advance(300);
  expect(await shop.read(id)).toMatchObject({ status: 'paused', succeeded: 100, pending: 150 });

  await belfry.operator(shop.id).ok('POST', `/v1/tasks/${id}/resume`);
  const task = await shop.ended(id, 30);
  expect(task).toMatchObject({ status: 'success', succeeded: 250 });
  expect(task.history).toMatchObject([{ action: 'create' }, { action: 'pause' }, { action: 'resume', by: 'operator' }]);
  expect((await shop.api('POST', `/v1/tasks/${id}/pause`)).body.code).toBe('wrong_task_status');
  expect((await shop.api('POST', `/v1/tasks/${id}/retry`)).status).toBe(409);
});

test('pause holds emails that are already queued, and resume sends each once', async () => {
  const shop = await taskTenant(belfry, people(5));
  const senders = stallSenders();
  const id = await shop.start(LETTER);
  await senders.reached();
  await shop.order(id, 'pause');
  senders.release();
  await belfry.advance(600);
  expect(shop.sent()).toEqual([]);

  await shop.order(id, 'resume');
  expect(await shop.ended(id)).toMatchObject({ succeeded: 5 });
  expect(shop.sent()).toHaveLength(5);
});

test('cancel stops emails that are queued, and batches that were never released count as skipped', async () => {
  const shop = await taskTenant(belfry, people(310));
  const senders = stallSenders();
  const id = await shop.start({ ...LETTER, perMinute: 100 });
  await senders.reached();
  await shop.order(id, 'cancel');
  senders.release();

  expect(await shop.ended(id)).toMatchObject({ status: 'cancelled', total: 310, skipped: 310 });
  await belfry.advance(3600);
  expect(shop.sent()).toEqual([]);
});

test('cancel stops emails that wait for a retry, and a timed task that has not begun', async () => {
  const shop = await taskTenant(belfry, people(2));
  belfry.runtime.standIns.setMode('email', { mode: 'down' });
  const [id, timed] = [await shop.start(LETTER), await shop.start({ ...NEWS, sendAt: belfry.time(300) })];
  await belfry.advance(10);
  expect(await shop.read(id)).toMatchObject({
    retries: 1,
    nextRetryAt: expect.any(String),
    lastError: expect.stringContaining('email'),
  });

  await shop.order(id, 'cancel');
  expect(await shop.order(timed, 'cancel')).toMatchObject({ status: 'cancelled' });
  expect(await shop.ended(id)).toMatchObject({ status: 'cancelled', skipped: 2 });
  belfry.runtime.standIns.reset();
  await belfry.advance(600);
  expect([shop.sent(), await shop.titles('u0')]).toEqual([[], []]);
});

test('a recall that comes while a batch is writing takes its rows out of the inbox too', async () => {
  const shop = await taskTenant(belfry, people(3));
  const write = belfry.hold({ action: 'PutItem', input: '"deliveries"' });
  const id = await shop.start(NEWS);
  await write.reached;
  const wakes = belfry.record({ action: 'PutItem', input: '"batch#' });
  expect(await shop.order(id, 'recall')).toMatchObject({ status: 'recalling' });
  await expect.poll(() => wakes.length).toBeGreaterThan(0);
  write.release();

  expect(await shop.ended(id)).toMatchObject({ status: 'recalled' });
  for (const user of ['u0', 'u1', 'u2']) expect(await shop.titles(user)).toEqual([]);
});

test('a cancel by business key recalls a finished task, and keeps a later one from sending', async () => {
  const shop = await taskTenant(belfry, people(2));
  const id = await shop.start({ ...NEWS, bizId: 'n1' });
  await shop.ended(id);
  await belfry.advance(120);

  expect(await shop.api.ok('POST', '/v1/notifications/cancel', { scene: 'news', bizId: 'n1' })).toMatchObject({
    tasks: [id],
  });
  expect(await shop.ended(id)).toMatchObject({ status: 'recalled' });
  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'new' }] });
  expect(await shop.ended(await shop.start({ ...NEWS, bizId: 'n1' }))).toMatchObject({ succeeded: 0, skipped: 3 });
  expect([await shop.titles('u0'), await shop.titles('new')]).toEqual([[], []]);
});

test('emails that use up their retries are listed, and a retry sends those alone', async () => {
  const shop = await taskTenant(belfry, people(3));
  belfry.runtime.standIns.script({ to: 'u1@example.com' }, ...Array(10).fill('unavailable'));
  const id = await shop.start(LETTER);

  expect(await shop.ended(id, 60)).toMatchObject({
    status: 'partial_success',
    succeeded: 2,
    failed: 1,
    failedBatches: 1,
  });
  expect(await shop.all(`/v1/tasks/${id}/failures`)).toMatchObject([{ user: 'u1', code: 'delivery_failed' }]);
  belfry.runtime.standIns.reset();
  await shop.order(id, 'retry');
  expect(await shop.ended(id)).toMatchObject({ status: 'success', succeeded: 3, failedBatches: 0 });
  expect(shop.sent()).toHaveLength(3);
});

test('a marketing task writes nothing while marketing is paused, and no more than the throttle allows', async () => {
  const shop = await taskTenant(belfry, people(50));
  await shop.api.ok('PUT', '/v1/lanes/marketing', { paused: true });
  const id = await shop.start({ scene: 'coupon', audience: { all: true } });
  await belfry.advance(120);
  expect(await shop.read(id)).toMatchObject({ status: 'processing', succeeded: 0, pending: 50 });

  await shop.api.ok('PUT', '/v1/lanes/marketing', { perMinute: 20 });
  const rows = belfry.record({ action: 'PutItem', input: '"deliveries"' });
  // Early in a minute, so that no row is stamped in the one after its turn.
  await belfry.advance(121 - ((Date.parse(belfry.time()) / 1000) % 60));
  expect(await shop.ended(id, 20)).toMatchObject({ succeeded: 50 });
  const byMinute = Map.groupBy(rows, ({ input }) => Math.floor(input.Item.createdAt.N / 60_000));
  expect([...byMinute.values()].map(({ length }) => length)).toEqual([20, 20, 10]);
});

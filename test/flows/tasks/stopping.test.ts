import { expect, test } from 'vitest';
import { awsJson } from '../../../local/aws/service.ts';
import { useBelfry } from '../../support/belfry.ts';
import { people, SCENES, taskTenant } from '../../support/tasks.ts';

const belfry = useBelfry({ shared: true });
const DAY = 86_400;
const later = { ...SCENES.letter, channels: [{ channel: 'email', afterSeconds: 600 }] };

async function untilNextRun(shop, id) {
  await belfry.advance((Date.parse((await shop.read(id)).nextRunAt) - belfry.runtime.now()) / 1000 + 1);
}

test.each(['lists', 'does not list'])(
  'cancelling a schedule stops the run under way, which the index %s',
  async (how) => {
    const shop = await taskTenant(belfry, people(3), { later });
    const id = await shop.start({ scene: 'later', audience: { all: true }, cron: '0 9 * * *' });
    await untilNextRun(shop, id);
    const [run] = await shop.all(`/v1/tasks?subject=${id}`);
    expect(run).toMatchObject({ status: 'processing', pending: 3 });
    if (how !== 'lists') {
      belfry.intercept({ action: 'Query', input: 'tasks-of#' }, async () => awsJson({ Items: [] }));
    }
    await shop.order(id, 'cancel');
    expect(await shop.ended(run.id, 310)).toMatchObject({ status: 'cancelled', skipped: 3 });
    expect(shop.sent()).toEqual([]);
  },
);

test('a schedule keeps its list past 30 days, and the list expires once the schedule has ended', async () => {
  const shop = await taskTenant(belfry, people(2));
  const { id: list } = await shop.api.ok('POST', '/v1/lists', 'user_id\nu0\nu1\n', { 'content-type': 'text/csv' });
  const written = belfry.record({ action: 'PutObject' });
  const id = await shop.start({ scene: 'letter', audience: { list }, cron: '0 9 * * MON' });
  for (let week = 0; week < 6; week++) await untilNextRun(shop, id);
  expect(shop.sent()).toHaveLength(12);
  // The bucket deletes a file 31 days after it was written.
  expect(written.length).toBeGreaterThan(0);

  await shop.order(id, 'cancel');
  await belfry.advance(31 * DAY);
  expect((await shop.api('GET', `/v1/lists/${list}`)).status).toBe(404);
});

test('a paused task counts the sends that were under way when it was paused', async () => {
  const shop = await taskTenant(belfry, people(3));
  belfry.runtime.standIns.script({ to: 'u2@example.com' }, 'unavailable', 'unavailable');
  const isClaim = ({ input: { Item } }) => Item?.user?.S === 'u0' && JSON.stringify(Item).includes('"sending"');
  const claim = belfry.hold(isClaim, 'after');
  const id = await shop.start({ scene: 'letter', audience: { all: true } });
  await claim.reached;
  await shop.order(id, 'pause');
  // The batch looks once more while that send is still held.
  const looks = belfry.record({ action: 'PutItem', input: '"states"' });
  await expect.poll(() => looks.filter(({ input }) => !input.Item.leasedUntil).length).toBeGreaterThan(1);
  claim.release();
  for (const seconds of [10, 60]) await belfry.advance(seconds);
  expect(shop.sent().map(({ to }) => to)).toContain('u0@example.com');
  expect(await shop.read(id)).toMatchObject({ status: 'paused', succeeded: shop.sent().length });
});

test('a task whose push has reached one device stays open for the other, and a cancel stops that', async () => {
  const push = { lane: 'system', channels: ['app_push'], templates: { app_push: { body: 'Hello' } } };
  const shop = await taskTenant(belfry, [{ id: 'u0', pushTokens: ['near', 'far'] }], { push });
  belfry.runtime.standIns.script({ to: 'far' }, 'unavailable');
  const id = await shop.start({ scene: 'push', audience: { all: true } });
  await belfry.advance(10);
  expect(await shop.read(id)).toMatchObject({ status: 'processing', pending: 1 });
  await shop.order(id, 'cancel');
  await belfry.advance(130);
  expect(await shop.ended(id)).toMatchObject({ status: 'cancelled', succeeded: 1 });
  expect(shop.sent().map(({ to }) => to)).toEqual(['near']);
});

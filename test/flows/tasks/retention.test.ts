import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { people, SCENES, taskTenant } from '../../support/tasks.ts';

const belfry = useBelfry({ shared: true });
const DAY = 86_400;
const LETTER = { scene: 'letter', audience: { all: true }, bizId: 'b1' };

const cancel = (shop, more) => shop.api.ok('POST', '/v1/notifications/cancel', { scene: 'letter', ...more });
const mailed = (shop) => shop.sent().map(({ to }) => to.split('@')[0]);

async function passDays(...steps) {
  for (const days of steps) await belfry.advance(days * DAY);
}

test('a cancel for one user holds for a task that is timed past the retention', async () => {
  const shop = await taskTenant(belfry, people(2));
  const id = await shop.start({ ...LETTER, sendAt: belfry.time(200 * DAY) });
  await cancel(shop, { bizId: 'b1', to: 'u0' });
  await passDays(200);
  expect(await shop.ended(id)).toMatchObject({ succeeded: 1, skipped: 1 });
  expect(mailed(shop)).toEqual(['u1']);
});

test('a cancel for one user holds for every run of a schedule, and one for everyone ends the schedule', async () => {
  const shop = await taskTenant(belfry, people(2));
  const id = await shop.start({ ...LETTER, cron: '0 9 1 1 *' });
  await cancel(shop, { bizId: 'b1', to: 'u0' });
  for (let year = 0; year < 2; year++) {
    await belfry.advance((Date.parse((await shop.read(id)).nextRunAt) - belfry.runtime.now()) / 1000 + 1);
  }
  expect(mailed(shop)).toEqual(['u1', 'u1']);
  expect((await cancel(shop, { bizId: 'b1' })).tasks).toContain(id);
  expect((await shop.read(id)).status).toBe('cancelled');
});

test('a draft that is published for later than its retention is still cancelled by its dedupeKey', async () => {
  const shop = await taskTenant(belfry, people(1));
  const draft = { scene: 'letter', to: 'u0', bizId: 'b1', dedupeKey: 'd1', draft: true };
  const [{ id }] = (await shop.api.ok('POST', '/v1/notifications', draft)).notifications;
  await shop.api.ok('POST', `/v1/notifications/${id}/publish`, { sendAt: belfry.time(200 * DAY) });
  await passDays(190);
  expect((await cancel(shop, { dedupeKey: 'd1' })).notifications).toMatchObject([{ id, status: 'cancelled' }]);
});

test('a task that is paused for longer than its retention sends nothing, and all that is left once resumed', async () => {
  const letter = { ...SCENES.letter, channels: [{ channel: 'email', afterSeconds: 600 }] };
  const shop = await taskTenant(belfry, people(3), { letter });
  const { id: list } = await shop.api.ok('POST', '/v1/lists', 'user_id\nu1\nu2\n', { 'content-type': 'text/csv' });
  const begun = await shop.start({ ...LETTER, audience: { users: ['u0'] } });
  const waiting = await shop.start({ ...LETTER, audience: { list }, bizId: 'b2', sendAt: belfry.time(3600) });
  await belfry.idle();
  for (const id of [begun, waiting]) await shop.order(id, 'pause');
  await cancel(shop, { bizId: 'b2', to: 'u2' });
  await passDays(...Array(8).fill(24));
  expect(mailed(shop)).toEqual([]);

  for (const id of [begun, waiting]) await shop.order(id, 'resume');
  expect(await shop.ended(begun, 310)).toMatchObject({ status: 'success', succeeded: 1 });
  expect(await shop.ended(waiting, 310)).toMatchObject({ status: 'success', succeeded: 1, skipped: 1 });
  expect(mailed(shop)).toEqual(['u0', 'u1']);
});

test('a schedule whose list has expired in a long outage ends as failed', async () => {
  const shop = await taskTenant(belfry, people(1));
  const { id: list } = await shop.api.ok('POST', '/v1/lists', 'user_id\nu0\n', { 'content-type': 'text/csv' });
  const id = await shop.start({ scene: 'letter', audience: { list }, cron: '0 9 * * MON' });
  await passDays(40);
  const schedule = await shop.read(id);
  expect(schedule).toMatchObject({ status: 'failed', lastError: expect.stringContaining('no such list') });
  expect(schedule.nextRunAt).toBeUndefined();
});

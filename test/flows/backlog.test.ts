import pMap from 'p-map';
import { expect, test } from 'vitest';
import { AwsError } from '../../local/aws/service.ts';
import { useBelfry } from '../support/belfry.ts';
import { letter, note, people, send, statusOf, titles } from '../support/scenes.ts';

const PACE = 1000;
/** With 100 recipients each, twice what the sweeper queues itself. */
const SENDS = 32;

const belfry = useBelfry({
  editTemplate({ Resources }) {
    const [, sweeper] = Object.entries(Resources).find(([name]) => /SweeperFunction\w{8}$/.test(name));
    sweeper.Properties.Environment.Variables.CATCH_UP_PER_MINUTE = String(PACE);
  },
});

const range = (count) => Array.from({ length: count }, (_, index) => index);

test('a backlog of timed rows goes at its pace and once each, through faults, and holds up nothing later', async () => {
  const to = range(100).map((n) => `u${n}`);
  const shop = await belfry.tenant({ users: people(...to), scenes: { note: note(), letter: letter() } });
  const other = await belfry.tenant({ users: people('u1'), scenes: { note: note() } });
  await belfry.operator().ok('PUT', '/v1/quotas/ses', { perMinute: 600_000 });
  const sendAt = belfry.time(3600);
  await pMap(range(SENDS), (n) => send(shop, n, { scene: n ? 'note' : 'letter', to, bizId: `b${n}`, sendAt }), {
    concurrency: 2,
  });
  const later = await send(other, 'later', { sendAt: belfry.time(3610) });
  await shop.api.ok('POST', '/v1/notifications/cancel', { scene: 'note', bizId: 'b1' });

  const pages = [];
  belfry.runtime.tapQueues((_queue, body, delay) => {
    const { job, rows } = JSON.parse(body);
    if (job === 'catch-up') pages.push({ rows: rows.length, delay });
    return [delay];
  });
  // The faults fall on rows that a worker releases straight from the backlog, with no write before.
  const moved = new Set();
  let direct = 0;
  belfry.intercept({ action: 'PutItem', input: '"deliveries"' }, async (call, proceed) => {
    const { pk, sk, hold } = call.input.Item;
    if (hold) moved.add(pk.S + sk.S);
    if (!/Worker/.test(call.function) || moved.has(pk.S + sk.S)) return proceed();
    if (++direct === 50) throw new AwsError('ValidationException', 'Refused');
    if (direct === 400) await call.kill();
    return proceed();
  });

  await belfry.runtime.advance(3620);
  const handedOver = pages.reduce((sum, { rows }) => sum + rows, 0);
  expect(handedOver).toBeGreaterThanOrEqual(PACE);
  expect(handedOver).toBeLessThan(PACE + 100);
  expect(Math.max(...pages.map(({ delay }) => delay))).toBeGreaterThan(10);
  await belfry.idle();
  expect(await statusOf(other, later)).toMatchObject({ status: 'sent' });

  // The other pages come up with the next sweep, which is kept from taking their rows first.
  const caughtUp = Promise.withResolvers();
  belfry.intercept({ function: 'Sweeper' }, (_, proceed) => caughtUp.promise.then(proceed));
  const swept = belfry.runtime.advance(55);
  await expect.poll(() => direct).toBeGreaterThanOrEqual(400);
  caughtUp.resolve();
  await swept;
  for (const _ of range(8)) await belfry.advance(60);

  const expected = range(SENDS).flatMap((n) => (n === 1 ? [] : String(n)));
  await pMap(
    to,
    async (id) => {
      const inbox = await (await shop.asUser(id)).inbox('?limit=100');
      expect(titles(inbox).sort()).toEqual(expected.toSorted());
    },
    { concurrency: 4 },
  );
  expect(
    shop
      .sent('email')
      .map(({ to }) => to)
      .sort(),
  ).toEqual(
    people(...to)
      .map(({ email }) => email)
      .sort(),
  );
});

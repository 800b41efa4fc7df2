import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { openShop, scene, times } from './shops.ts';

const belfry = useBelfry({ shared: true });
const limited = (channels, more = {}) => scene(channels, { userLimit: undefined, ...more });
const transactional = (channels, more = {}) => limited(channels, { lane: 'transactional', ...more });

async function burst(shop, count, more = {}) {
  const ids = await times(count, () => shop.post(more));
  await belfry.idle();
  return ids;
}

test.each([[['email']], [['email', 'sms']]])(
  'a backlog on %j goes out five a minute, and none of it wakes before its minute',
  async (channels) => {
    const shop = await openShop(belfry, limited(channels));
    const waits = belfry.record({ function: 'Senders', action: 'PutItem', input: '"user_limit"' });
    await burst(shop, 25);
    const totals = [];
    for (let minute = 0; minute < 4; minute++) {
      await belfry.advance(61);
      totals.push(shop.sent('email').length);
    }
    expect(totals).toEqual([10, 15, 20, 25]);
    expect(shop.sent()).toHaveLength(25 * channels.length);
    // Twenty must wait. Waking them all each minute would make 50 waits.
    if (channels.length === 1) expect(waits).toHaveLength(20);
  },
);

test('a backlog that comes back late all at once still keeps to the limit', async () => {
  const shop = await openShop(belfry, limited(['email']));
  await burst(shop, 16);
  await belfry.advance(3600);
  expect(shop.sent()).toHaveLength(10);
  for (let minute = 0; minute < 2; minute++) await belfry.advance(61);
  expect(shop.sent()).toHaveLength(16);
});

test('a code goes at once past a system backlog, and takes one of its places', async () => {
  const shop = await openShop(belfry, limited(['email']), { scenes: { code: transactional(['sms']) } });
  await burst(shop, 12);
  await shop.send({ scene: 'code' });
  expect([shop.sent('email').length, shop.sent('sms').length]).toEqual([5, 1]);

  const quiet = await openShop(belfry, limited(['email']), { scenes: { code: transactional(['sms']) } });
  await quiet.send({ scene: 'code' });
  await burst(quiet, 5);
  expect(quiet.sent('email')).toHaveLength(4);
});

test("a code is booked for the next minute, not behind another scene's transactional backlog", async () => {
  const shop = await openShop(belfry, transactional(['email']), { scenes: { code: transactional(['sms']) } });
  await burst(shop, 20);
  const [{ reason, nextAttemptAt }] = (await shop.view(await shop.send({ scene: 'code' }))).deliveries;
  expect(reason).toBe('user_limit');
  expect(Date.parse(nextAttemptAt)).toBeLessThanOrEqual(belfry.runtime.now() + 60_000);
});

test('a critical scene keeps to a userLimit of its own', async () => {
  const shop = await openShop(belfry, transactional(['sms'], { critical: true, userLimit: 2 }));
  await burst(shop, 3);
  expect(shop.sent()).toHaveLength(2);
  await belfry.advance(61);
  expect(shop.sent()).toHaveLength(3);
});

import { expect, onTestFinished, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { nextMinute, openShop, scene, times } from './shops.ts';

const belfry = useBelfry({ shared: true });
const standIns = () => belfry.runtime.standIns;

/** Moves the clock in steps until so many have been sent. */
async function drain(sent, count, stepSeconds) {
  await belfry.idle();
  for (let step = 0; step < 30 && sent().length < count; step++) await belfry.advance(stepSeconds);
  expect(new Set(sent().map(({ to, text }) => to + text)).size).toBe(count);
  expect(sent()).toHaveLength(count);
}

test("a burst is spread, so a provider that enforces the account's rate refuses none of it", async () => {
  const shop = await openShop(belfry, scene(['sms']), { providers: { sms: [{ provider: 'twilio', perMinute: 6 }] } });
  // Its burst is two sends, and it allows for a send that is slow to arrive.
  standIns().setQuota('twilio', { perSecond: 1 });
  await nextMinute(belfry);
  const ids = await times(6, () => shop.post());
  await belfry.idle();
  expect((await Promise.all(ids.map(shop.states))).flat()).toContain('sms pending provider_limit');
  await drain(shop.sent, 6, 10);
  expect(shop.refused()).toEqual([]);
});

test('a backlog leaves a part of the rate to orders', async () => {
  const shop = await openShop(belfry, scene(['sms']), {
    scenes: { order: scene(['sms'], { lane: 'transactional' }) },
    providers: { sms: [{ provider: 'twilio', perMinute: 2 }] },
  });
  // Of the minute's two permits, the second is the orders' own.
  await nextMinute(belfry);
  await times(3, () => shop.post());
  await belfry.advance(30);
  await shop.send({ scene: 'order', data: { n: 'urgent' } });
  expect(shop.sent().map(({ text }) => text)).toEqual([expect.stringMatching(/\d/), 'Order urgent']);
});

test("no tenant's own perMinute takes SES past the quota that the operator has set", async () => {
  const providers = { email: [{ provider: 'ses', perMinute: 100_000 }] };
  const shops = await times(2, () => openShop(belfry, scene(['email'], { lane: 'transactional' }), { providers }));
  const setQuota = (perMinute) => belfry.operator().ok('PUT', '/v1/quotas/ses', { perMinute });
  await setQuota(1);
  onTestFinished(() => setQuota(840));
  await nextMinute(belfry);
  await Promise.all(shops.map((shop) => shop.send()));
  const sent = () => shops.flatMap((shop) => shop.sent());
  expect(sent()).toHaveLength(1);
  expect(await shops[0].accounts('email')).toMatchObject([{ perMinute: 1 }]);
  await nextMinute(belfry);
  expect(sent()).toHaveLength(2);
});

test('a provider that throttles stays up, and gets its messages later', async () => {
  const shop = await openShop(belfry, scene(['sms']), { providers: { sms: ['twilio'] } });
  standIns().setQuota('twilio', { perSecond: 0.001 });
  for (let count = 0; count < 5; count++) await shop.send();
  expect([shop.sent().length, shop.refused().length]).toEqual([1, 4]);
  expect(await shop.accounts('sms')).toMatchObject([{ health: 'up' }]);
  standIns().reset();
  await drain(shop.sent, 5, 120);
});

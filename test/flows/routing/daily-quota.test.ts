import { expect, test } from 'vitest';
import { AwsError } from '../../../local/aws/service.ts';
import { useBelfry } from '../../support/belfry.ts';
import { openShop, person, scene, times } from './shops.ts';

const belfry = useBelfry({ shared: true });
const GET_ACCOUNT = { service: 'ses', action: 'GetAccount' };
const SCENES = {
  offer: scene(['email'], { lane: 'marketing' }),
  order: scene(['email'], { lane: 'transactional' }),
};
const open = (email = ['ses'], more = {}) =>
  openShop(belfry, scene(['email']), { scenes: SCENES, providers: { email }, ...more });

/** Also outlasts what the senders have learned of the quota before. */
async function setQuota(quota) {
  await belfry.advance(3601);
  belfry.runtime.standIns.setQuota('ses', quota);
}

async function burst(shop, count, code) {
  const ids = await times(count, () => shop.post({ scene: code }));
  await belfry.idle();
  return ids;
}

test("a campaign leaves the end of SES's day to other tenants' orders, and goes on the next day", async () => {
  const [big, small] = await times(2, () => open());
  await setQuota({ perDay: 10 });
  const offers = await burst(big, 12, 'offer');
  expect(big.sent()).toHaveLength(8);
  const states = (await Promise.all(offers.map(big.states))).flat();
  expect(states.filter((state) => state === 'email pending daily_quota')).toHaveLength(4);

  await belfry.advance(3600);
  await burst(small, 2, 's');
  expect(small.sent()).toHaveLength(1);
  await small.send({ scene: 'order' });
  expect([big.sent().length, small.sent().length]).toEqual([8, 2]);

  await belfry.advance(24 * 3600);
  expect([big.sent().length, small.sent().length]).toEqual([12, 3]);
  expect([...big.refused(), ...small.refused()]).toEqual([]);
});

test('an order that SES refuses for the day is sent later, and the account stays up', async () => {
  const shop = await open();
  await setQuota({ perDay: 3 });
  await burst(shop, 6, 'order');
  expect([shop.sent().length, shop.refused().length]).toEqual([3, 3]);
  expect(await shop.accounts('email')).toMatchObject([{ health: 'up' }]);
  await belfry.advance(24 * 3600);
  expect(shop.sent()).toHaveLength(6);
});

test('marketing that would use the reserve goes to the next account', async () => {
  const shop = await open(['ses', 'sendgrid']);
  await setQuota({ perDay: 5 });
  await burst(shop, 6, 'offer');
  const through = (name) => shop.sent().filter(({ provider }) => provider === name).length;
  expect([through('ses'), through('sendgrid')]).toEqual([4, 2]);
});

test("SES's rate is learned, and far from the quota a send neither asks again nor counts the day", async () => {
  const shop = await open();
  await setQuota({ perSecond: 50, perDay: 100_000 });
  const [asks, counts] = [belfry.record(GET_ACCOUNT), belfry.record({ action: 'UpdateItem', input: '#day#' })];
  await shop.send({ scene: 'offer' });
  await belfry.advance(1);
  expect(await shop.accounts('email')).toMatchObject([{ perMinute: 3000 }]);
  await belfry.advance(120);
  await shop.send({ scene: 'order' });
  expect([shop.sent().length, asks.length, counts.length]).toEqual([2, 1, 0]);
});

test('mail still goes when SES will not give its quota', async () => {
  const shop = await open();
  await setQuota({});
  belfry.intercept(GET_ACCOUNT, () => Promise.reject(new AwsError('AccessDeniedException', 'Denied', 403)));
  await shop.send({ scene: 'offer' });
  expect(shop.sent()).toHaveLength(1);
  expect(belfry.logs().some(({ text }) => text.includes('quota_not_read'))).toBe(true);
});

test('a task writes no further batch for a while when the day is used up', async () => {
  const shop = await open(['ses'], { users: await times(101, (n) => person(`u${n + 1}`)) });
  await setQuota({ perDay: 2 });
  await shop.send({ scene: 'offer' });
  await belfry.advance(61);
  await shop.send({ scene: 'offer' });
  await belfry.advance(1);
  const rows = belfry.record({ function: 'Worker', action: 'PutItem', input: '"deliveries"' });
  const written = () => new Set(rows.map(({ input }) => input.Item.pk.S)).size;
  const { id } = await shop.api.ok('POST', '/v1/tasks', { scene: 'offer', audience: { all: true }, data: { n: 1 } });
  for (let minute = 0; minute < 3; minute++) await belfry.advance(60);
  expect([written(), shop.sent().length]).toEqual([100, 1]);

  belfry.runtime.standIns.reset();
  await belfry.advance(3600);
  for (let minute = 0; minute < 3; minute++) await belfry.advance(60);
  expect(await shop.api.ok('GET', `/v1/tasks/${id}`)).toMatchObject({ succeeded: 101 });
});

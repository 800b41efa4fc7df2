import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { openShop, scene } from './shops.ts';

const belfry = useBelfry({ shared: true });
const CATEGORY = 'promotions'.padEnd(64, 's');
const open = () => openShop(belfry, scene(['email'], { lane: 'marketing', category: CATEGORY }));

/** Finds the greatest size below 2^bits that `fits`, and leaves it stored. */
async function fill(bits, fits) {
  let size = 0;
  for (let step = 2 ** (bits - 1); step >= 1; step /= 2) if (await fits(size + step)) size += step;
  return size;
}

async function expectLinkToWork(shop) {
  await shop.send();
  const link = shop.sent()[0].headers['List-Unsubscribe'].slice(1, -1);
  expect((await fetch(link, { method: 'POST' })).status).toBe(200);
  expect(await shop.states(await shop.send())).toEqual(['email skipped opted_out']);
}

test('a user whose profile is full to the byte can still sign in, choose, unsubscribe and be deactivated', async () => {
  const shop = await open();
  const save = (change) => shop.api('POST', '/v1/users', { users: [{ id: 'u1', ...change }] });
  const size = await fill(16, async (length) => {
    const { status, body } = await save({ attributes: { notes: 'x'.repeat(length).match(/.{1,512}/g) } });
    return status === 200 && body.saved === 1;
  });
  expect(size).toBeGreaterThan(31_000);
  expect(size).toBeLessThan(32_768);

  const { api } = await shop.asUser('u1');
  await api.ok('PATCH', '/v1/preferences', { channels: { sms: false }, categories: { news: { email: false } } });
  await api.ok('POST', '/v1/consents', { templates: { order: 'reject' } });
  await api.ok('POST', '/v1/devices', { token: 'another-phone' });
  await expectLinkToWork(shop);
  expect((await save({ active: false })).body).toMatchObject({ saved: 1 });
});

test('made-up categories are refused at their own limit, where every opt-out still works', async () => {
  const shop = await open();
  const nameOf = (index) => String(index).padStart(64, 'c');
  const count = await fill(10, async (length) => {
    const categories = Object.fromEntries(Array.from({ length }, (_, index) => [nameOf(index), { email: true }]));
    return (await shop.api('PATCH', '/v1/users/preferences', { user: 'u1', categories })).status === 200;
  });
  expect(count).toBe(799);
  await expectLinkToWork(shop);
  await shop.prefer({ channels: { sms: false }, categories: { [nameOf(0)]: { email: false } } });
});

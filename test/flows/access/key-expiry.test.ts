import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';

const belfry = useBelfry({ shared: true });
const HOUR = 3600;
const hoursOf = ({ createdAt, expiresAt }) => Math.round((Date.parse(expiresAt) - Date.parse(createdAt)) / 1000 / HOUR);

async function setUp(key) {
  const { api } = await belfry.tenant({ accounts: false });
  const { id } = await api.ok('POST', '/v1/keys', key);
  return { api, rotate: (body = {}) => api('POST', `/v1/keys/${id}/rotate`, body) };
}

test('the successor of a key that expires lasts as long as that was made to, and then stops working', async () => {
  const { rotate } = await setUp({ expiresAt: belfry.time(10 * HOUR) });
  await belfry.advance(9 * HOUR);
  const { body: fresh } = await rotate();
  expect(hoursOf(fresh)).toBe(10);
  const status = async () => (await belfry.as(fresh.apiKey)('GET', '/v1/tenant')).status;
  await belfry.advance(9 * HOUR);
  expect(await status()).toBe(200);
  await belfry.advance(2 * HOUR);
  expect(await status()).toBe(401);
});

test("a key's grace time is not taken for its lifetime when it is rotated again", async () => {
  const [expiring, lasting] = [await setUp({ expiresAt: belfry.time(100 * HOUR) }), await setUp({})];
  for (const graceSeconds of [HOUR, 0, HOUR]) {
    expect(hoursOf((await expiring.rotate({ graceSeconds })).body)).toBe(100);
    const { status, body } = await lasting.rotate({ graceSeconds });
    expect([status, body.expiresAt]).toEqual([201, undefined]);
  }
});

test('a rotation can name the end, but none that has passed', async () => {
  const { api, rotate } = await setUp({});
  expect((await rotate({ expiresAt: belfry.time(-1) })).body.detail).toMatch(/^expiresAt: /);
  expect((await api.ok('GET', '/v1/keys')).items.map(({ expiresAt }) => expiresAt)).toEqual([undefined, undefined]);
  const expiresAt = belfry.time(HOUR);
  expect((await rotate({ expiresAt })).body).toMatchObject({ expiresAt });
});

test('a key that ends with the year 9999 gets a successor whose end can still be written', async () => {
  const { rotate } = await setUp({ expiresAt: '9999-12-31T23:59:59Z' });
  await belfry.advance(5);
  expect((await rotate()).body.expiresAt).toMatch(/^9999-12-31/);
});

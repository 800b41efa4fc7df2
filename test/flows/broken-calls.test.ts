import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { crashAfter, isWrite } from '../support/crashes.ts';
import { people } from '../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const TERMS = { title: 'Terms', body: '', audience: { users: ['u1'] } };

/** Makes a call whose function crashes just after its first write that holds `text`, and lets the sweeper run. */
async function breakOff(text: string, api, path: string, body: object) {
  const writes = (call) =>
    isWrite(call) && call.function.includes('HttpAdmin') && JSON.stringify(call.input).includes(text);
  const toCome = crashAfter(belfry, writes, 1);
  await expect(api.ok('POST', path, body)).rejects.toThrow();
  expect(toCome).toEqual([]);
  for (let step = 0; step < 2; step++) await belfry.advance(61);
}

const pendingOf = async (shop, user) => (await shop.api.ok('GET', `/v1/notices/pending?user=${user}&limit=5`)).items;

test('a notice, more recipients and a reminder each go out if the call breaks off once they are on the record', async () => {
  const shop = await belfry.tenant({ users: people('u1', 'u2'), accounts: false });
  await breakOff('"history"', shop.api, '/v1/notices', TERMS);
  const [{ noticeId }] = await pendingOf(shop, 'u1');
  const path = `/v1/notices/${noticeId}`;
  await breakOff('"added"', shop.api, `${path}/recipients`, { audience: { users: ['u2'] } });
  await breakOff('"reminded"', shop.api, `${path}/remind`, {});

  const reminded = { state: 'delivered', remindedAt: expect.any(String) };
  expect((await shop.api.ok('GET', `${path}/recipients`)).items).toMatchObject([reminded, reminded]);
});

test('a notice whose call breaks off before it is stored reaches no one, and leaves nothing due', async () => {
  const shop = await belfry.tenant({ users: people('u1'), accounts: false });
  const deleted = belfry.record({ action: 'DeleteItem', input: `round#${shop.id}#` });
  await breakOff('"spread"', shop.api, '/v1/notices', TERMS);
  expect(await pendingOf(shop, 'u1')).toEqual([]);
  expect(deleted).toHaveLength(1);
});

test('a notice to all tenants passes over one that has been removed', async () => {
  const gone = await belfry.tenant({ accounts: false });
  const shop = await belfry.tenant({ users: people('u1'), accounts: false });
  await belfry.operator().ok('DELETE', `/v1/tenants/${gone.id}`);
  const finished = belfry.record({ action: 'PutItem', input: '"done"' });
  await belfry.operator('*').ok('POST', '/v1/notices', { ...TERMS, audience: { all: true } });
  await belfry.idle();
  expect(await pendingOf(shop, 'u1')).toHaveLength(1);
  expect(finished.map(({ input }) => input.Item.kind?.S)).toContain('spread');
});

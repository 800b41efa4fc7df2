import { createCipheriv, createHmac, randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { handleOf } from '../../../lambdas/directory/users.ts';
import { useBelfry } from '../../support/belfry.ts';
import { openShop, scene } from '../routing/shops.ts';

const belfry = useBelfry();
const open = () => openShop(belfry, scene(['email'], { lane: 'marketing', category: 'promotions' }));
const click = async (link) => (await fetch(link, { method: 'POST' })).status;
const categoriesOf = async (shop) => (await (await shop.asUser('u1')).api.ok('GET', '/v1/preferences')).categories;

async function storeMasterKeys(...keys) {
  const { stack, database } = belfry.runtime;
  database.save(stack.all('AWS::SecretsManager::Secret').find(({ ref }) => /MasterKey/.test(ref)).ref, keys.join(' '));
  await belfry.advance(301);
}

/** As release 0.1.0 made it, storing nothing. */
function releasedLink(masterKey, tenant) {
  const key = createHmac('sha256', masterKey).update('["encrypt","unsubscribe"]').digest();
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', key, nonce);
  const body = [cipher.update(JSON.stringify([tenant, handleOf(tenant, 'u1'), 'promotions'])), cipher.final()];
  const token = Buffer.concat([nonce, cipher.getAuthTag(), ...body]).toString('base64url');
  return `${belfry.runtime.httpUrl}/v1/unsubscribe?token=${token}`;
}

test('a link in mail already sent works after the master key is replaced outright, twice', async () => {
  const shop = await open();
  await shop.send();
  const link = shop.sent()[0].headers['List-Unsubscribe'].slice(1, -1);
  for (const letter of 'ab') await storeMasterKeys(letter.repeat(48));
  expect([(await fetch(link)).status, await click(link)]).toEqual([200, 200]);
  expect(await categoriesOf(shop)).toEqual({ promotions: { email: false } });
});

test('a link to the preference page outlives the master key too, and unsubscribes from nothing', async () => {
  const shop = await openShop(belfry, scene(['sms'], { templates: { sms: { body: '{{ preferencesUrl }}' } } }));
  await shop.send();
  const link = shop.sent()[0].text;
  await storeMasterKeys('z'.repeat(48));
  expect([(await fetch(link)).status, await click(link.replace('preferences/page', 'unsubscribe'))]).toEqual([
    200, 400,
  ]);
});

test('a link from release 0.1.0 works after a rotation with no mail since, and one under a strange key never does', async () => {
  const [old, next, strange] = [...'cde'].map((letter) => letter.repeat(48));
  const shop = await open();
  await storeMasterKeys(next, old);
  await belfry.operator().ok('POST', '/v1/channels/reseal');
  await storeMasterKeys(next);
  expect(await click(releasedLink(strange, shop.id))).toBe(400);
  expect(await categoriesOf(shop)).toEqual({});
  expect(await click(releasedLink(old, shop.id))).toBe(200);
  expect(await categoriesOf(shop)).toEqual({ promotions: { email: false } });
});

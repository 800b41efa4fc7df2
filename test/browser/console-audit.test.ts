import { expect, test } from 'vitest';
import { expectAccessible } from '../support/browser.ts';
import { isWrite } from '../support/crashes.ts';
import { row, see, useConsole } from './console-rig.ts';

const { belfry, signIn } = useConsole();

test('the audit log tells a confirmed call from one that broke off, and omits a refused one', async () => {
  const { api, apiKey, id } = await belfry.tenant({ accounts: false });
  const old = await api.ok('POST', '/v1/keys', { name: 'orders' });
  await api('DELETE', '/v1/keys/none');
  const saved = belfry.hold((call) => isWrite(call) && call.input.Item?.pk.S === `tenant#${id}`, 'after');
  const rotation = api('POST', `/v1/keys/${old.id}/rotate`, {});
  await (await saved.reached).kill();
  saved.release();
  await rotation;

  const page = await signIn(apiKey, 'audit');
  await see(row(page, 'The key “orders” → The key “orders”'), 'Unconfirmed');
  await see(row(page, 'Created an API key'), 'Done');
  expect(await row(page, 'an API key').count()).toBe(2);
  await see(row(page, 'Created an API key'), /^The key made on /);
  expect(await page.locator('main').innerText()).not.toContain('/v1/');
  await expectAccessible(page);
});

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
  const fresh = (await api.ok('GET', '/v1/keys')).items.at(-1);

  const page = await signIn(apiKey, 'audit');
  await see(row(page, `${old.id} → ${fresh.id}`), 'Unconfirmed');
  await see(row(page, 'POST /v1/keys').filter({ hasNotText: 'rotate' }), 'Done');
  expect(await row(page, '/v1/keys').count()).toBe(2);
  await expectAccessible(page);
});

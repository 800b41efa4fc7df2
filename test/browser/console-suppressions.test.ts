import { expect, test } from 'vitest';
import { openShop, scene } from '../flows/routing/shops.ts';
import { agree, button, row, useConsole } from './console-rig.ts';

const { belfry, signIn } = useConsole();

test("lifting a suppression that was made by hand leaves the person's own STOP", async () => {
  const shop = await openShop(belfry, scene(['sms']), { providers: { sms: ['twilio'] } });
  await shop.send();
  await shop.receipts(shop.sent()[0], 'stop');
  await shop.api.ok('POST', '/v1/suppressions', { channel: 'sms', address: shop.user.phone });
  const page = await signIn(shop.apiKey, 'suppressions');
  await button(row(page, shop.user.phone), 'Lift').click();
  await agree(page, 'Lift');
  expect(await shop.suppressions()).toMatchObject([{ causes: [{ reason: 'no_consent' }] }]);
});

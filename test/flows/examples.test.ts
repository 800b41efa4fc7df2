import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../clients/sdk/index.ts';
import { sendCoupon } from '../../examples/marketplace/campaign.ts';
import { orderEvents } from '../../examples/marketplace/orders.ts';
import { addMerchant, openMarketplace } from '../../examples/marketplace/tenants.ts';
import { sdkOptions } from '../../local/client.ts';
import { DEMO_SCENES, demoUsers } from '../../local/demo-data.ts';
import { blocksOf, commandsOf } from '../docs/pages.ts';
import { useBelfry } from '../support/belfry.ts';
import { useCommand } from '../support/command.ts';

const belfry = useBelfry({ shared: true });
const commandIn = useCommand(belfry);

// docs/local.md shows this test.
test('a paid order reaches the inbox, the socket and the mailbox', async () => {
  const shop = await belfry.tenant({ users: [{ id: 'u1', email: 'u1@example.com' }], scenes: DEMO_SCENES });
  const user = await shop.asUser('u1');
  const socket = await user.socket();

  await shop.putEvent('order:paid', { to: 'u1', bizId: '1001', data: { orderNo: '1001' } });
  await belfry.idle();

  expect(await user.inbox()).toMatchObject([{ title: 'Order 1001 is paid' }]);
  expect(shop.sent('email')).toMatchObject([{ to: 'u1@example.com' }]);
  await expect.poll(() => socket.frames).toMatchObject([{ type: 'inbox.changed' }]);
});

test("the quick start's commands save a scene and a user, and send one welcome", async () => {
  const page = 'docs/quick-start.md';
  const shop = await belfry.tenant({ users: demoUsers('shop'), scenes: DEMO_SCENES });
  const { folder, json } = commandIn(shop.id);
  mkdirSync(join(folder, 'scenes'));
  writeFileSync(join(folder, 'scenes/welcome.json'), blocksOf(page, 'json')[0]);
  for (const line of commandsOf(page).filter((each) => each !== 'dev')) await json(line);
  expect(await (await shop.asUser('carol')).inbox()).toMatchObject([{ title: 'Welcome, Carol' }]);
  expect(shop.sent()).toMatchObject([{ to: 'carol@example.com', subject: 'Welcome, Carol' }]);
});

async function setUpMarketplace() {
  const { httpUrl: url, operatorKey, busName, standIns } = belfry.runtime;
  const operator = createClient({ url, apiKey: operatorKey });
  const shared = createClient({ url, apiKey: operatorKey, tenant: '*' });
  const accounts = standIns.demoAccounts('bazaar');
  const [bazaar, teahouse, pottery] = await Promise.all([
    openMarketplace(operator),
    addMerchant(operator, url, { id: 'teahouse', staff: [{ id: 'clerk', pushTokens: ['teahouse-phone'] }] }),
    addMerchant(operator, url, { id: 'pottery', staff: [{ id: 'clerk', pushTokens: ['pottery-phone'] }] }),
    ...['sms', 'app_push', 'email'].map((channel) => shared.accounts.save(channel, { accounts: accounts[channel] })),
  ]);
  const buyers = createClient({ url, apiKey: bazaar });
  await buyers.users.save({ users: [...demoUsers('bazaar'), { id: 'carol', email: 'carol@example.com' }] });

  const { folder, json } = commandIn();
  cpSync('examples', join(folder, 'examples'), { recursive: true });
  for (const line of commandsOf('docs/marketplace.md')) await json(line);
  onTestFinished(() => shared.scenes.delete('merchant:new-order'));

  const eventBridge = new EventBridgeClient(sdkOptions(belfry.runtime));
  onTestFinished(() => eventBridge.destroy());
  return { buyers, keys: { bazaar, teahouse, pottery }, events: orderEvents({ bus: busName, eventBridge }) };
}

test('the marketplace tells buyer and merchant once, drops the reminder, falls back and runs a campaign', async () => {
  const { buyers, keys, events } = await setUpMarketplace();
  const { standIns } = belfry.runtime;
  const order = (id) => ({ id, buyer: 'alice', merchant: 'teahouse', total: '$42', placedAt: new Date(belfry.time()) });
  async function titles(tenant, user) {
    const { token } = await belfry.as(keys[tenant]).ok('POST', '/v1/tokens', { user });
    return (await belfry.as(token).ok('GET', '/v1/inbox')).items.map(({ title }) => title);
  }
  let seen = standIns.sent.length;
  async function newlySent(seconds) {
    await belfry.advance(seconds);
    const fresh = standIns.sent.slice(seen);
    seen += fresh.length;
    return fresh.map(({ channel, to }) => `${channel} ${to}`).sort();
  }

  await Promise.all([events.placed(order('A1')), events.placed(order('A2'))]);
  await events.paid(order('A1'));
  await events.paid(order('A1'));
  expect(await newlySent(0)).toEqual(['app_push teahouse-phone', 'sms +12025550101']);
  expect(await titles('teahouse', 'clerk')).toEqual(['New order A1']);
  expect(await titles('pottery', 'clerk')).toEqual([]);

  expect(await newlySent(31 * 60)).toEqual(['app_push bazaar-alice-phone']);
  expect(await titles('bazaar', 'alice')).toEqual(['Order A2 is waiting for payment', 'Order A1 is paid']);

  standIns.setMode('sms', { mode: 'down' });
  await events.paid(order('A2'));
  expect(await newlySent(0)).toEqual(['app_push bazaar-alice-phone', 'app_push teahouse-phone']);
  expect(await titles('bazaar', 'alice')).toEqual(['Order A2 is paid', 'Order A1 is paid']);

  const id = await sendCoupon(buyers, 'SPRING');
  expect(await newlySent(120)).toEqual(['email alice@bazaar.example.com', 'email bob@bazaar.example.com']);
  expect(await buyers.tasks.get(id)).toMatchObject({ status: 'success', total: 2, succeeded: 2 });
  await sendCoupon(buyers, 'SPRING');
  expect(await newlySent(120)).toEqual([]);
  expect(await buyers.refusedEvents.list().all()).toEqual([]);
});

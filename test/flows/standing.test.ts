// What the API says of work that is held up.
import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { statusOf } from '../support/scenes.ts';
import { openShop, person, scene } from './routing/shops.ts';

const belfry = useBelfry({ shared: true });

test('in an outage a send is listed as retrying, for the outage and not for its broken spare account', async () => {
  const { standIns } = belfry.runtime;
  const shop = await openShop(belfry, scene(['email'], { retries: 1 }), { providers: { email: ['ses', 'sendgrid'] } });
  const listed = async (state) => (await shop.api.ok('GET', `/v1/failures?state=${state}`)).items;
  standIns.setProviderMode('ses', { mode: 'down' });
  standIns.script({ provider: 'sendgrid' }, { status: 401 }, { status: 401 });
  await shop.send();
  const [{ deliveries }] = await listed('retrying');
  expect(deliveries).toMatchObject([
    { reason: 'retry', attempts: [{ outcome: 'retry' }, { outcome: 'provider_fault' }] },
  ]);
  expect(await listed('failed')).toEqual([]);

  await belfry.advance(180);
  expect([await listed('retrying'), await listed('failed')]).toMatchObject([
    [],
    [{ deliveries: [{ reason: 'retry' }] }],
  ]);
  standIns.reset();
});

test("the operator's pause shows on the tenant's throttle and notifications, and is counted for each tenant", async () => {
  const offer = scene(['in_app'], { lane: 'marketing' });
  const [shop, other] = [await openShop(belfry, offer), await openShop(belfry, offer)];
  const pause = (paused) => belfry.operator('*').ok('PUT', '/v1/lanes/marketing', { paused });
  const held = async (api) => (await api.ok('GET', '/v1/lanes')).items.at(-1).held;
  await pause(true);
  const [id] = [await shop.post(), await other.post(), await other.post()];
  await belfry.idle();
  expect(await shop.api.ok('PUT', '/v1/lanes/marketing', {})).toMatchObject({ paused: false, pausedForAll: true });
  expect(await statusOf(shop, id)).toMatchObject({ status: 'scheduled', reason: 'marketing_paused' });
  const counts = await Promise.all([shop.api, other.api, belfry.operator('*')].map(held));
  expect(counts).toEqual([1, 2, 3].map((count) => ({ count, more: false })));

  await pause(false);
  await belfry.advance(120);
  const { status, reason } = await statusOf(shop, id);
  expect([status, reason, await held(shop.api)]).toEqual(['sent', undefined, undefined]);
});

test('a task counts as retryable only those whom a retry reaches, and is found by its name and status', async () => {
  const users = [person('u1'), person('u2')];
  const shop = await openShop(belfry, scene(['email'], { lane: 'marketing' }), {
    users,
    providers: { email: ['sendgrid'] },
  });
  belfry.runtime.standIns.script({ to: users[0].email }, 'drop');
  belfry.runtime.standIns.script({ to: users[1].email }, 'bad_message');
  const start = (more) =>
    shop.api.ok('POST', '/v1/tasks', { scene: 's', data: { n: 1 }, audience: { all: true }, ...more });
  const { id } = await start({ name: 'Spring Sale' });
  await start({ name: 'Weekly sale', cron: '0 9 1 1 *' });
  await belfry.advance(120);
  expect(await shop.api.ok('GET', `/v1/tasks/${id}`)).toMatchObject({ failed: 2, retryable: 1, accepted: 2 });
  const names = async (query) => (await shop.api.ok('GET', `/v1/tasks?${query}`)).items.map(({ name }) => name);
  expect(
    await Promise.all(['search=SALE', 'search=spring', 'status=scheduled', 'type=send', 'search=x y'].map(names)),
  ).toEqual([['Weekly sale', 'Spring Sale'], ['Spring Sale'], ['Weekly sale'], ['Spring Sale'], []]);
});

test('a read key learns its scopes and the health of accounts but not their settings, and no key starts expired', async () => {
  const shop = await openShop(belfry, scene(['email']));
  const reader = belfry.as((await shop.api.ok('POST', '/v1/keys', { scopes: ['read'] })).apiKey);
  expect(await reader.ok('GET', '/v1/keys/current')).toMatchObject({ scopes: ['read'] });
  const accounts = (await reader.ok('GET', '/v1/channels')).items.flatMap((each) => each.accounts);
  expect(accounts).toContainEqual(expect.objectContaining({ provider: 'twilio', health: 'up' }));
  expect(JSON.stringify(accounts)).not.toMatch(/settings|receiptUrl|"sent"/);
  const { body } = await shop.api('POST', '/v1/keys', { expiresAt: belfry.time(-1) });
  expect(body).toMatchObject({ status: 400, detail: 'expiresAt: must be a time in the future' });
});

import { expect, onTestFinished, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { openShop, person, scene, times } from './shops.ts';

const belfry = useBelfry({ shared: true });
const standIns = () => belfry.runtime.standIns;
const texting = (body, more = {}) => scene(['sms'], { templates: { sms: { body } }, ...more });

/** Saves something for all tenants until the test ends. */
async function share(path, body) {
  const saved = await belfry.operator('*').ok('PUT', path, body);
  onTestFinished(() => belfry.operator('*').ok('DELETE', path));
  return saved;
}
async function shareTwilio() {
  const [twilio] = standIns().demoAccounts('operator').sms;
  const { accounts } = await share('/v1/channels/sms/accounts', { accounts: [twilio] });
  return { sid: twilio.settings.accountSid, receiptUrl: accounts[0].receiptUrl };
}

test("the operator's scenes and accounts serve every tenant, until it saves its own and again after it deletes them", async () => {
  const [{ sid }] = await Promise.all([shareTwilio(), share('/v1/scenes/s', texting('Shared'))]);
  const [red, blue] = await times(2, () => openShop(belfry, undefined, { accounts: false }));
  await Promise.all([red.api.ok('PUT', '/v1/scenes/s', texting('Own')), red.saveAccounts('sms', ['twilio'])]);
  await red.send();
  await blue.send();
  await Promise.all([red.api.ok('DELETE', '/v1/scenes/s'), red.api.ok('DELETE', '/v1/channels/sms/accounts')]);
  await red.send();

  const shared = { text: 'Shared', account: sid };
  expect(red.sent()).toMatchObject([
    { text: 'Own', account: standIns().demoAccounts(red.id).sms[0].settings.accountSid },
    shared,
  ]);
  expect(blue.sent()).toMatchObject([shared]);
  expect(await blue.accounts('sms')).toEqual([{ id: 'twilio', provider: 'twilio', perMinute: 1000, health: 'up' }]);
  expect((await blue.api('PUT', '/v1/channels/sms/accounts', { accounts: [] }, { 'belfry-tenant': '*' })).status).toBe(
    403,
  );
});

test('on a shared number receipts find their tenant, and a STOP holds for every tenant until START', async () => {
  const { receiptUrl } = await shareTwilio();
  const users = [person('u1')];
  const [red, blue] = await times(2, () => openShop(belfry, texting('Hi'), { accounts: false, users }));
  const id = await red.send();
  await standIns().sendReceipt(red.sent()[0], 'delivered');
  expect(await red.states(id)).toEqual(['sms delivered']);

  standIns().script({ provider: 'twilio' }, 'no_consent');
  await red.send();
  expect(await blue.states(await blue.send())).toEqual(['sms skipped suppressed']);
  await standIns().sendReceipt(red.sent()[0], 'start', receiptUrl);
  expect(await red.states(await red.send())).toEqual(['sms sent']);
});

test('secrets are in no answer, stored item or log, and stay in force when left out of a later save', async () => {
  const writes = belfry.record({ service: 'dynamodb' });
  const shop = await openShop(belfry, scene(['sms']));
  const all = standIns().demoAccounts(shop.id);
  const saved = await shop.api.ok('PUT', '/v1/channels/sms/accounts', {
    accounts: [{ ...all.sms[0], secrets: undefined }],
  });
  const mistaken = await shop.api('PUT', '/v1/channels/sms/accounts', {
    accounts: [{ ...all.sms[0], secrets: { token: all.sms[0].secrets.authToken } }],
  });
  const id = await shop.send();
  expect([mistaken.status, await shop.attempts(id)]).toEqual([400, ['twilio sent']]);

  const visible = JSON.stringify([
    saved,
    mistaken,
    await Promise.all(Object.keys(all).map(shop.accounts)),
    writes,
    belfry.logs(),
  ]);
  const secrets = Object.values(all)
    .flat()
    .flatMap((account) => Object.values(account.secrets));
  expect(secrets.length).toBeGreaterThan(5);
  for (const secret of secrets) expect(visible).not.toContain(JSON.stringify(secret).slice(1, -1));
  expect(JSON.stringify(belfry.logs())).not.toContain(shop.user.phone);
});

test("a tenant cannot send as another's SES identity, keep one that was taken back, or name a host", async () => {
  const shop = await openShop(belfry, scene(['email']), { providers: { email: ['ses'] } });
  const save = (account) =>
    shop.api('PUT', '/v1/channels/email/accounts', { accounts: [{ id: 'a', provider: 'ses', ...account }] });
  for (const from of [
    'a@other.example.com',
    `a@${shop.id}.example.com.evil.example`,
    `${shop.id}.example.com@other.example.com`,
  ]) {
    expect((await save({ settings: { from } })).body).toMatchObject({ code: 'identity_not_granted' });
  }
  const sendgrid = standIns().demoAccounts(shop.id).email[1];
  const withHost = await save({ ...sendgrid, settings: { ...sendgrid.settings, baseUrl: belfry.runtime.httpUrl } });
  expect(withHost).toMatchObject({ status: 400, body: { detail: expect.stringContaining('baseUrl') } });

  await belfry.operator().ok('PATCH', `/v1/tenants/${shop.id}`, { identities: [] });
  expect(await shop.states(await shop.send())).toEqual(['email skipped no_provider']);
});

test("20 alternating messages each use their own tenant's template, sender and account", async () => {
  const open = (text) =>
    openShop(belfry, scene(['email'], { templates: { email: { subject: text, text } } }), {
      providers: { email: ['sendgrid'] },
    });
  const shops = { red: await open('red'), blue: await open('blue') };
  for (let count = 0; count < 10; count++) for (const shop of Object.values(shops)) await shop.send();
  for (const [text, shop] of Object.entries(shops)) {
    expect(shop.sent()).toMatchObject(
      Array(10).fill({ text, from: `no-reply@${shop.id}.example.com`, account: shop.sent()[0].account }),
    );
  }
  expect(shops.red.sent()[0].account).not.toBe(shops.blue.sent()[0].account);
});

test('one event starts a scene in each lane, each for its own recipients and once', async () => {
  const started = (text, lane, to) => texting(text, { lane, trigger: { event: 'paid', to } });
  const scenes = {
    buyer: started('Paid', 'transactional', 'buyer'),
    staff: started('New', 'system', 'shop.staff'),
    offer: started('Offer', 'marketing', 'buyer'),
  };
  const users = ['u1', 'u2', 'u3'].map((id) => person(id));
  const shop = await openShop(belfry, undefined, { scenes, users });
  const event = { bizId: '1', data: { buyer: 'u1', shop: { staff: ['u2', 'u3', 'gone'] } } };
  await times(3, () => shop.putEvent('paid', event));
  await shop.putEvent('paid', { ...event, lane: 'marketing' });
  await belfry.idle();

  const who = ({ to, text }) => `${users.find(({ phone }) => phone === to).id} ${text}`;
  expect(shop.sent().map(who).sort()).toEqual(['u1 Offer', 'u1 Paid', 'u2 New', 'u3 New']);
  expect((await shop.api.ok('GET', '/v1/refused-events')).items[0]).toMatchObject({ code: 'unknown_user' });
});

test("one event reaches the buyer and a merchant's staff, but only from a source assigned to that merchant", async () => {
  await share('/v1/scenes/staff', texting('New', { trigger: { event: 'paid', to: 'staff', tenant: 'merchant' } }));
  const market = await openShop(belfry, undefined, { scenes: { paid: texting('Paid') } });
  const [merchant, stranger] = await Promise.all([
    openShop(belfry, undefined, { sources: [market.id] }),
    openShop(belfry),
  ]);
  for (const { id } of [merchant, stranger])
    await market.putEvent('paid', { to: 'u1', bizId: id, data: { merchant: id, staff: 'u1' } });
  const overHttp = await market.api('POST', '/v1/notifications', {
    scene: 'paid',
    to: 'u1',
    data: { merchant: merchant.id, staff: 'u1' },
  });
  await belfry.idle();

  expect(market.sent()).toMatchObject([{ text: 'Paid' }, { text: 'Paid' }]);
  expect(merchant.sent()).toMatchObject([{ text: 'New' }]);
  expect([stranger.sent(), overHttp.status]).toEqual([[], 403]);
  expect((await market.api.ok('GET', '/v1/refused-events')).items).toMatchObject([{ code: 'wrong_tenant' }]);
});

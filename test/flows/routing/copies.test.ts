import { describe, expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { nextMinute, openShop, person, scene, TEMPLATES, times } from './shops.ts';

const belfry = useBelfry({ shared: true });
const mail = (fields, more = {}) =>
  scene(['email'], { templates: { email: { ...TEMPLATES.email, ...fields } }, ...more });
const refusal = async (shop, data = {}, to: unknown = 'u1') =>
  (await shop.api('POST', '/v1/notifications', { scene: 's', to, data: { n: 1, ...data } })).body;
const grant = (shop, ...more) =>
  belfry.operator().ok('PATCH', `/v1/tenants/${shop.id}`, { identities: [`${shop.id}.example.com`, ...more] });

describe.each(['ses', 'sendgrid'])('through %s', (provider) => {
  const open = (definition) => openShop(belfry, definition, { providers: { email: [provider] } });

  test("a scene's sender and copies are used, without those that are empty, repeated or suppressed", async () => {
    const shop = await open(
      mail({
        ...{ from: '{{ team }}@brand.example', fromName: '{{ name }}', replyTo: 'help@bücher.example' },
        cc: ['{{ boss }}', '{{ nobody }}', '{{ own }}', 'gone@example.com'],
        bcc: '{% if archive %}{{ archive }}{% endif %}',
      }),
    );
    await grant(shop, 'brand.example');
    await shop.api.ok('POST', '/v1/suppressions', { channel: 'email', address: 'Gone@example.com' });
    const data = { team: 'billing', name: 'Tea\r\nBcc: x', boss: 'boss@example.com', nobody: '', own: shop.user.email };
    await shop.send({ data: { ...data, archive: 'archive@example.com' } });
    await shop.send({ data: { ...data, archive: 'BOSS@example.com' } });
    const [first, second] = shop.sent();
    expect(first).toMatchObject({
      from: expect.stringMatching(/^"?Tea Bcc: x"? <billing@brand.example>$/),
      replyTo: 'help@xn--bcher-kva.example',
      cc: ['boss@example.com'],
      bcc: ['archive@example.com'],
    });
    expect([second.cc, second.bcc]).toEqual([['boss@example.com'], undefined]);
  });

  test("a copy's receipts suppress the copy, and leave the recipient and the delivery alone", async () => {
    const shop = await open(mail({ cc: 'cc@example.com', bcc: 'bcc@example.com' }));
    const id = await shop.send();
    const [item] = shop.sent();
    const [{ receiptUrl }] = await shop.accounts('email');
    for (const [kind, copy] of [
      ['delivered', 'cc'],
      ['failed', 'cc'],
      ['bounce', 'cc'],
      ['complaint', 'bcc'],
    ]) {
      await belfry.runtime.standIns.sendReceipt(item, kind, receiptUrl, `${copy}@example.com`);
      await belfry.idle();
      expect(await shop.states(id)).toEqual(['email sent']);
    }
    const suppressed = async () =>
      (await shop.suppressions()).map(({ address, reason }) => `${address} ${reason}`).sort();
    expect(await suppressed()).toEqual(['bcc@example.com complaint', 'cc@example.com dead_address']);

    await shop.send();
    expect([shop.sent()[1].cc, shop.sent()[1].bcc]).toEqual([undefined, undefined]);
    await shop.receipts(item, 'bounce');
    expect(await shop.states(id)).toEqual(['email final_failed dead_address']);
    expect(await suppressed()).toContain(`${shop.user.email} dead_address`);
  });

  test("a scene's sender that the provider has not verified does not mark the account as down", async () => {
    const shop = await open(mail({}));
    const save = () => shop.api('PUT', '/v1/scenes/s', mail({ from: 'a@brand.example' }));
    expect(await save()).toMatchObject({ status: 403, body: { code: 'identity_not_granted' } });
    await grant(shop, 'brand.example');
    await save();
    const answers = {
      ses: {
        status: 400,
        body: { message: 'Email address is not verified: a@brand.example' },
        headers: { 'x-amzn-errortype': 'MessageRejected' },
      },
      sendgrid: 'provider_fault',
    };
    belfry.runtime.standIns.decide(() => answers[provider]);
    for (let count = 0; count < 4; count++) {
      const [{ status, attempts }] = (await shop.view(await shop.send())).deliveries;
      expect([status, attempts[0].code]).toEqual(['final_failed', 'sender_not_verified']);
    }
    expect(await shop.accounts('email')).toMatchObject([{ health: 'up' }]);
  });
});

test('data cannot add a second address or a header, and the refusal names the field', async () => {
  const shop = await openShop(belfry, mail({ cc: ['a@example.com', '{{ to }}'] }));
  const bad = ['b@example.com, c@example.com', 'b@example.com\r\nBcc: c@example.com', 'b@example.com c@example.com'];
  for (const to of [...bad, 'B <b@example.com>', 'nobody', ['b@example.com', 'c@example.com']]) {
    expect(await refusal(shop, { to })).toMatchObject({
      code: 'invalid_address',
      detail: expect.stringMatching(/^templates\.email\.cc\.1: /),
    });
  }
  expect((await refusal(shop, { to: 'nobody' }, { all: true })).code).toBe('invalid_address');
});

test("the operator's scene on the operator's SendGrid account sends only as the tenant's own identities", async () => {
  const operator = belfry.operator('*');
  const accounts = belfry.runtime.standIns.demoAccounts('platform').email.filter(({ id }) => id === 'sendgrid');
  await operator.ok('PUT', '/v1/channels/email/accounts', { accounts });
  await operator.ok('PUT', '/v1/scenes/s', mail({ from: '{{ from }}' }));
  const shop = await openShop(belfry, undefined, { accounts: false });
  await grant(shop, 'own.example');

  for (const from of ['ceo@platform.example.com', 'a@sub.own.example']) {
    expect(await refusal(shop, { from })).toMatchObject({
      code: 'identity_not_granted',
      detail: expect.stringMatching(/^templates\.email\.from: /),
    });
  }
  await shop.send({ data: { from: 'a@own.example' } });
  const timed = await shop.send({ data: { from: 'a@own.example' }, sendAt: belfry.time(600) });
  await grant(shop);
  await belfry.advance(660);
  expect(shop.sent().map(({ from }) => from)).toEqual(['a@own.example']);
  expect(await shop.states(timed)).toEqual([expect.stringMatching(/^email final_failed templates.email.from/)]);
  await operator.ok('DELETE', '/v1/scenes/s');
  await operator.ok('DELETE', '/v1/channels/email/accounts');
});

test("marketing takes no copies, which would hold the recipient's unsubscribe link", async () => {
  const shop = await openShop(belfry, undefined, { accounts: false });
  const locales = { de: { email: { ...TEMPLATES.email, bcc: 'a@example.com' } } };
  const { status, body } = await shop.api('PUT', '/v1/scenes/s', mail({}, { lane: 'marketing', locales }));
  expect([status, body.detail]).toEqual([400, expect.stringMatching(/^locales\.de\.email\.bcc: .*unsubscribe/)]);
});

test("each copy counts against SES's rate, even where the rate is too low for them to go at once", async () => {
  const shop = await openShop(belfry, mail({ cc: ['a@example.com', 'b@example.com'] }, { lane: 'transactional' }), {
    providers: { email: [{ provider: 'ses', perMinute: 1 }] },
  });
  await nextMinute(belfry);
  await times(2, () => shop.post());
  await belfry.idle();
  const counts = [shop.sent().length];
  for (let minutes = 0; minutes < 4; minutes++) {
    await belfry.advance(60);
    counts.push(shop.sent().length);
  }
  expect([counts.slice(0, 3), counts.at(-1)]).toEqual([[1, 1, 1], 2]);
});

test('a tap on a push can mark its inbox item read', async () => {
  const shop = await openShop(belfry, scene(['in_app', 'app_push']), { users: [person('u1')] });
  await shop.send();
  const user = await shop.asUser('u1');
  await user.api.ok('POST', `/v1/inbox/${shop.sent()[0].data.notificationId}/read`);
  expect(await user.inbox()).toMatchObject([{ readAt: expect.any(String) }]);
});

test("a notice's push and its reminder both name its inbox item", async () => {
  const shop = await openShop(belfry, undefined);
  const notice = { title: 'Terms', body: 'Text', audience: { all: true }, channels: ['app_push'] };
  const { id } = await shop.api.ok('POST', '/v1/notices', notice);
  await belfry.advance(61);
  await shop.api.ok('POST', `/v1/notices/${id}/remind`, {});
  await belfry.advance(61);
  const [item] = await (await shop.asUser('u1')).inbox();
  expect(shop.sent().map(({ data }) => data.notificationId)).toEqual([item.id, item.id]);
});

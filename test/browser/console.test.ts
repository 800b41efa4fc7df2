import { readFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { DEMO_SCENES } from '../../local/demo-data.ts';
import { expectAccessible } from '../support/browser.ts';
import { agree, button, dialog, field, fill, MARKUP, radio, row, see, useConsole, visit } from './console-rig.ts';

const { belfry, browser, signIn, shop: openShop } = useConsole();

const pay = (shop, to: string, orderNo: string) =>
  shop.api.ok('POST', '/v1/notifications', { scene: 'order:paid', to, bizId: orderNo, data: { orderNo } });
const titlesFor = async (shop, user: string) => (await (await shop.asUser(user)).inbox()).map(({ title }) => title);

describe('signing in', () => {
  test('a typed key lasts for its tab alone, a wrong one is refused, and a revoked one ends the session', async () => {
    const shop = await belfry.tenant({ accounts: false });
    const url = `${belfry.runtime.httpUrl}/console#/keys`;
    const page = await browser.open(url);
    const key = field(page, 'API key or operator key');
    for (const wrong of ['wrong', '密钥']) {
      await key.fill(wrong);
      await key.press('Enter');
      await see(page, 'This is not a live API key or operator key.');
    }
    await expectAccessible(page);
    await key.fill(` ${shop.apiKey} `);
    await key.press('Enter');
    await button(page, 'New key').waitFor();
    await page.reload();

    const otherTab = await page.context().newPage();
    await otherTab.goto(url);
    await see(otherTab, 'Sign in to the console');
    expect(JSON.stringify(await page.context().storageState())).not.toContain(shop.apiKey);

    await button(page, 'Revoke').click();
    await button(dialog(page), 'Revoke').click();
    await see(page, 'Your key has expired or was revoked. Sign in again.');
    expect(await page.evaluate('sessionStorage.length')).toBe(0);
  });

  test('a link signs the operator in and loses its key, and the operator creates a tenant and acts for it', async () => {
    const page = await signIn(belfry.runtime.operatorKey, undefined, { tenant: '*' });
    expect(page.url()).toBe(`${belfry.runtime.httpUrl}/console`);
    await page.getByRole('link', { name: 'Tenants' }).click();
    await button(page, 'New tenant').click();
    await fill(dialog(page), { 'Tenant id': 'bakery', Name: MARKUP });
    await button(page, 'Create').click();
    const apiKey = await dialog(page).locator('code').innerText();
    await agree(page, 'Done');
    await see(page, MARKUP);

    await field(page, 'Tenant').selectOption('bakery');
    await visit(page, 'settings');
    await fill(page, { Region: 'cn', 'Sending identities': 'bakery.example.com\nsns\n' });
    await button(page, 'Save').click();
    await see(page, 'Saved');
    expect(await belfry.as(apiKey).ok('GET', '/v1/tenant')).toMatchObject({
      id: 'bakery',
      region: 'CN',
      identities: ['bakery.example.com', 'sns'],
    });

    await button(page, 'Sign out').click();
    await see(page, 'Sign in to the console');
    expect(await page.evaluate('sessionStorage.length')).toBe(0);
  });
});

describe('watching and recovering', () => {
  test('a change that is under way when the operator switches tenant goes to the tenant that it was made for', async () => {
    const [first, second] = await Promise.all([1, 2].map(() => belfry.tenant({ accounts: false })));
    const page = await signIn(belfry.runtime.operatorKey, undefined, { tenant: first.id });
    await button(page, 'Pause marketing').waitFor();
    const switched = Promise.withResolvers<void>();
    await page.route('**/v1/lanes/marketing', (route) => switched.promise.then(() => route.continue()));
    await button(page, 'Pause marketing').click();
    await field(page, 'Tenant').selectOption(second.id);
    switched.resolve();
    await see(page, 'Marketing paused');
    await see(page.locator('.sidebar-top'), second.id);
    const throttles = await Promise.all([first, second].map(({ api }) => api.ok('GET', '/v1/lanes/marketing')));
    expect(throttles).toMatchObject([{ paused: true }, { paused: false }]);
  });

  test('the overview counts what was sent, and its throttle holds marketing', async () => {
    const shop = await openShop();
    await pay(shop, 'alice', 'A-1');
    await belfry.idle();
    const page = await signIn(belfry.runtime.operatorKey, undefined, { tenant: shop.id });
    await expect.poll(() => row(page, 'SMS').getByRole('cell').allInnerTexts()).toEqual(['SMS', '1', '0', '0']);
    await see(page, 'In queues: 0 waiting, 0 in flight, 0 delayed');
    await radio(page, 'App push').check();
    await see(page, 'Nothing was sent in this period');
    await page.goBack();
    await page
      .getByRole('img', { name: /^Chart/ })
      .locator('canvas')
      .waitFor();

    await field(page, 'Messages a minute').fill('600');
    await button(page, 'Set').click();
    await see(page, 'Saved');
    await button(page, 'Pause marketing').click();
    await button(page, 'Resume marketing').waitFor();
    expect(await shop.api.ok('GET', '/v1/lanes/marketing')).toMatchObject({ paused: true, perMinute: 600 });
  });

  test('a search by user, business id or notification leads to every attempt and skip reason', async () => {
    const user = `a/b?c#d%+ ${MARKUP}`;
    const shop = await openShop({ users: [{ id: user, phone: '+12025550101', pushTokens: ['phone'] }] });
    belfry.runtime.standIns.script({ channel: 'sms' }, 'dead_address');
    const [{ id }] = (await pay(shop, user, MARKUP)).notifications;
    await shop.putEvent('order:lost', { to: user });
    await belfry.idle();

    const page = await signIn(shop.apiKey, 'notifications');
    for (const [by, text] of [
      ['User id', user],
      ['Business id', MARKUP],
      ['Notification id', id],
    ]) {
      await field(page, 'Search by').selectOption({ label: by });
      await field(page, 'Exact id').fill(text);
      await button(page, 'Search').click();
      await see(page, `Order ${MARKUP} is paid`);
      if (by === 'User id') await see(page, 'order:lost');
    }
    await see(page, 'The user has no address for this channel.');
    await see(page, 'SMS, attempt 1: The address does not exist or no longer works.');
    await see(page, 'App push, attempt 1: The provider accepted it.');
    expect(await page.locator('main img, main b').count()).toBe(0);

    await button(page, 'Recall').click();
    await agree(page, 'Recall');
    expect(await titlesFor(shop, user)).toEqual([]);
    await page.getByRole('link', { name: user }).click();
    await see(page, '+12025550101');
  });

  test('failures are retried one at a time or all at once, after a question that counts them', async () => {
    const shop = await openShop();
    belfry.runtime.standIns.script({ channel: 'email' }, 'bad_message', 'bad_message', 'bad_message');
    for (const order of ['A-1', 'A-2', 'A-3']) await pay(shop, 'alice', order);
    await belfry.idle();

    const page = await signIn(shop.apiKey, 'failures');
    await button(row(page, 'A-2'), 'Retry').click();
    await expect.poll(() => shop.sent('email')).toMatchObject([{ subject: 'Order A-2 is paid' }]);
    await button(page, 'Retry all').click();
    await see(page, 'Retry 2 notifications?');
    await agree(page, 'Retry');
    await see(page, 'Started again: 2.');
    await see(page, 'No failures');
    await expect.poll(() => shop.sent('email').length).toBe(3);
  });

  test('a refused event shows its reason and data, and arrives when it is retried after the fix', async () => {
    const shop = await openShop({ scenes: {}, accounts: false });
    await shop.putEvent('order:paid', { to: 'alice', data: { orderNo: 'A-1' } });
    await shop.putEvent('junk', { to: 'alice' });
    await belfry.idle();

    const page = await signIn(shop.apiKey, 'refused-events');
    await button(row(page, 'order:paid'), 'Inspect').click();
    await see(dialog(page), /"orderNo": "A-1"/);
    await agree(page, 'Done');
    await button(row(page, 'order:paid'), 'Retry').click();
    await see(page.getByRole('status'), /there is no scene/);

    await shop.api.ok('PUT', '/v1/scenes/order:paid', DEMO_SCENES['order:paid']);
    await button(row(page, 'order:paid'), 'Retry').click();
    await see(page, 'The event was accepted');
    await button(row(page, 'junk'), 'Discard').click();
    await agree(page, 'Discard');
    await see(page, 'No refused events');
    expect(await titlesFor(shop, 'alice')).toEqual(['Order A-1 is paid']);
  });

  test('dead letters are discarded or put back by the operator', async () => {
    const shop = await openShop({ accounts: false });
    const queue = belfry.runtime.queues.find(({ name }) => name.includes('transactionaldead'));
    const detail = { tenant: shop.id, to: 'alice', data: { orderNo: 'A-1' } };
    queue.send({
      body: JSON.stringify({ id: 'e1', source: shop.id, 'detail-type': 'order:paid', time: belfry.time(), detail }),
      group: 'g',
    });
    queue.send({ body: MARKUP, group: 'g' });

    const page = await signIn(belfry.runtime.operatorKey, 'dead-letters');
    await button(row(page, 'Unreadable'), 'Inspect').click();
    await see(dialog(page), MARKUP);
    await agree(page, 'Done');
    await expectAccessible(page);
    await button(row(page, 'Unreadable'), 'Discard').click();
    await agree(page, 'Discard');
    await radio(page, 'Transactional · 1').waitFor();
    await button(page, 'Retry all').click();
    await see(page, 'Retry 1 message?');
    await agree(page, 'Retry');
    await see(page, 'No dead letters');
    await expect.poll(() => titlesFor(shop, 'alice')).toEqual(['Order A-1 is paid']);
  });
});

describe('the scene editor', () => {
  test("an email's sender and copies are edited, with one address on each line", async () => {
    const shop = await openShop();
    const email = { subject: 'Hi', text: 'Hi', cc: ['a@example.com', 'b@example.com'] };
    await shop.api.ok('PUT', '/v1/scenes/mail', { lane: 'system', channels: ['email'], templates: { email } });
    const page = await signIn(shop.apiKey, 'scenes/mail');
    expect(await field(page, 'Cc').inputValue()).toBe('a@example.com\nb@example.com');
    await fill(page, { 'Sender name': 'Billing', Cc: 'a@example.com', Bcc: 'c@example.com\n\nd@example.com\n' });
    await button(page, 'Save').click();
    await expect
      .poll(async () => (await shop.api.ok('GET', '/v1/scenes/mail')).templates.email)
      .toEqual({ ...email, fromName: 'Billing', cc: 'a@example.com', bcc: ['c@example.com', 'd@example.com'] });
  });

  test('a new scene is previewed by channel and locale, outlives a look elsewhere, and is saved and tested', async () => {
    const shop = await openShop();
    const page = await signIn(shop.apiKey, 'scenes?new');
    const preview = page.locator('.stage');
    await fill(page, {
      Code: 'order:paid',
      Title: 'Hello {{ name }}',
      'Sample data': JSON.stringify({ name: MARKUP }),
    });
    await see(preview, `Hello ${MARKUP}`);
    await field(page, 'Title').fill('Hello {{ name');
    await see(preview, /templates\.in_app\.title/);
    await field(page, 'Title').fill('Hello {{ name }}');

    await page.getByText('Add a channel').click();
    await button(page, 'SMS').click();
    await radio(page, 'SMS').check();
    await field(page, 'Body').fill('a'.repeat(161));
    await see(preview, '2 segments');
    await button(page, 'Add a locale').click();
    await field(dialog(page), 'Locale').fill('zh_cn');
    await agree(page, 'Add');
    await field(page, 'Body').fill('你好');
    await see(preview, '1 segment');
    await see(preview, /2 characters · UCS-2/);

    await page.getByRole('link', { name: 'Overview' }).click();
    await see(page, 'Provider health');
    await page.goBack();
    await button(page, 'Save').click();
    await see(page, 'A scene with this code exists already.');
    await field(page, 'Code').fill('greeting');
    await button(page, 'Save').click();
    await page.getByRole('heading', { name: 'greeting' }).waitFor();
    expect(await shop.api.ok('GET', '/v1/scenes/greeting')).toMatchObject({
      channels: ['in_app', 'sms'],
      locales: { 'zh-CN': { sms: { body: '你好' } } },
    });

    await button(page, 'Send a test').click();
    await field(page, 'User id').fill('alice');
    await agree(page, 'Send');
    await see(page, 'SMS, attempt 1: The provider accepted it.');
    expect(await titlesFor(shop, 'alice')).toEqual([`Hello ${MARKUP}`]);
  });

  test('an email keeps its styles and runs no script, and saving changes only what was edited', async () => {
    const html = `<style>h1{color:rgb(1,2,3)}</style><h1 style="font-size:40px">Hi</h1><img src="data:," onerror="top.ran=1"><script>top.ran=1</script><a href="/console">Away</a>`;
    const definition = {
      ...{ lane: 'system', critical: true, userLimit: false, retries: 0, cancels: ['other'], trigger: { event: 'e' } },
      channels: [[{ channel: 'email', afterSeconds: 5 }, 'mini_program'], 'in_app'],
      templates: {
        email: { subject: 'Hi', html },
        in_app: { title: 'Hi', actions: [{ label: 'Go', link: '/go' }] },
        mini_program: { templateId: 't', variables: { thing1: '' } },
      },
    };
    const shop = await belfry.tenant({ accounts: false, scenes: { hello: definition } });
    const { version: _, updatedAt: __, ...before } = await shop.api.ok('GET', '/v1/scenes/hello');
    const page = await signIn(shop.apiKey, 'scenes/hello');
    const email = page.frameLocator('iframe');
    await email.getByText('Away').click();
    const looks = () =>
      page.locator('iframe').evaluate(({ contentWindow: frame }) => {
        const { color, fontSize } = frame.getComputedStyle(frame.document.querySelector('h1'));
        return [color, fontSize];
      });
    expect(await looks()).toEqual(['rgb(1, 2, 3)', '40px']);
    expect(await page.evaluate('window.ran')).toBeUndefined();

    await field(page, 'Category').fill('account');
    await button(page, 'Save').click();
    await see(page, 'Saved');
    const { version: ___, updatedAt: ____, ...after } = await shop.api.ok('GET', '/v1/scenes/hello');
    expect(after).toEqual({ ...before, category: 'account' });

    await shop.api.ok('PUT', '/v1/scenes/hello', { ...definition, category: 'theirs' });
    await button(page, 'Delete').click();
    await button(dialog(page), 'Delete').click();
    await see(page, /^Someone else has just changed it/);
    expect(await field(page, 'Category').inputValue()).toBe('theirs');
    await agree(page, 'Delete');
    await see(page, 'No scenes yet');
  });
});

describe('sending to many', () => {
  test("the operator's announcement to all tenants is counted across them, and a shared scene reaches each", async () => {
    const users = [{ id: 'a', attributes: { plan: 'rare' } }, { id: 'b' }];
    const shops = await Promise.all([1, 2].map(() => belfry.tenant({ users, accounts: false })));
    const page = await signIn(belfry.runtime.operatorKey, 'announcements?new');
    await radio(page, 'By attribute').check();
    await fill(page, { Title: 'Upgrade', Body: 'Tonight', Attribute: 'plan', Value: 'rare' });
    await button(page, 'Review and publish').click();
    await see(dialog(page), '2 users');
    await agree(page, 'Publish');
    for (const shop of shops) await expect.poll(() => titlesFor(shop, 'a')).toEqual(['Upgrade']);

    await visit(page, 'scenes?new');
    await fill(page, { Code: 'common', Title: 'Hello' });
    await button(page, 'Save').click();
    await page.getByRole('heading', { name: 'common' }).waitFor();
    await field(page, 'Tenant').selectOption(shops[0].id);
    await see(row(page, 'common'), 'Shared');
    await belfry.operator('*').ok('DELETE', '/v1/scenes/common');
  });

  test('an announcement shows its audience size first, and is edited and withdrawn', async () => {
    const users = [{ id: 'a', attributes: { level: 5 } }, { id: 'b', attributes: { level: '5' } }, { id: 'c' }];
    const shop = await belfry.tenant({ users, accounts: false });
    const page = await signIn(shop.apiKey, 'announcements?new');
    await radio(page, 'By attribute').check();
    await fill(page, { Title: MARKUP, Body: 'At noon', Attribute: 'level', Value: '5，6' });
    await button(page, 'Review and publish').click();
    await see(dialog(page), '2 users');
    await expectAccessible(page);
    expect(await titlesFor(shop, 'a')).toEqual([]);
    await agree(page, 'Publish');
    await expect.poll(() => titlesFor(shop, 'a')).toEqual([MARKUP]);

    await page.getByRole('link', { name: MARKUP }).click();
    await field(page, 'Title').fill('Maintenance');
    await button(page, 'Review and publish').click();
    await agree(page, 'Publish');
    await expect.poll(() => titlesFor(shop, 'b')).toEqual(['Maintenance']);
    expect(await titlesFor(shop, 'c')).toEqual([]);

    await button(page, 'Withdraw').click();
    await agree(page, 'Withdraw');
    await expect.poll(() => titlesFor(shop, 'a')).toEqual([]);
  });

  test('a notice shows who has not acknowledged it, and is reminded of, exported and closed', async () => {
    const shop = await openShop();
    const page = await signIn(shop.apiKey, 'notices?new');
    await fill(page, { Title: 'New terms', Body: 'Please read them.' });
    await page.getByRole('checkbox', { name: 'Email' }).check();
    await button(page, 'Review and send').click();
    await see(dialog(page), '2 users');
    await agree(page, 'Send');
    await belfry.idle();
    expect(shop.sent('email')).toHaveLength(2);

    const alice = await shop.asUser('alice');
    await alice.api.ok('POST', `/v1/inbox/${(await alice.inbox())[0].id}/ack`);
    await see(page, '1 / 2');
    await expect.poll(() => page.getByRole('table').getByRole('link').allInnerTexts()).toEqual(['bob']);
    await button(page, 'Remind').click();
    await see(page, 'Remind 1 user?');
    await agree(page, 'Remind');
    await expect.poll(() => shop.sent('email').slice(2)).toMatchObject([{ to: 'bob@shop.example.com' }]);

    await button(page, 'Export CSV').click();
    const downloading = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Download 2 rows' }).click();
    expect(await readFile(await (await downloading).path(), 'utf8')).toMatch(/alice.*acknowledged/);
    await agree(page, 'Done');

    await button(page, 'Close notice').click();
    await agree(page, 'Close notice');
    await belfry.advance(300);
    await button(page, 'Check the archive').click();
    await see(page, 'The archive is intact.');
  });

  test('a task goes to an uploaded GBK list, names the bad row, and is recalled', async () => {
    const shop = await openShop();
    const page = await signIn(shop.apiKey, 'tasks?new');
    await field(page, 'Scene').selectOption('order:paid');
    await radio(page, 'Uploaded list').check();
    await button(page, 'Review and send').click();
    await see(page, /^Upload a list first/);
    await field(page, 'Encoding').selectOption('GBK');
    const buffer = Buffer.from('user_id,orderNo\r\nalice,\xd6\xd0\r\n,lost\r\nbob,B-2\r\n', 'latin1');
    await field(page, 'CSV file').setInputFiles({ name: 'orders.csv', mimeType: 'text/csv', buffer });
    await see(page, 'Rows accepted: 2. Rejected: 1.');
    await see(page.getByRole('table'), '3');
    await expectAccessible(page);

    await button(page, 'Review and send').click();
    await see(dialog(page), '2 users');
    await agree(page, 'Send');
    await belfry.advance(60);
    await see(page, '2 / 2');
    expect(await titlesFor(shop, 'alice')).toEqual(['Order 中 is paid']);

    await button(page, 'Recall').click();
    await see(page, 'Recall it from 2 users?');
    await agree(page, 'Recall');
    await expect.poll(() => titlesFor(shop, 'alice')).toEqual([]);
  });

  test('a task is paused, resumed and cancelled, and a failed one is retried', async () => {
    const shop = await openShop();
    const start = (more) => shop.api.ok('POST', '/v1/tasks', { scene: 'marketing:coupon', ...more });
    const later = await start({ audience: { all: true }, sendAt: belfry.time(86_400) });
    const page = await signIn(shop.apiKey, `tasks/${later.id}`);
    await button(page, 'Pause').click();
    await button(page, 'Resume').click();
    await button(page, 'Pause').waitFor();
    await button(page, 'Cancel task').click();
    await agree(page, 'Cancel task');
    const { history } = await shop.api.ok('GET', `/v1/tasks/${later.id}`);
    expect(history.map(({ action }) => action)).toEqual(['create', 'pause', 'resume', 'cancel']);

    const { id } = await start({ audience: { users: ['alice', 'carol'] } });
    await belfry.advance(60);
    await visit(page, `tasks/${id}`);
    await row(page, 'carol').waitFor();
    await shop.api.ok('POST', '/v1/users', { users: [{ id: 'carol' }] });
    await button(page, 'Retry failures').click();
    await see(page, 'Retry for up to 1 user?');
    await agree(page, 'Retry');
    await expect.poll(() => titlesFor(shop, 'carol')).toEqual(['A coupon for you']);
  });
});

describe('managing', () => {
  test('users are paged, found, edited and deactivated', async () => {
    const users = Array.from({ length: 30 }, (_, index) => ({
      id: `u${index}`,
      email: `u${index}@example.com`,
      attributes: { old: 1 },
    }));
    const shop = await belfry.tenant({ users, accounts: false });
    const page = await signIn(shop.apiKey, 'users');
    const listed = () => page.getByRole('table').getByRole('link').allInnerTexts();
    await expect.poll(listed).toHaveLength(25);
    const first = await listed();
    await button(page, 'Next').click();
    await expect.poll(listed).toHaveLength(5);
    expect(new Set([...first, ...(await listed())]).size).toBe(30);

    await field(page, 'User id, email or phone').fill('u7');
    await button(page, 'Search').click();
    await expect.poll(listed).toEqual(['u7']);
    await page.getByRole('link', { name: 'u7' }).click();
    await button(page, 'Edit').click();
    await fill(dialog(page), { 'Email address': '', Phone: 'none', Attributes: '{"tier": "gold"}' });
    await button(page, 'Save').click();
    await see(dialog(page), /Phone: /);
    await field(page, 'Phone').fill('+1 202 555 0107');
    await agree(page, 'Save');
    await button(page, 'Deactivate').click();
    await agree(page, 'Deactivate');
    const [user] = (await shop.api.ok('GET', '/v1/users?id=u7')).items;
    expect([user.email, user.phone, user.attributes, user.active]).toEqual([
      undefined,
      '+12025550107',
      { tier: 'gold' },
      false,
    ]);
  });

  test('an address is suppressed and lifted by keyboard, and the focus comes back', async () => {
    const shop = await belfry.tenant({ accounts: false });
    const page = await signIn(shop.apiKey, 'suppressions');
    await button(page, 'Suppress an address').press('Enter');
    await dialog(page).waitFor();
    await page.keyboard.press('Tab');
    await page.keyboard.type('Ann@Example.com\n');
    const lift = button(row(page, 'ann@example.com'), 'Lift');
    for (const key of ['Escape', 'Enter']) {
      await lift.press('Enter');
      await dialog(page).waitFor();
      await page.keyboard.press(key);
      await lift.and(page.locator(':focus')).waitFor();
    }
    expect((await shop.api.ok('GET', '/v1/suppressions')).items).toHaveLength(1);
    await lift.press('Enter');
    await agree(page, 'Lift');
    await see(page, 'No suppressed addresses');
  });

  test('a provider account is added from its schema, and keeps its secret through an edit and a move', async () => {
    const shop = await openShop({ accounts: false });
    const [aliyun, twilio] = ['aliyun', 'twilio'].map((name) =>
      belfry.runtime.standIns.demoAccounts(shop.id).sms.find(({ id }) => id === name),
    );
    await shop.api.ok('PUT', '/v1/channels/sms/accounts', { accounts: [aliyun] });
    const page = await signIn(shop.apiKey, 'providers');
    await button(page, 'Add an account').first().click();
    await field(dialog(page), 'Provider').selectOption('twilio');
    const { accountSid, from } = twilio.settings;
    await fill(dialog(page), {
      'Account id': 'backup',
      'Account SID': accountSid,
      Sender: from,
      'Auth Token': twilio.secrets.authToken,
    });
    await expectAccessible(page);
    await agree(page, 'Save');

    await button(row(page, 'backup'), 'Edit').click();
    expect(await field(page, 'Auth Token').inputValue()).toBe('');
    await field(dialog(page), 'Messages a minute').fill('77');
    await agree(page, 'Save');
    await button(row(page, 'backup'), 'Try first').click();
    await button(row(page, 'aliyun'), 'Try first').waitFor();
    await pay(shop, 'alice', 'A-1');
    await expect.poll(() => shop.sent('sms')).toMatchObject([{ provider: 'twilio' }]);

    await button(row(page, 'aliyun'), 'Remove').click();
    await agree(page, 'Remove');
    expect((await shop.api.ok('GET', '/v1/channels/sms/accounts')).accounts).toMatchObject([
      { id: 'backup', perMinute: 77 },
    ]);
  });

  test('a key whose answer was lost is created once, however often the button is pressed', async () => {
    const shop = await belfry.tenant({ accounts: false });
    const page = await signIn(shop.apiKey, 'keys');
    await button(page, 'Revoke').waitFor();
    await page.route('**/v1/keys', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await button(page, 'New key').click();
    await field(page, 'Name').fill('checkout');
    await button(page, 'Create').click();
    await see(page, /^The server could not be reached/);
    await button(page, 'Create').click();
    const apiKey = await dialog(page).locator('code').innerText();
    expect((await belfry.as(apiKey)('GET', '/v1/tenant')).body.detail).toContain('read scope');
    expect((await shop.api.ok('GET', '/v1/keys')).items).toMatchObject([{}, { name: 'checkout', scopes: ['send'] }]);
  });
});

// What the console says has happened, or will happen, is what does.
import { expect, onTestFinished, test } from 'vitest';
import { CHINESE } from '../../clients/console/words/chinese.ts';
import { DEMO_SCENES } from '../../local/demo-data.ts';
import { openShop, person, scene } from '../flows/routing/shops.ts';
import { expectAccessible } from '../support/browser.ts';
import { agree, button, dialog, field, fill, radio, row, see, useConsole, visit } from './console-rig.ts';

const { belfry, signIn, shop: demoShop } = useConsole();
const WORDING = { title: 'Terms', body: 'Text' };

test('a lift says when there was nothing to lift, or the operator holds the suppression', async () => {
  const [shop, operator] = [await belfry.tenant({ accounts: false }), belfry.operator('*')];
  const where = { channel: 'email', address: 'held@example.com' };
  const accounts = belfry.runtime.standIns.demoAccounts('shared').email.filter(({ id }) => id === 'sendgrid');
  await operator.ok('PUT', '/v1/channels/email/accounts', { accounts });
  onTestFinished(() => operator.ok('DELETE', '/v1/channels/email/accounts'));
  await operator.ok('POST', '/v1/suppressions', where);
  const page = await signIn(shop.apiKey, 'suppressions');
  await button(page, 'Lift by address').click();
  for (const [address, answer] of [
    ['free@example.com', /nothing was lifted/],
    [where.address, /^The operator holds/],
  ]) {
    await field(page, 'Address').fill(address);
    await button(dialog(page), 'Lift').click();
    await see(dialog(page), answer);
  }
  await shop.api.ok('POST', '/v1/suppressions', where);
  await agree(page, 'Lift');
  await see(page, "Lifted, but the operator's suppression still holds.");
});

test('ids on one line are several users, and a mistyped one is named before and after it is added to a notice', async () => {
  const shop = await belfry.tenant({ users: ['u0', 'u1', 'u2', 'a,b'].map((id) => ({ id })), accounts: false });
  const { id } = await shop.api.ok('POST', '/v1/notices', { ...WORDING, audience: { users: ['u0'] } });
  const page = await signIn(shop.apiKey, `notices/${id}`);
  async function review(ids) {
    await button(page, 'Add recipients').click();
    await field(page, 'User ids').fill(ids);
    await button(page, 'Review and send').click();
    await see(dialog(page), '1 id is unknown or inactive, and gets nothing: u9');
  }
  await review('u9');
  expect(await button(dialog(page), 'Send').isDisabled()).toBe(true);
  await agree(page, 'Cancel');
  await review('u1, u2，u9\n"a,b"');
  await see(dialog(page), '3 users');
  await expectAccessible(page);
  await agree(page, 'Send');
  await see(page, 'A send failed for 1 user. See why.');
  await see(page, '0 / 4');
  await expectAccessible(page);
});

test("a task's retry counts only those whom it tries again", async () => {
  const users = [person('u1'), person('u2')];
  const shop = await openShop(belfry, scene(['email'], { lane: 'marketing' }), {
    users,
    providers: { email: ['sendgrid'] },
  });
  belfry.runtime.standIns.script({ channel: 'email' }, 'drop', 'bad_message');
  const { id } = await shop.api.ok('POST', '/v1/tasks', { scene: 's', data: { n: 1 }, audience: { all: true } });
  await belfry.advance(120);
  const page = await signIn(shop.apiKey, `tasks/${id}`);
  await see(page.getByRole('table'), /^Email: The provider refused the message itself/);
  await button(page, 'Retry failures').click();
  await see(page, 'Retry for up to 1 user?');
  await see(page, /^Left out, since they may have had it already: 1\. Any that have been recalled/);
  await shop.api.ok('POST', `/v1/tasks/${id}/recall`);
  expect(await shop.api.ok('GET', `/v1/tasks/${id}`)).toMatchObject({ failed: 2, retryable: 0 });
});

test('an unreadable dead letter has no Retry, and retrying all does not claim to have moved it', async () => {
  belfry.runtime.queues.find(({ name }) => name.includes('systemdead')).send({ body: 'junk', group: 'g' });
  const page = await signIn(belfry.runtime.operatorKey, 'dead-letters?lane=system');
  await expect.poll(() => row(page, 'Unreadable').getByRole('button').allInnerTexts()).toEqual(['Inspect', 'Discard']);
  await button(page, 'Retry all').click();
  await agree(page, 'Retry');
  await see(page, /^Nothing changed/);
  await button(page, 'Discard').click();
  await agree(page, 'Discard');
});

test("under the operator's pause, a tenant's Resume and a held coupon say what holds them", async () => {
  const shop = await demoShop();
  const pause = (api, paused) => api.ok('PUT', '/v1/lanes/marketing', { paused });
  await Promise.all([pause(shop.api, true), pause(belfry.operator('*'), true)]);
  onTestFinished(() => pause(belfry.operator('*'), false));
  const { notifications } = await shop.api.ok('POST', '/v1/notifications', { scene: 'marketing:coupon', to: 'alice' });
  const page = await signIn(shop.apiKey);
  await see(page, /^Held by the pause: 1,/);
  await button(page, 'Resume marketing').click();
  await agree(page, 'Resume');
  await see(page, "Your pause has ended, but the operator's still holds marketing.");
  await expectAccessible(page);
  await visit(page, `notifications/${notifications[0].id}`);
  await see(page, /^Held by a pause of marketing/);
  expect(await page.locator('main').innerText()).not.toMatch(/Scheduled|Time to send/);
  expect(await page.locator('.rows .badge').allInnerTexts()).toEqual(['Held', 'Held']);
});

test('the channels of a scheduled notification are scheduled, and the overview says what a limit hides', async () => {
  const shop = await demoShop();
  await shop.api.ok('PUT', '/v1/lanes/marketing', { paused: false, perMinute: 7 });
  await shop.api.ok('POST', '/v1/notifications', { scene: 'marketing:coupon', to: 'bob', sendAt: belfry.time(86_400) });
  const page = await signIn(shop.apiKey);
  await see(page, 'Limited to 7 a minute. What waits for its turn is not counted here.');
  await visit(page, 'notifications?user=bob');
  await expect.poll(() => page.locator('.outcomes li').allInnerTexts()).toEqual(['Inbox Scheduled', 'Email Scheduled']);
});

test('a schedule is confirmed with its first runs, is found by a filter, and lists its runs', async () => {
  const shop = await demoShop();
  await shop.api.ok('POST', '/v1/tasks', { scene: 'marketing:coupon', name: 'Once', audience: { users: ['bob'] } });
  const page = await signIn(shop.apiKey, 'tasks?new', { timezoneId: 'UTC' });
  await field(page, 'Scene').selectOption('marketing:coupon');
  await fill(page, { Name: 'Hourly', Repeat: 'often' });
  await button(page, 'Review and send').click();
  await see(page, /^Repeat: This must be a cron/);
  await fill(page, { Repeat: '0 * * * *' });
  await button(page, 'Review and send').click();
  await see(dialog(page), '0 * * * * (UTC)');
  await see(dialog(page), /(day, .* at \d+:00\s[AP]M.*){3}/s);
  await expectAccessible(page);
  await agree(page, 'Schedule');
  await see(page, 'It has not run yet.');
  const { id } = (await shop.api.ok('GET', '/v1/tasks?type=schedule')).items[0];
  await belfry.advance(3660);

  await visit(page, 'tasks');
  await field(page, 'Name, scene or id').fill('hour');
  await field(page, 'Kind').selectOption('schedule');
  await button(page, 'Filter').click();
  await expect.poll(() => page.getByRole('table').getByRole('link').allInnerTexts()).toEqual(['Hourly']);
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Hourly' }).click();
  await row(page, 'Single send').first().waitFor();
  await expectAccessible(page);
  await shop.api.ok('POST', `/v1/tasks/${id}/cancel`);
});

test('a draft for a later time is confirmed with that time, and is then scheduled', async () => {
  const shop = await demoShop({ accounts: false });
  const later = belfry.time(30 * 86_400);
  await shop.api.ok('POST', '/v1/announcements', {
    ...WORDING,
    audience: { all: true },
    draft: true,
    publishAt: later,
  });
  const message = { scene: 'marketing:coupon', to: 'alice', draft: true, sendAt: later };
  const { notifications } = await shop.api.ok('POST', '/v1/notifications', message);
  const page = await signIn(shop.apiKey, 'announcements');
  const time = await row(page, 'Terms').locator('time').innerText();
  await button(page, 'Publish').click();
  await see(dialog(page), time);
  await agree(page, 'Schedule');
  await see(page, `Scheduled for ${time}`);
  await button(page, 'Dismiss').click();
  await visit(page, `notifications/${notifications[0].id}`);
  await button(page, 'Publish').click();
  await see(page, `Scheduled for ${time}`);
});

test('a key that only reads is offered no change in any view, and sees provider health', async () => {
  const shop = await demoShop();
  const post = (path, body) => shop.api.ok('POST', `/v1/${path}`, body);
  belfry.runtime.standIns.script({ channel: 'email' }, 'bad_message');
  const [{ apiKey }, { notifications }, notice, task, announcement] = await Promise.all([
    post('keys', { scopes: ['read'] }),
    post('notifications', { scene: 'order:paid', to: 'alice', data: { orderNo: 'A-1' } }),
    post('notices', { ...WORDING, audience: { all: true } }),
    post('tasks', { scene: 'marketing:coupon', audience: { all: true }, sendAt: belfry.time(86_400) }),
    post('announcements', { ...WORDING, audience: { all: true }, draft: true }),
    post('suppressions', { channel: 'sms', address: '+12025550143' }),
    shop.putEvent('junk', { to: 'alice' }),
  ]);
  await belfry.idle();
  const page = await signIn(apiKey);
  await see(page, 'Healthy');
  await expectAccessible(page);
  const lists = await page.locator('nav a').evaluateAll((links) => links.map(({ hash }) => hash.slice(2)));
  expect(lists).not.toContain('keys');
  const items = [
    `notifications/${notifications[0].id}`,
    `notices/${notice.id}`,
    `tasks/${task.id}`,
    `announcements/${announcement.id}`,
  ];
  const CHANGES =
    /^(Save|Set|New|Edit|Delete|Discard|Erase|Export$|Retry|Recall|Lift|Suppress|Pause|Cancel|Close|Remind|Publish|Withdraw|Deactivate|Add recipients|Review|Send)/;
  for (const view of [...items, ...lists, 'users/alice', 'scenes/order:paid', 'tasks?new']) {
    await page.locator('h1').evaluate((heading) => heading.setAttribute('data-left', ''));
    await visit(page, view);
    await page.waitForFunction(() => !document.querySelector('h1[data-left], .skeleton'));
    const offered = (await page.locator('main .button').allInnerTexts()).filter((name) => CHANGES.test(name));
    expect([view, offered, await page.getByRole('alert').count()]).toEqual([view, [], 0]);
  }
});

test('a key that only reads is offered no change in a scene, its history, a layout, a partial or the brand', async () => {
  const shop = await demoShop({ accounts: false });
  await shop.api.ok('PUT', '/v1/scenes/order:paid', { ...DEMO_SCENES['order:paid'], category: 'payments' });
  await shop.api.ok('PUT', '/v1/layouts/own', { html: '<p>{{ content }}</p>' });
  await shop.api.ok('PUT', '/v1/partials/own', { source: 'Bye' });
  const page = await signIn((await shop.api.ok('POST', '/v1/keys', { scopes: ['read'] })).apiKey, 'scenes/order:paid');
  const offered = () =>
    page
      .locator('main :is(.button, .adder)')
      .evaluateAll((all) => all.map((each) => each.ariaLabel ?? each.textContent));
  await radio(page, 'zh-CN').click();
  expect(await offered()).toEqual(['Options for Email', 'Options for SMS', 'Options for App push']);
  await radio(page, 'Version history').click();
  await page.locator('.versions button').nth(1).click();
  await see(page, 'What restoring changes');
  expect(await offered()).toEqual([]);
  for (const [view, label] of [
    ['layouts/own', 'HTML'],
    ['partials/own', 'Source'],
    ['settings', 'Logo URL'],
  ]) {
    await visit(page, view);
    await field(page, label).waitFor();
    expect(await offered(), view).toEqual([]);
  }
});

test("a preview's error and a field's are in Chinese too, and an English one names its field by its label", async () => {
  const shop = await demoShop({ accounts: false });
  const page = await signIn(shop.apiKey, 'scenes/order:paid', { locale: 'zh-CN' });
  await field(page, '标题').fill('{{ missing }}');
  await see(page.locator('.stage'), /data\.missing：数据缺少模板所需的值。/);
  await field(page, '标题').fill('{{ order No }}');
  await button(page, '保存').click();
  await expect.poll(() => page.locator('.refused').allInnerTexts()).toEqual([CHINESE['A template has a mistake.']]);

  const english = await signIn(shop.apiKey, 'users/bob');
  await button(english, 'Edit').click();
  await field(english, 'Phone').fill('+12');
  await button(english, 'Save').click();
  expect(await english.getByRole('alert').innerText()).toBe(
    'This was not accepted. Phone: "+12" is not a possible number',
  );
});

test("errors are in the reader's language, and give no advice that only a program could follow", async () => {
  const shop = await demoShop({ accounts: false });
  const english = await signIn(shop.apiKey, 'tasks?new');
  await radio(english, 'Uploaded list').check();
  const buffer = Buffer.from('user_id,\xd6\xd0\nalice,1\n', 'latin1');
  await field(english, 'CSV file').setInputFiles({ name: 'gbk.csv', mimeType: 'text/csv', buffer });
  await see(english, /or choose its encoding\.$/);

  const page = await signIn(shop.apiKey, 'keys', { locale: 'zh-CN' });
  await page.locator('.page-head .button').click();
  await dialog(page).locator('[type=text]').fill('old');
  await dialog(page).locator('[type=datetime-local]').fill('2020-01-01T00:00');
  await dialog(page).locator('[type=submit]').click();
  await see(dialog(page), /：这个时间太早了。/);
  expect(await page.getByRole('alert').innerText()).not.toMatch(/[a-z]/);
  await page.getByText('原始信息').click();
  await see(page, 'expiresAt: must be a time in the future');
  await expectAccessible(page);
});

import { expect, test } from 'vitest';
import { expectAccessible, PHONE } from '../support/browser.ts';
import { SCENES, useHost } from './inbox-host.ts';

const { belfry, browser, user, visit } = useHost();

test('the feed follows arrivals, and its tabs, filters and actions change the server', async () => {
  const ann = await user();
  await ann.send('Coupon');
  const tab = await visit(`token="${ann.token}"`);
  const show = (state) => tab.panel.getByRole('combobox').selectOption(state);
  await expect.poll(tab.badge).toBe('1');
  await tab.open();
  await ann.send('Order', { scene: 'order' });
  await expect.poll(tab.titles).toEqual(['Order', 'Coupon']);
  await expect
    .poll(() => tab.panel.getByRole('tab').allInnerTexts())
    .toEqual(['All 2', 'Orders 1', 'Promotions 1', 'Security']);
  await expectAccessible(tab.page);

  await tab.panel.getByRole('tab', { name: 'Orders' }).click();
  await expect.poll(tab.titles).toEqual(['Order']);
  await tab.panel.getByRole('button', { name: 'Mark all as read' }).click();
  await expect.poll(tab.badge).toBe('1');
  await tab.press('Order', 'Archive');
  await tab.panel.getByText('Nothing here').waitFor();
  await expectAccessible(tab.page);
  await show('archived');
  await tab.press('Order', 'Unarchive');
  await tab.panel.getByRole('tab', { name: 'All' }).click();
  await show('unread');
  await expect.poll(tab.titles).toEqual(['Coupon']);
  await expect.poll(() => ann.inbox()).toMatchObject([{ title: 'Order', read: true }, { read: false }]);

  await tab.press('Coupon', 'Snooze');
  await tab.press('Coupon', '1 hour');
  await expect.poll(ann.count).toBe(0);
  expect(await tab.badge()).toBe('');
  await belfry.advance(3660);
  // The token has run out with the hour.
  await tab.set({ token: (await ann.tenant.asUser(ann.id)).token });
  await expect.poll(tab.titles).toEqual(['Coupon']);
});

test('message text never becomes markup, and only safe links can be followed', async () => {
  const ann = await user();
  const markup = '<img src=x onerror="hit=1"> & <b>b</b>';
  await ann.send(markup, { body: `${markup} **plain**`, link: 'myapp://orders/1' });
  await ann.send('Fields', { contentType: 'json', body: JSON.stringify({ note: markup, items: [1, 2] }) });
  await ann.send('Broken', { contentType: 'json', body: '"text"' });
  await ann.send('Markdown', {
    contentType: 'markdown',
    body: [
      `# Head\r\n**bold** _it_ snake_case_name 2 * 3 * 4 \\*x\\* \`a<b\` ${markup}`,
      '- [safe](https://example.com/a_(b))\n- [bad](JaVaScRiPt:alert(1)) [data](data:text/html,x)',
      '3. ![pic](/pic.png)\n> quoted\n```js\n**raw**\n```',
    ].join('\n\n'),
  });
  const tab = await visit(`token="${ann.token}"`);
  await tab.open();
  const body = (title) => tab.item(title).first().locator('[part=body]');
  const escaped = '&lt;img src=x onerror="hit=1"&gt; &amp; &lt;b&gt;b&lt;/b&gt;';

  expect(await body('Markdown').innerHTML()).toBe(
    '<p><strong>Head</strong></p>' +
      `<p><strong>bold</strong> <em>it</em> snake_case_name 2 * 3 * 4 *x* <code>a&lt;b</code> ${escaped}</p>` +
      '<ul><li><a href="https://example.com/a_(b)" target="_blank" rel="noreferrer">safe</a></li><li>bad data</li></ul>' +
      `<ol start="3"><li><a href="${new URL('/pic.png', tab.page.url())}">pic</a></li></ol>` +
      '<blockquote>quoted</blockquote><pre>**raw**\n</pre>',
  );
  expect(await body('Fields').innerHTML()).toBe(
    `<dl><dt>note</dt><dd>${escaped}</dd><dt>items</dt><dd>[1,2]</dd></dl>`,
  );
  expect(await body('Broken').innerHTML()).toBe('"text"');
  expect(await tab.panel.locator('[part=body]').last().innerHTML()).toBe(`${escaped} **plain**`);
  expect(await tab.panel.getByRole('link').allTextContents()).toEqual(['safe', 'pic']);
  await expectAccessible(tab.page);
});

test('data that a template has escaped for Markdown shows as itself', async () => {
  const body = '[{{ a }}](https://example.com) **{{ a }}** _{{ a }}_ `{{ b }}`';
  const templates = { in_app: { title: 'Data', body, contentType: 'markdown' } };
  const ann = await user(await belfry.tenant({ accounts: false, scenes: { coupon: { ...SCENES.coupon, templates } } }));
  const data = { a: '[x](y) *2* _z_ ~~w~~ `c` \\', b: '`a``b' };
  await ann.send('', { data });
  const tab = await visit(`token="${ann.token}"`);
  await tab.open();
  const spans = () =>
    tab.panel.locator('[part=body] p *').evaluateAll((all) => all.map((each) => [each.localName, each.textContent]));
  await expect.poll(spans).toEqual([
    ['a', data.a],
    ['strong', data.a],
    ['em', data.a],
    ['code', data.b],
  ]);
});

test('a double click puts away one item, and putting away can be undone', async () => {
  const ann = await user();
  const first = await ann.send('A');
  for (const title of 'BC') await ann.send(title);
  await ann.api.ok('POST', `/v1/inbox/${first}/read`);
  const tab = await visit(`token="${ann.token}"`);
  const stored = async () => (await ann.inbox()).map(({ title, read }) => `${title}${read ? '' : '*'}`).join();
  async function undo(done, leaving) {
    await tab.panel.locator('[part=undo]').getByText(done).waitFor();
    expect(await stored()).toBe(leaving);
    await tab.panel.getByRole('button', { name: 'Undo' }).click();
    await expect.poll(stored).toBe('C*,B*,A');
    await expect.poll(async () => [await tab.titles(), await tab.unread()]).toEqual([[...'CBA'], [...'CB']]);
  }
  await tab.page.locator('[part=bell]').dblclick();
  await tab.item('C').getByRole('button', { name: 'Archive' }).dblclick();
  await undo('Archived', 'B*,A');
  await tab.press('A', 'Snooze');
  await tab.press('A', 'Tomorrow');
  await undo('Snoozed', 'C*,B*');
  await tab.panel.getByRole('button', { name: 'Mark all as read' }).click();
  await undo('Marked as read', 'C,B,A');
});

test('marking all as read can be undone for items that were not loaded too', async () => {
  const ann = await user();
  await ann.api.ok('POST', `/v1/inbox/${await ann.send('Read')}/read`);
  await ann.tenant.api.ok('POST', '/v1/announcements', { title: 'Sale', body: 'Now', audience: { users: [ann.id] } });
  await Promise.all(Array.from({ length: 22 }, (_, index) => ann.send(`Item ${index}`)));
  await expect.poll(ann.count).toBe(23);
  const tab = await visit(`token="${ann.token}"`);
  await tab.open();
  await expect.poll(async () => (await tab.titles()).length).toBe(20);
  await tab.panel.getByRole('button', { name: 'Mark all as read' }).click();
  await expect.poll(ann.count).toBe(0);
  await tab.panel.getByRole('button', { name: 'Undo' }).click();
  await expect.poll(async () => [await ann.count(), await tab.badge()]).toEqual([23, '23']);
});

test('what is snoozed has a view, and neither that nor the archive offers to mark all as read', async () => {
  const ann = await user();
  const [until, id] = [belfry.time(7200), await ann.send('Later')];
  await ann.api.ok('POST', `/v1/inbox/${id}/snooze`, { until });
  const tab = await visit(`token="${ann.token}"`);
  await tab.open();
  for (const state of ['archived', 'snoozed']) {
    await tab.panel.getByRole('combobox').selectOption(state);
    await tab.panel.getByRole('button', { name: 'Mark all as read' }).waitFor({ state: 'detached' });
  }
  await tab.item('Later').getByText('Until').waitFor();
  expect(await tab.badge()).toBe('');
  await tab.press('Later', 'Unsnooze');
  await tab.panel.getByRole('button', { name: 'Undo' }).waitFor();
  expect([await tab.titles(), await tab.badge(), await ann.count()]).toEqual([[], '1', 1]);
  await expectAccessible(tab.page);
  await tab.panel.getByRole('button', { name: 'Undo' }).click();
  await expect.poll(() => ann.inbox('?state=snoozed')).toMatchObject([{ id, snoozedUntil: until }]);
});

test('a lasting toast goes when its item is recalled, or read elsewhere', async () => {
  const ann = await user();
  const tab = await visit(`token="${ann.token}" toasts`);
  const toasts = () => tab.page.locator('[part=toast] [part=title]').allTextContents();
  const ids = [];
  for (const title of 'ABC') {
    ids.push(await ann.send(title, { priority: 'urgent' }));
    await expect.poll(toasts).toContain(title);
  }
  await ann.tenant.api.ok('POST', `/v1/notifications/${ids[0]}/recall`);
  await expect.poll(toasts).toEqual(['B', 'C']);
  await ann.api.ok('POST', `/v1/inbox/${ids[2]}/read`);
  await expect.poll(toasts).toEqual(['B']);
});

test('quiet hours are stored as they are typed, in the zone that is shown, or are said not to be', async () => {
  const ann = await user(undefined, { timezone: 'Asia/Tokyo' });
  await ann.api.ok('PATCH', '/v1/preferences', { quietHours: { from: '22:00', to: '08:00' } });
  const stored = async () => (await ann.api.ok('GET', '/v1/preferences')).quietHours;
  const tab = await visit(`token="${ann.token}"`, { context: await browser.context({ timezoneId: 'Europe/Paris' }) });
  const field = (name) => tab.panel.getByLabel(name, { exact: true });
  await tab.open();
  await tab.panel.getByRole('button', { name: 'Preferences' }).click();
  expect(await field('Time zone').inputValue()).toBe('Asia/Tokyo');

  await field('From').pressSequentially('0800A');
  await tab.panel.getByRole('alert').getByText('Not saved').waitFor();
  await field('To').pressSequentially('0500P');
  await expect.poll(stored).toEqual({ from: '08:00', to: '17:00', timezone: 'Asia/Tokyo' });
  await field('Time zone').selectOption('Europe/Paris');
  await expect.poll(stored).toEqual({ from: '08:00', to: '17:00', timezone: 'Europe/Paris' });
  expect([await field('From').inputValue(), await field('To').inputValue()]).toEqual(['08:00', '17:00']);
  expect(await tab.panel.getByRole('alert').count()).toBe(0);
});

test('following a link marks its item read, and the page can take the link over', async () => {
  const actions = [{ label: 'Track', link: '/track' }];
  const shop = await belfry.tenant({
    accounts: false,
    scenes: { coupon: { ...SCENES.coupon, templates: { in_app: { title: '{{ title }}', link: '/order', actions } } } },
  });
  const ann = await user(shop);
  await ann.send('One');
  await ann.send('Two');
  const tab = await visit(`token="${ann.token}"`);
  await tab.page.evaluate(() => {
    const route = (event) => {
      event.preventDefault();
      document.title = `${event.detail.item.title} ${event.detail.link}`;
    };
    addEventListener('belfry-open', route, { once: true });
  });
  await tab.open();
  await tab.item('Two').getByRole('link', { name: 'Track' }).click();
  expect(await tab.page.title()).toBe('Two /track');
  await tab.panel.waitFor({ state: 'hidden' });

  await tab.open();
  await tab.panel.getByRole('link', { name: 'One' }).click();
  await tab.page.waitForURL('**/order');
  await expect.poll(ann.count).toBe(0);
});

test('the keyboard alone opens the inbox, moves between tabs, archives and returns to the bell', async () => {
  const ann = await user();
  await ann.send('First', { scene: 'order' });
  await ann.send('Second', { scene: 'order' });
  const tab = await visit(`token="${ann.token}"`);
  const focus = () =>
    tab.page.evaluate(() => {
      const element = document.activeElement.shadowRoot?.activeElement;
      return element?.ariaLabel ?? element?.textContent;
    });
  async function press(...keys) {
    for (const key of keys) await tab.page.keyboard.press(key);
  }
  await press('Tab');
  await expect.poll(focus).toBe('Notifications, 2 unread');
  await press('Enter');
  await tab.panel.getByRole('tab', { name: 'Security' }).waitFor();
  await press('Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'ArrowRight');
  expect(await focus()).toBe('Orders 2');
  await expect.poll(tab.titles).toEqual(['Second', 'First']);
  await press('Tab', 'Tab', 'Tab', 'Tab');
  expect(await focus()).toBe('Archive');
  await press('Enter');
  await expect.poll(focus).toBe('First');
  await press('Escape');
  await expect.poll(focus).toBe('Notifications, 1 unread');
});

test('toasts follow priority: none, one that passes and one that stays', async () => {
  const ann = await user();
  const tab = await visit(`token="${ann.token}" toasts`);
  const toasts = () => tab.page.locator('[part=toast] [part=title]').allTextContents();
  for (const [index, priority] of ['low', 'urgent', 'normal'].entries()) {
    await ann.send(priority, { priority });
    await expect.poll(tab.badge).toBe(`${index + 1}`);
  }
  await expect.poll(toasts).toEqual(['urgent', 'normal']);
  await expectAccessible(tab.page);
  await tab.page.locator('belfry-inbox').evaluate(({ shadowRoot }) => {
    for (const animation of shadowRoot.getAnimations()) animation.finish();
  });
  await expect.poll(toasts).toEqual(['urgent']);
  await tab.page.getByRole('button', { name: 'Close' }).click();
  expect([await toasts(), await ann.count()]).toEqual([[], 3]);
});

test('preferences are stored as they are switched, and a refused change is shown and undone', async () => {
  const ann = await user();
  const context = await browser.context({ ...PHONE, colorScheme: 'dark', timezoneId: 'Asia/Shanghai' });
  const labels = JSON.stringify({ categories: { orders: '订单' } });
  const tab = await visit(`token="${ann.token}" theme="auto" labels='${labels}'`, { context, lang: 'zh-CN' });
  const orders = (name) => tab.panel.getByRole('group', { name: '订单' }).getByRole('checkbox', { name });
  await tab.open();
  await tab.panel.getByRole('button', { name: '通知设置' }).click();
  expect([await orders('邮件').isChecked(), await orders('短信').isChecked()]).toEqual([true, false]);
  expect(await tab.panel.getByRole('group', { name: 'Security' }).innerText()).toContain('重要通知始终发送');

  await orders('短信').check();
  await tab.panel.getByRole('switch', { name: '邮件' }).uncheck();
  await tab.panel.getByRole('group', { name: '免打扰' }).getByRole('switch').check();
  await tab.panel.getByLabel('开始').fill('23:30');
  await expect
    .poll(() => ann.api.ok('GET', '/v1/preferences'))
    .toEqual({
      channels: { email: false },
      categories: { orders: { sms: true } },
      quietHours: { from: '23:30', to: '08:00', timezone: 'Asia/Shanghai' },
    });
  expect(await orders('邮件').isDisabled()).toBe(true);

  await tab.page.route('**/v1/preferences', (route) => route.abort());
  await orders('短信').click();
  await tab.panel.getByText('保存失败').waitFor();
  await expect.poll(() => orders('短信').isChecked()).toBe(true);
  await tab.panel.getByLabel('开始').fill('21:15');
  await expect.poll(() => tab.panel.getByLabel('开始').inputValue()).toBe('23:30');
  await expectAccessible(tab.page);
  expect(await tab.panel.boundingBox()).toEqual({ x: 0, y: 0, ...PHONE.viewport });
});

test('scenes are switched singly under their names, and an unsubscribe shows what still arrives', async () => {
  const order = { ...SCENES.order, channels: ['email'] };
  const shop = await belfry.tenant({ scenes: { paid: order, coupon: { ...order, lane: 'marketing' } } });
  await shop.api.ok('PATCH', '/v1/display-names', {
    categories: { orders: { 'en-GB': 'Your orders', de: 'Bestellungen' } },
    scenes: { paid: 'Receipts', coupon: 'Coupons' },
  });
  const ann = await user(shop, { locale: 'de' });
  await ann.send('Coupon');
  await belfry.idle();
  await fetch(shop.sent('email').at(-1).headers['List-Unsubscribe'].slice(1, -1), { method: 'POST' });
  const tab = await visit(`token="${ann.token}"`);
  const email = (name) => tab.panel.getByRole('group', { name }).getByRole('checkbox').first();
  const checked = () => Promise.all(['Your orders', 'Receipts', 'Coupons'].map((name) => email(name).isChecked()));
  await tab.open();
  await tab.panel.getByRole('button', { name: 'Preferences' }).click();
  await tab.panel.getByText('Choose by message').click();
  expect([await checked(), await email('Coupons').isDisabled()]).toEqual([[true, true, false], true]);
  await expectAccessible(tab.page);

  for (const on of [false, true]) {
    await email('Your orders').setChecked(on);
    await expect.poll(checked).toEqual([on, on, false]);
  }

  await tab.panel.getByRole('button', { name: 'Subscribe again' }).click();
  await expect.poll(checked).toEqual([true, true, true]);
  await email('Receipts').uncheck();
  await expect
    .poll(() => ann.api.ok('GET', '/v1/preferences'))
    .toEqual({ channels: {}, categories: { orders: {} }, scenes: { paid: { email: false } } });
  await expect.poll(checked).toEqual([true, false, true]);
});

test('a banner shows as it is published, and stays away once dismissed', async () => {
  const ann = await user();
  const tab = await visit(`token="${ann.token}" toasts`);
  const banner = tab.page.locator('[part=banner]');
  const announcement = { title: 'Sale', body: 'Today', banner: true, audience: { users: [ann.id] } };
  const { id } = await ann.tenant.api.ok('POST', '/v1/announcements', announcement);
  await banner.getByText('Sale').waitFor();
  await expectAccessible(tab.page);
  await banner.getByRole('button', { name: 'Close' }).click();
  await expect.poll(async () => (await ann.tenant.api.ok('GET', `/v1/announcements/${id}`)).counts.dismissed).toBe(1);
  expect([await tab.page.locator('[part=banner], [part=toast]').count(), await tab.badge()]).toEqual([0, '']);
});

test('what needs acknowledging is asked for one at a time, can be put off, and is asked for on the next visit', async () => {
  const ann = await user();
  const audience = { users: [ann.id] };
  await ann.tenant.api.ok('POST', '/v1/announcements', { title: 'Fees', body: 'Lower', needAck: true, audience });
  await ann.tenant.api.ok('POST', '/v1/announcements', { title: 'Terms', body: 'New', needAck: true, audience });
  const pending = async () => (await ann.api.ok('GET', '/v1/inbox/highlights')).pending.map(({ title }) => title);
  const tab = await visit(`token="${ann.token}"`);
  const dialog = (name) => tab.page.getByRole('dialog', { name });
  await dialog('Terms').waitFor();
  await expectAccessible(tab.page);
  await tab.page.keyboard.press('Enter');
  await dialog('Terms').getByRole('button', { name: 'Acknowledge' }).dblclick();
  await dialog('Fees').waitFor();
  await tab.page.keyboard.press('Escape');
  await tab.open();
  await expect.poll(() => tab.item('Terms').innerText()).toContain('Acknowledged');
  expect(await tab.item('Fees').getByRole('button').allTextContents()).toEqual(['Fees', 'Acknowledge']);
  await expect.poll(ann.count).toBe(0);
  expect(await pending()).toEqual(['Fees']);

  await tab.page.reload();
  await dialog('Fees').getByRole('button', { name: 'Acknowledge' }).click();
  await expect.poll(pending).toEqual([]);
});

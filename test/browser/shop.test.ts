import { get } from 'node:http';
import { beforeAll, expect, test } from 'vitest';
import { seed } from '../../local/demo.ts';
import { openShop } from '../../local/shop/server.ts';
import { useBelfry } from '../support/belfry.ts';
import { expectAccessible, PHONE, useBrowser } from '../support/browser.ts';
import { inboxOn } from './inbox-host.ts';

const belfry = useBelfry();
const browser = useBrowser(belfry);

beforeAll(async () => {
  await seed(belfry.runtime);
  belfry.runtime.host(openShop(belfry.runtime, 'shop'));
});

test('paying rings the bell and sends the email and the SMS, and with SMS off it falls back to push', async () => {
  const page = await browser.open(belfry.runtime.httpUrl);
  const tab = inboxOn(page);
  const received = async () => (await page.locator('.messages .tag').allTextContents()).sort();
  const outcomes = () => page.getByRole('region', { name: 'Providers' }).getByRole('listitem').allTextContents();
  await page.getByRole('button', { name: 'Pay order' }).click();
  await expect.poll(async () => [await tab.badge(), await received()]).toEqual(['1', ['Email', 'SMS']]);

  await page.getByRole('switch', { name: 'SMS' }).uncheck();
  await expect.poll(() => belfry.runtime.standIns.isDown('sms')).toBe(true);
  await page.getByRole('button', { name: 'Pay order' }).click();
  await expect.poll(received).toEqual(['Email', 'Email', 'Push', 'SMS']);
  await expect.poll(outcomes).toEqual(['Inbox Delivered', 'Email Sent', 'SMS Failed', 'Push Sent']);
  await expectAccessible(page);

  await tab.open();
  await tab.panel.getByRole('link', { name: 'Order A-1003 is paid' }).click();
  await page.getByRole('heading', { name: 'Order A-1003' }).waitFor();
  await expect.poll(tab.badge).toBe('1');
  await page.getByRole('combobox', { name: 'Customer' }).selectOption('Bob');
  await expect.poll(async () => [await tab.badge(), await received()]).toEqual(['', []]);

  await page.getByRole('button', { name: '中文' }).click();
  await page.reload();
  await page.getByRole('heading', { name: '订单 A-1003' }).waitFor();
  expect(await page.getByRole('combobox', { name: '顾客' }).inputValue()).toBe('bob');
});

test('on a dark phone in Chinese, the page, the messages and the banner are Chinese', async () => {
  const page = await browser.open(belfry.runtime.httpUrl, { ...PHONE, locale: 'zh-CN', colorScheme: 'dark' });
  await page.getByRole('combobox').selectOption('Bob');
  await page.getByRole('button', { name: '支付订单' }).click();
  await page.getByText(/^订单 A-\d+ 已支付。$/).waitFor();
  await page.getByRole('button', { name: '发布公告' }).click();
  await page.locator('[part=banner]').getByText('本周末全场包邮').waitFor();
  await expectAccessible(page);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.viewport.width);
});

test('a notice opens its dialog as it arrives, and the console is one click away, signed in', async () => {
  const page = await browser.open(belfry.runtime.httpUrl);
  await expect.poll(inboxOn(page).isLive).toBe(true);
  await page.getByRole('button', { name: 'Send a notice' }).click();
  await page.getByRole('dialog', { name: 'Our returns policy' }).getByRole('button', { name: 'Acknowledge' }).click();
  const notices = () => belfry.operator('shop').ok('GET', '/v1/notices');
  await expect.poll(notices).toMatchObject({ items: [{ totals: { acknowledged: 1 } }] });

  const opening = page.context().waitForEvent('request', (request) => request.headers()['belfry-tenant'] === 'shop');
  await page.getByRole('link', { name: 'Open the console' }).click();
  const request = await opening;
  expect((await request.response()).status()).toBe(200);
  expect(request.frame().url()).not.toContain('key=');
});

test('only the shop’s own page is given the console link or a token', async () => {
  const ask = (path, headers = {}) =>
    new Promise((resolve) =>
      get(`${belfry.runtime.httpUrl}/_local/shop/${path}`, { headers }, (r) => resolve(r.resume())),
    );
  const { headers } = await ask('console', { 'sec-fetch-site': 'same-origin' });
  const fragment = new URLSearchParams(headers.location.replace('/console#', ''));
  expect(Object.fromEntries(fragment)).toEqual({ key: belfry.runtime.operatorKey, tenant: 'shop' });

  const others = [{ origin: 'http://other.example' }, { 'sec-fetch-site': 'same-site' }, { host: 'other.example' }];
  for (const path of ['console', 'token?user=alice']) {
    for (const other of others) expect((await ask(path, other)).statusCode).toBe(403);
  }
});

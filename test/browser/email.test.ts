import { expect, test } from 'vitest';
import { DEMO_ORDER, DEMO_SCENES } from '../../local/demo-data.ts';
import { useBelfry } from '../support/belfry.ts';
import { expectAccessible, useBrowser } from '../support/browser.ts';

const belfry = useBelfry({ shared: true });
const browser = useBrowser(belfry);

test.each([
  ['#0b6b5d', 'light', 1000, 'rgb(255, 255, 255)'],
  ['#ffd400', 'light', 320, 'rgb(255, 255, 255)'],
  ['#888', 'dark', 320, 'rgb(28, 33, 40)'],
])('the built-in layout in %s is legible in %s mode, and fits %i pixels', async (color, colorScheme, width, card) => {
  const { api } = await belfry.tenant({ brand: { color, address: '1 Example Street' }, accounts: false });
  const items = [{ name: 'W'.repeat(80), quantity: 1000, price: 1250.5 }];
  const scene = { ...DEMO_SCENES['order:paid'], lane: 'marketing' };
  const { channels } = await api.ok('POST', '/v1/scenes/preview', { scene, data: { ...DEMO_ORDER.data, items } });

  const page = await browser.open('about:blank', { colorScheme, viewport: { width, height: 800 } });
  await page.setContent(channels.email.content.html);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
  expect(await page.locator('.card').evaluate((cell) => getComputedStyle(cell).backgroundColor)).toBe(card);
  expect((await page.locator('.card').boundingBox()).width).toBe(Math.min(width, 600));
  expect(await page.locator('.preheader').isVisible()).toBe(false);
  // A mail program puts the message inside its own page's landmarks.
  await page.evaluate('document.body.innerHTML = "<main>" + document.body.innerHTML + "</main>"');
  await expectAccessible(page);
});

test("in Arabic and dark mode, a heading's link is legible, a quote is marked on the right, and the address keeps its order", async () => {
  const { api } = await belfry.tenant({ brand: { color: '#0b6b5d', address: '1 Example Street' }, accounts: false });
  const email = { subject: 'طلب', markdown: '## [طلب](https://example.com)\n\n> شكرا' };
  const scene = { lane: 'transactional', locale: 'ar', channels: ['email'], templates: { email } };
  const { channels } = await api.ok('POST', '/v1/scenes/preview', { scene });

  const page = await browser.open('about:blank', { colorScheme: 'dark' });
  await page.setContent(channels.email.content.html);
  const styleOf = (selector, name) =>
    page.locator(selector).evaluate((each, name) => getComputedStyle(each)[name], name);
  expect(await styleOf('h2 a', 'color')).toBe('rgb(158, 197, 255)');
  expect(await styleOf('blockquote', 'borderRightWidth')).toBe('3px');
  expect(await styleOf('.footer span', 'direction')).toBe('ltr');
});

import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';
import { expectAccessible, useBrowser } from '../support/browser.ts';

const belfry = useBelfry({ shared: true });
const browser = useBrowser(belfry);
const get = (path, headers = {}) => fetch(belfry.runtime.httpUrl + path, { headers });

test('a file comes gzipped or plain as asked, and not at all when the browser has it', async () => {
  const [gzipped, plain] = [await get('/console/main.js'), await get('/console/main.js', { 'accept-encoding': '' })];
  expect([gzipped, plain].map(({ headers }) => headers.get('content-encoding'))).toEqual(['gzip', null]);
  expect(await gzipped.text()).toBe(await plain.text());
  expect((await get('/console/main.js', { 'if-none-match': gzipped.headers.get('etag') })).status).toBe(304);
  expect((await get('/console/index.mjs')).status).toBe(404);
});

test('the console loads under its policy, which stops an inline script', async () => {
  const page = await browser.open(`${belfry.runtime.httpUrl}/console`);
  await page.getByRole('heading').first().waitFor();
  await expectAccessible(page);
  expect(browser.errors).toEqual([]);

  await page.evaluate(() => document.head.append(Object.assign(document.createElement('script'), { text: 'ran=1' })));
  await expect.poll(() => browser.errors).toEqual([expect.stringContaining('script-src')]);
  expect(await page.evaluate('window.ran')).toBeUndefined();
  browser.errors.length = 0;
});

test("the console's policy lets it upload to the stack's bucket", async () => {
  const shop = await belfry.tenant({ accounts: false });
  const { uploadUrl } = await shop.api.ok('POST', '/v1/lists/uploads', {});
  const page = await browser.open(`${belfry.runtime.httpUrl}/console`);
  const upload = async (url) => (await fetch(url, { method: 'PUT', body: 'user_id\nu1\n' })).status;
  expect(await page.evaluate(upload, uploadUrl)).toBe(200);
});

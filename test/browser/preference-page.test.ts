import { expect, test } from 'vitest';
import { openShop, person, scene, TEMPLATES } from '../flows/routing/shops.ts';
import { useBelfry } from '../support/belfry.ts';
import { expectAccessible, PHONE, useBrowser } from '../support/browser.ts';

const belfry = useBelfry({ shared: true });
const browser = useBrowser(belfry);
const NAME = 'Tea <b>& "Co"</b>';

/** Marketing and orders share a category. Gives the links in one marketing email. */
async function setUp(profile = {}) {
  const templates = { ...TEMPLATES, email: { subject: 'Sale', text: '{{ preferencesUrl }} {{ unsubscribeUrl }}' } };
  const shop = await openShop(belfry, scene(['email'], { lane: 'marketing', category: 'shop_news', templates }), {
    scenes: {
      paid: scene(['email', 'sms'], { lane: 'transactional', category: 'shop_news' }),
      code: scene(['sms'], { category: 'sign_in', critical: true }),
    },
    users: [person('u1', { timezone: 'Asia/Tokyo', ...profile })],
    name: NAME,
    brand: { color: '#ffd400', address: '1 Example Street' },
  });
  await shop.api.ok('PATCH', '/v1/display-names', {
    categories: { shop_news: { en: 'From <i>us</i> $&', 'zh-CN': '店铺消息' } },
    scenes: { s: 'Sales', paid: 'Receipts' },
  });
  await shop.send();
  const [preferencesUrl, unsubscribeUrl] = shop.sent()[0].text.trim().split(' ');
  return { shop, preferencesUrl, unsubscribeUrl, stored: () => shop.prefer({}) };
}

async function openWithoutScripts(url) {
  const page = await browser.open(url, { javaScriptEnabled: false });
  return {
    page,
    box: (name, channel) => page.getByRole('group', { name }).getByRole('checkbox', { name: channel }).first(),
    press: (name) => Promise.all([page.waitForEvent('load'), page.getByRole('button', { name }).click()]),
    said: () => page.getByRole('status').innerText(),
  };
}

test('with no scripts, a user saves channels, scenes and quiet hours, overwrites nothing newer, and undoes it', async () => {
  const { shop, preferencesUrl, stored } = await setUp();
  const { page, box, press, said } = await openWithoutScripts(preferencesUrl);
  expect(await page.getByRole('banner').innerText()).toBe(NAME);
  expect(await page.locator('legend').allTextContents()).toEqual([
    'Channels',
    'From <i>us</i> $&',
    'Receipts',
    'Sales',
    'Sign in',
    'Quiet hours',
  ]);
  await press('Save');
  expect(await said()).toBe('Nothing was changed.');

  await shop.prefer({ scenes: { s: { email: false } } });
  await box('Channels', 'SMS').uncheck();
  await box('Receipts', 'Email').uncheck();
  await box('Quiet hours', 'Hold').check();
  await page.getByLabel('To', { exact: true }).fill('06:30');
  await press('Save');
  expect(await stored()).toEqual({
    channels: { sms: false },
    categories: {},
    scenes: { s: { email: false }, paid: { email: false } },
    quietHours: { from: '22:00', to: '06:30', timezone: 'Asia/Tokyo' },
  });
  expect([await box('Sales', 'Email').isChecked(), await box('Receipts', 'SMS').isDisabled()]).toEqual([false, true]);

  await press('Undo');
  expect(await said()).toBe('Undone.');
  expect(await stored()).toEqual({ channels: {}, categories: {}, scenes: { s: { email: false }, paid: {} } });
});

test('quiet hours that cannot be saved stay as typed and say so, and the rest is saved', async () => {
  const { preferencesUrl, stored } = await setUp();
  const { page, box, press } = await openWithoutScripts(preferencesUrl);
  await box('Channels', 'SMS').uncheck();
  await box('Quiet hours', 'Hold').check();
  await page.getByLabel('From', { exact: true }).fill('08:00');
  await press('Save');
  expect(await page.getByRole('alert').innerText()).toContain('not saved');
  expect(await stored()).toEqual({ channels: { sms: false }, categories: {} });
  await page.getByLabel('To', { exact: true }).fill('17:00');
  await press('Save');
  expect((await stored()).quietHours).toMatchObject({ from: '08:00', to: '17:00' });
});

test('unsubscribing asks first, leads to the page, shows that receipts still come, and can be undone', async () => {
  const { shop, unsubscribeUrl, stored } = await setUp();
  const arriving = async () => {
    const states = [await shop.states(await shop.send()), await shop.states(await shop.send({ scene: 'paid' }))];
    return states.map(([email]) => email === 'email sent');
  };
  const { page, box, press, said } = await openWithoutScripts(unsubscribeUrl);
  const shown = () => Promise.all(['Sales', 'Receipts'].map((name) => box(name, 'Email').isChecked()));
  expect(await page.getByRole('heading').innerText()).toContain('“From <i>us</i> $&”');
  expect(await stored()).toEqual({ channels: {}, categories: {} });

  await press('Unsubscribe');
  expect(await said()).toContain('You are unsubscribed');
  expect(await box('From', 'Email').isChecked()).toBe(true);
  for (const [button, expected] of [
    [undefined, [false, true]],
    ['Undo', [true, true]],
  ]) {
    if (button) await press(button);
    expect([await shown(), await arriving()]).toEqual([expected, expected]);
  }

  await fetch(unsubscribeUrl, { method: 'POST' });
  await page.goto(unsubscribeUrl);
  await page.getByRole('link', { name: 'Manage all preferences' }).click();
  for (const [button, expected] of [
    ['Subscribe again', [true, true]],
    ['Undo', [false, true]],
  ]) {
    await press(button);
    expect([await shown(), await arriving()]).toEqual([expected, expected]);
  }

  // Wanting receipts again is not wanting marketing again.
  for (const on of [false, true]) {
    await box('From', 'Email').setChecked(on);
    await press('Save');
    expect(await arriving()).toEqual([false, on]);
  }
  await press('Undo');
  expect(await arriving()).toEqual([false, false]);
});

test("it is in the user's language and the tenant's colour, fits a phone, and explains a broken link", async () => {
  const { preferencesUrl } = await setUp({ locale: 'zh-CN' });
  for (const colorScheme of ['light', 'dark']) {
    const page = await browser.open(preferencesUrl, { ...PHONE, colorScheme, locale: 'de-DE' });
    await page.getByRole('group', { name: '店铺消息' }).waitFor();
    await page.getByRole('checkbox', { name: '非紧急' }).check();
    const save = page.getByRole('button', { name: '保存' });
    expect(await save.evaluate((button) => getComputedStyle(button).backgroundColor)).toBe('rgb(255, 212, 0)');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.viewport.width);
    await expectAccessible(page);
    await page.goto(preferencesUrl.slice(0, -5));
    expect(await page.getByRole('heading').innerText()).toContain('unvollständig');
  }
});

test('a category that is switched off and on again opts in to nothing, and an opt-in scene has its own switch', async () => {
  const { shop, preferencesUrl } = await setUp();
  const optIn = (channel, category) => scene([{ channel, optIn: true }], { lane: 'marketing', category });
  await shop.api.ok('PUT', '/v1/scenes/weekly', optIn('email', 'shop_news'));
  for (const code of ['tips', 'deals']) await shop.api.ok('PUT', `/v1/scenes/${code}`, optIn('email', 'extras'));
  await shop.api.ok('PATCH', '/v1/display-names', { scenes: { tips: 'Tips', deals: 'Deals' } });
  const { box, press } = await openWithoutScripts(preferencesUrl);
  async function save(on, ...names) {
    for (const name of names) await box(name, 'Email').setChecked(on);
    await press('Save');
  }
  const arrives = async (code) => (await shop.states(await shop.send({ scene: code })))[0] === 'email sent';

  await save(true, 'Tips');
  await save(false, 'From', 'Extras');
  await save(true, 'From', 'Extras');
  const arrived = [await arrives('paid'), await arrives('weekly'), await arrives('tips'), await arrives('deals')];
  expect(arrived).toEqual([true, false, true, false]);
  await save(true, 'Weekly');
  expect(await arrives('weekly')).toBe(true);
});

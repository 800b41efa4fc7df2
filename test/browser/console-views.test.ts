import { expect, test } from 'vitest';
import { expectAccessible, PHONE } from '../support/browser.ts';
import { button, field, MARKUP, see, useConsole, visit } from './console-rig.ts';

const { belfry, signIn, shop: openShop } = useConsole();

const LISTS = [
  'overview',
  'notifications?user=alice',
  'scenes',
  'layouts',
  'partials',
  'announcements',
  'notices',
  'tasks',
  'failures',
  'refused-events',
  'dead-letters',
  'users',
  'suppressions',
  'providers',
  'keys',
  'audit',
  'settings',
  'tenants',
];
const FORMS = ['scenes?new', 'partials?new', 'announcements?new', 'notices?new', 'tasks?new'];
const LONG = `${MARKUP} ${'W'.repeat(60)}`;

/** A tenant with something in every view, and the addresses of them all. */
async function busyShop() {
  const shop = await openShop();
  const post = (path, body) => shop.api.ok('POST', `/v1/${path}`, body);
  const wording = { title: LONG, body: LONG, audience: { all: true } };
  belfry.runtime.standIns.script({ channel: 'email' }, 'bad_message');
  const { notifications } = await post('notifications', {
    scene: 'order:paid',
    to: 'alice',
    bizId: LONG,
    data: { orderNo: LONG },
  });
  await belfry.idle();
  const [announcement, notice, task] = await Promise.all([
    post('announcements', wording),
    post('notices', wording),
    post('tasks', { scene: 'marketing:coupon', name: LONG, audience: { users: ['alice', LONG] } }),
    post('users', { users: [{ id: 'alice', attributes: { note: LONG } }] }),
    post('suppressions', { channel: 'app_push', address: LONG }),
    post('keys', { name: MARKUP }),
    shop.putEvent(LONG, { to: 'alice' }),
  ]);
  await belfry.advance(60);
  const items = [
    `notifications/${notifications[0].id}`,
    'scenes/order:paid',
    'layouts/default',
    `announcements/${announcement.id}`,
    `notices/${notice.id}`,
    `tasks/${task.id}`,
    'users/alice',
  ];
  return { tenant: shop.id, views: [...LISTS, ...FORMS, ...items] };
}
let busy: ReturnType<typeof busyShop>;

/** Opens a view and waits until the one before it has gone. */
async function open(page, view: string) {
  await page.evaluate(() => document.querySelector('h1').setAttribute('data-left', ''));
  await visit(page, view);
  await page.locator('h1:not([data-left])').waitFor();
}
const loaded = (page) => page.waitForFunction(() => !document.querySelector('.skeleton'));

test.each([
  ['in English, light, on a desktop', { locale: 'en-US', colorScheme: 'light' }, 'en'],
  ['in Chinese, dark, on a phone', { locale: 'zh-CN', colorScheme: 'dark', ...PHONE }, 'zh-CN'],
])(
  "%s, every view passes axe, fits the screen and shows users' text as text",
  async (_, options, language) => {
    busy ??= busyShop();
    const { tenant, views } = await busy;
    const page = await signIn(belfry.runtime.operatorKey, 'nowhere', { tenant, ...options });
    await see(page, /^(Page not found|页面不存在)$/);
    expect(await page.evaluate('[document.documentElement.lang, document.documentElement.dataset.theme]')).toEqual([
      language,
      options.colorScheme,
    ]);
    for (const view of views) {
      await open(page, view);
      await loaded(page);
      const found = await page.evaluate(() => ({
        faults: [...document.querySelectorAll('[role=alert], main img, main b')].map((each) => each.outerHTML),
        overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
      }));
      expect(found, view).toEqual({ faults: [], overflow: 0 });
      await expectAccessible(page);
    }
  },
  240_000,
);

test('on a small laptop, every table stays inside its card', async () => {
  busy ??= busyShop();
  const { tenant } = await busy;
  const page = await signIn(belfry.runtime.operatorKey, 'nowhere', { tenant, viewport: { width: 1130, height: 700 } });
  await see(page, 'Page not found');
  for (const view of LISTS) {
    await open(page, view);
    await loaded(page);
    const jutting = await page
      .locator('.card table')
      .evaluateAll((tables) => tables.filter((table) => table.offsetWidth > table.closest('.card').offsetWidth).length);
    expect(jutting, view).toBe(0);
  }
});

test('every list shows that it is loading, then its error, and recovers to its empty state', async () => {
  const { id: tenant } = await belfry.tenant({ accounts: false });
  const page = await signIn(belfry.runtime.operatorKey, 'nowhere', { tenant });
  await see(page, 'Page not found');
  let outage: PromiseWithResolvers<void> | undefined;
  await page.route('**/v1/**', (route) =>
    outage ? outage.promise.then(() => route.fulfill({ status: 503 })) : route.continue(),
  );
  for (const view of LISTS) {
    outage = Promise.withResolvers();
    await open(page, view);
    await page.getByRole('progressbar', { name: 'Loading' }).first().waitFor();
    outage.resolve();
    await loaded(page);
    await see(page, 'The server could not finish this.');
    outage = undefined;
    await button(page, 'Try again').evaluateAll((buttons) => buttons.map((each) => each.click()));
    await expect.poll(() => page.getByRole('alert').count(), { message: view }).toBe(0);
    if (!['layouts', 'providers', 'keys', 'audit', 'settings', 'tenants'].includes(view))
      await page.locator('.empty').first().waitFor();
  }
});

test('on a phone the menu opens, and a chosen language and theme outlast a reload', async () => {
  const shop = await belfry.tenant({ accounts: false });
  const page = await signIn(shop.apiKey, undefined, PHONE);
  await button(page, 'Menu').click();
  expect(await page.getByRole('link', { name: /Tenants|Dead letters/ }).count()).toBe(0);
  await field(page, 'Theme').selectOption('dark');
  await field(page, 'Language').selectOption('zh-CN');
  await button(page, '退出登录').waitFor();
  await expectAccessible(page);
  await page.getByRole('link', { name: '场景' }).click();
  await page.locator('main:focus').waitFor();
  await page.reload();
  await see(page, '还没有场景');
  expect([await page.title(), await page.locator('html').getAttribute('data-theme')]).toEqual([
    '场景 · Belfry',
    'dark',
  ]);
});

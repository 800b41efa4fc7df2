import { expect, test } from 'vitest';
import { inboxOn, useHost } from './inbox-host.ts';

const { browser, user, pageWith, serve, visit } = useHost();

/** Sends a notice, and waits until it is in the inbox. */
async function notify(to, title, more = {}) {
  const { id } = await to.tenant.api.ok('POST', '/v1/notices', {
    title,
    body: 'Text',
    audience: { users: [to.id] },
    ...more,
  });
  await expect.poll(() => pendingOf(to)).toContain(title);
  return id;
}
const pendingOf = async ({ api }) => (await api.ok('GET', '/v1/inbox/highlights')).pending.map(({ title }) => title);
const knownTo = (page) => page.evaluate(() => document.querySelector('belfry-inbox')?.inbox?.getState().pending.length);
const modals = (page) => page.locator('dialog[open]').count();

test.each([
  ['a hidden menu', 'nav', { hidden: true }, { hidden: false }],
  ['a closed disclosure', 'details', { open: false }, { open: true }],
])('inside %s a notice waits, and never locks the page', async (_, tag, closed, opened) => {
  const ann = await user();
  await notify(ann, 'Terms');
  const page = await browser.open(pageWith(undefined));
  await page.evaluate(
    ([tag, closed, token]) => {
      const holder = Object.assign(document.createElement(tag), closed);
      holder.append(Object.assign(document.createElement('belfry-inbox'), { token }));
      document.body.append(holder);
    },
    [tag, closed, ann.token],
  );
  const turn = (state) => page.locator(tag).evaluate((holder, each) => void Object.assign(holder, each), state);
  await expect.poll(() => knownTo(page)).toBe(1);
  expect(await modals(page)).toBe(0);

  for (const dialog of ['Terms', 'Notifications']) {
    await turn(opened);
    // Not by role yet: reading styles just as a disclosure opens can leave Chromium showing it closed.
    await expect.poll(() => modals(page)).toBe(1);
    if (dialog === 'Notifications') {
      await page.getByRole('button', { name: 'Later' }).click();
      await inboxOn(page).open();
    }
    await page.getByRole('dialog', { name: dialog }).waitFor();
    await turn(closed);
    await expect.poll(() => modals(page)).toBe(0);
    await page.getByRole('heading', { name: 'Host' }).click();
  }
});

test('inside a menu that is only made invisible, a notice can be seen and answered', async () => {
  const ann = await user();
  const { page } = await visit(`token="${ann.token}"`);
  await page.locator('main').evaluate(({ style }) => {
    Object.assign(style, { visibility: 'hidden', pointerEvents: 'none', opacity: 0 });
  });
  await notify(ann, 'Terms');
  await page.getByRole('button', { name: 'Acknowledge' }).click();
  await expect.poll(() => pendingOf(ann)).toEqual([]);
});

test('the notice being read stays as others arrive, and its successor cannot be acknowledged at once', async () => {
  const ann = await user();
  await notify(ann, 'First');
  const { page } = await visit(`token="${ann.token}"`);
  const dialog = page.getByRole('dialog', { name: 'First' });
  await dialog.waitFor();
  await notify(ann, 'Second');
  await dialog.getByText('1 / 2').waitFor();
  await expect.poll(() => dialog.getByRole('button', { name: 'Acknowledge' }).isEnabled()).toBe(true);
  const next = await dialog.evaluate(async (element) => {
    element.querySelector('.primary').click();
    await new Promise((resolve) => setTimeout(resolve));
    return [element.querySelector('h2').textContent, element.querySelector('.primary').disabled];
  });
  expect(next).toEqual(['Second', true]);
  await expect.poll(() => pendingOf(ann)).toEqual(['Second']);
});

test('a reminder asks again for what was put off', async () => {
  const ann = await user();
  const id = await notify(ann, 'Terms');
  const { page } = await visit(`token="${ann.token}"`);
  await page.getByRole('button', { name: 'Later' }).click();
  await expect.poll(ann.count).toBe(0);
  expect(await modals(page)).toBe(0);
  await ann.tenant.api.ok('POST', `/v1/notices/${id}/remind`, {});
  await page.getByRole('dialog', { name: 'Terms' }).waitFor();
});

test("no notice covers the page that a notice's link leads to, and each is asked for on the way back", async () => {
  const ann = await user();
  const terms = pageWith(`token="${ann.token}"`);
  const redirect = serve(`<meta http-equiv="refresh" content="0; url=${terms}">`);
  await notify(ann, 'Older');
  await notify(ann, 'Terms', { contentType: 'markdown', body: `[Page](${redirect}) [Section](#terms)` });
  const { page } = await visit(`token="${ann.token}"`);
  const start = page.url();
  for (const [name, url] of [
    ['Section', `${start}#terms`],
    ['Page', terms],
  ]) {
    await page.getByRole('dialog', { name: 'Terms' }).getByRole('link', { name }).click();
    await page.waitForURL(url);
    await expect.poll(() => knownTo(page)).toBe(2);
    expect(await modals(page)).toBe(0);
    await page.goBack();
  }
  await page.getByRole('dialog', { name: 'Terms' }).waitFor();
});

test.each([
  ['a middle click', { button: 'middle' }],
  ['a click with the control key', { modifiers: ['ControlOrMeta'] }],
])("%s opens a notice's link in a tab with no dialog, and this tab goes on asking", async (_, how) => {
  const [ann, context] = [await user(), await browser.context()];
  await notify(ann, 'Terms', { contentType: 'markdown', body: `[Page](${pageWith(`token="${ann.token}"`)})` });
  const { page } = await visit(`token="${ann.token}"`, { context });
  const [opened] = await Promise.all([context.waitForEvent('page'), page.getByRole('link').click(how)]);
  await opened.locator('[part=bell]').waitFor();
  await expect.poll(() => knownTo(opened)).toBe(1);
  expect([await modals(opened), await modals(page)]).toEqual([0, 1]);
});

test("a notice's mail link leaves the dialog up", async () => {
  const ann = await user();
  await notify(ann, 'Terms', { contentType: 'markdown', body: '[Write to us](mailto:help@example.com)' });
  const { page } = await visit(`token="${ann.token}"`);
  // Last of all, so that no mail program is started.
  await page.evaluate(() => addEventListener('click', (event) => event.preventDefault()));
  await page.getByRole('link').click();
  await expect.poll(ann.count).toBe(0);
  expect(await modals(page)).toBe(1);
});

test('a notice that arrives in an open feed cannot be acknowledged at once', async () => {
  const ann = await user();
  const tab = await visit(`token="${ann.token}" notices="false"`);
  await tab.open();
  await tab.panel.evaluate((panel) =>
    new MutationObserver(() => {
      window.firstDisabled ??= panel.querySelector('.primary')?.disabled;
    }).observe(panel, { childList: true, subtree: true }),
  );
  await notify(ann, 'Terms');
  await tab.press('Terms', 'Acknowledge');
  expect(await tab.page.evaluate('firstDisabled')).toBe(true);
  await expect.poll(() => pendingOf(ann)).toEqual([]);
});

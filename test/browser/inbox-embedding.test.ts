import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { createInbox } from '../../clients/inbox/client.ts';
import { inboxOn, useHost } from './inbox-host.ts';

const { belfry, browser, user, pageWith, serve, serveApp, visit } = useHost();
const source = async (path) => (await fetch(belfry.runtime.httpUrl + path)).text();

/** Runs a small app of the page's own, with the framework that it imports. */
async function runApp(page, contents: string) {
  const stdin = { contents, resolveDir: import.meta.dirname };
  const { outputFiles } = await build({ stdin, bundle: true, write: false });
  await page.evaluate(outputFiles[0].text);
}

test('the element is at most 21,000 bytes gzipped, and loads only its preferences, when they are opened', async () => {
  expect(gzipSync(await source('/inbox.js')).length).toBeLessThanOrEqual(21_000);
  const [ann, context, loaded] = [await user(), await browser.context(), []];
  context.on('request', (request) => request.resourceType() === 'fetch' || loaded.push(request.resourceType()));
  const tab = await visit(`token="${ann.token}"`, { context });
  await tab.open();
  await tab.panel.getByText('Nothing here').waitFor();
  expect(loaded).toEqual(['document', 'script']);

  await context.route('**/inbox-preferences.js*', (route) => route.abort(), { times: 1 });
  await tab.panel.getByRole('button', { name: 'Preferences' }).click();
  await tab.panel.getByRole('button', { name: 'Try again' }).click();
  await tab.panel.getByText('Quiet hours').waitFor();
  expect(loaded).toEqual(['document', 'script', 'script', 'script']);
});

test('from the package it sends nothing until it has api-url, and says so', async () => {
  const [ann, context, calls] = [await user(), await browser.context(), []];
  await ann.send('One');
  context.on('request', (request) => request.resourceType() === 'fetch' && calls.push(request.url()));
  // The site's own bundle has the name of the hosted script.
  const app = await serveApp("import 'belfry/inbox';", 'inbox');
  const tab = inboxOn(await context.newPage());
  await tab.page.goto(serve(`<script type="module" src="${app}"></script><belfry-inbox token="${ann.token}">`));
  const refusal = expect.stringContaining('set api-url');
  await expect.poll(() => browser.errors).toEqual([refusal]);
  for (const apiUrl of ['', 'undefined']) await tab.set({ apiUrl });
  await expect.poll(() => browser.errors).toEqual([refusal, refusal]);
  browser.errors.length = 0;
  expect(calls).toEqual([]);
  expect(() => createInbox({ token: ann.token })).toThrow('apiUrl');

  await tab.set({ apiUrl: belfry.runtime.httpUrl });
  await expect.poll(tab.badge).toBe('1');
  await tab.open();
  await tab.panel.getByRole('button', { name: 'Preferences' }).click();
  await tab.panel.getByText('Quiet hours').waitFor();
});

test('every attribute can be set as a property', async () => {
  const [ann, ben, context] = [await user(), await user(), await browser.context()];
  await ben.send('One');
  await ben.tenant.api.ok('POST', '/v1/announcements', {
    title: 'Sale',
    body: 'Now',
    banner: true,
    audience: { users: [ben.id] },
  });
  let signedIn = ann;
  await context.route('**/token', (route) => route.fulfill({ json: { token: signedIn.token } }));
  const tab = await visit('', { context, live: false });
  await tab.set({ tokenUrl: '/token', user: ann.id, theme: 'dark' });
  await expect.poll(tab.isLive).toBe(true);
  signedIn = ben;
  await tab.set({ user: ben.id });
  await tab.page.locator('[part=banner]').waitFor();
  await tab.set({ banners: false });
  await tab.page.locator('[part=banner]').waitFor({ state: 'detached' });
  expect([await tab.badge(), await tab.page.locator('belfry-inbox').getAttribute('theme')]).toEqual(['2', 'dark']);
});

test.each(['/inbox.js', '/inbox-client.js'])('a server can import %s, and then exits', async (path) => {
  const input = `${await source(path)}\nconsole.log('imported')`;
  expect(execFileSync(process.execPath, ['--input-type=module'], { input, encoding: 'utf8' })).toBe('imported\n');
});

test('the headless client works with no page', async () => {
  const ann = await user();
  const inbox = createInbox({ apiUrl: belfry.runtime.httpUrl, getToken: () => ann.token });
  onTestFinished(inbox.close);
  inbox.show({ state: 'unread' });
  const id = await ann.send('One');
  await expect.poll(inbox.getState).toMatchObject({ live: true, count: { unread: 1 }, items: [{ id }] });
  await inbox.markRead(id);
  expect([inbox.getState().items, await ann.count()]).toEqual([[], 0]);
  await expect(inbox.acknowledge(id)).rejects.toMatchObject({ status: 409 });
});

test('in a Preact app it survives new props on each render, follows the user, and lets go when unmounted', async () => {
  const [ann, ben] = [await user(), await user()];
  await ann.send('One');
  const tab = inboxOn(await browser.open(pageWith(undefined, { script: 'type="module"' })));
  const sockets = [];
  tab.page.on('websocket', (socket) => sockets.push(socket));
  await runApp(
    tab.page,
    `import { h, render } from 'preact';
    window.show = (user, token) => render(user && h('belfry-inbox', {
      user, getToken: async () => token, labels: { inbox: 'Bell' }, toasts: false,
      'onbelfry-count': (event) => { document.title = event.detail.unread },
    }), document.querySelector('main'));`,
  );
  const show = ({ id, token }) => tab.page.evaluate((args) => window.show(...args), [id, token]);

  await show(ann);
  await tab.page.getByRole('button', { name: 'Bell, 1 unread' }).waitFor();
  await show(ann);
  await ann.send('Two');
  await expect.poll(() => tab.page.title()).toBe('2');
  expect(sockets.length).toBe(1);

  await show(ben);
  expect([await tab.page.title(), await tab.badge()]).toEqual(['0', '']);
  await expect.poll(tab.isLive).toBe(true);
  await show({});
  await expect.poll(() => sockets.map((socket) => socket.isClosed())).toEqual([true, true]);
});

test('properties set before the script has loaded count, and a moved element keeps its socket', async () => {
  const [ann, context, script] = [await user(), await browser.context(), Promise.withResolvers()];
  await ann.send('One');
  await context.route('**/inbox.js', (route) => script.promise.then(() => route.continue()));
  const tab = inboxOn(await context.newPage());
  await tab.page.goto(pageWith('', { script: 'async' }), { waitUntil: 'domcontentloaded' });
  await tab.set({ token: ann.token, labels: { inbox: 'Bell' } });
  script.resolve();
  await tab.page.getByRole('button', { name: 'Bell, 1 unread' }).waitFor();

  const kept = await tab.page.locator('belfry-inbox').evaluate(async (element) => {
    const { inbox } = element;
    document.body.prepend(element);
    await new Promise(requestAnimationFrame);
    return element.inbox === inbox;
  });
  expect(kept).toBe(true);
});

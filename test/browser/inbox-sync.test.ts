import pMap from 'p-map';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/browser.ts';
import { useHost } from './inbox-host.ts';

const { belfry, browser, user, visit } = useHost();

const UNAVAILABLE = { status: 503, json: {}, headers: { 'access-control-allow-origin': '*' } };

/** Puts the test between a profile's pages and the socket API. */
async function withSockets() {
  const context = await browser.context();
  const network = { context, blocked: false, deaf: false, open: new Set() };
  await context.routeWebSocket(/token=/, (socket) => {
    if (network.blocked) return socket.close();
    socket.connectToServer().onMessage((message) => network.deaf || socket.send(message));
    network.open.add(socket);
  });
  return network;
}

function requestsOf(context) {
  const requests = [];
  context.on('request', (request) => requests.push(`${request.method()} ${new URL(request.url()).pathname}`));
  return requests;
}

test('after a dropped socket and a failed catch-up, each missed item appears once', async () => {
  const [ann, network] = [await user(), await withSockets()];
  const tab = await visit(`token="${ann.token}"`, network);
  await tab.open();
  await tab.panel.getByText('Nothing here').waitFor();
  network.blocked = true;
  for (const socket of network.open) await socket.close();
  for (const title of ['A', 'B', 'C']) await ann.send(title);
  await belfry.idle();

  const refused = new Set();
  await tab.page.route(/inbox(\/count|\?)/, (route) => {
    const { pathname } = new URL(route.request().url());
    return refused.has(pathname) ? route.continue() : refused.add(pathname) && route.fulfill(UNAVAILABLE);
  });
  network.blocked = false;
  await expect
    .poll(async () => [refused.size, await tab.titles(), await tab.badge()])
    .toEqual([2, ['C', 'B', 'A'], '3']);
  expect(await tab.panel.getByRole('alert').count()).toBe(0);
});

test.each([
  ['with Web Locks share one socket', true, 1],
  ['without Web Locks have a socket each', false, 3],
])('three tabs %s, and agree after a read and after the first closes', async (_, locks, sockets) => {
  const [ann, network] = [await user(), await withSockets()];
  if (!locks) await network.context.addInitScript(() => delete Navigator.prototype.locks);
  const tabs = [];
  for (const _ of [1, 2, 3]) tabs.push(await visit(`token="${ann.token}"`, network));
  const badges = () => Promise.all(tabs.map((tab) => tab.badge()));
  expect(network.open.size).toBe(sockets);

  await ann.send('One');
  await expect.poll(badges).toEqual(['1', '1', '1']);
  for (const tab of tabs) await tab.open();
  await tabs[1].press('One', 'Mark as read');
  await expect.poll(badges).toEqual(['', '', '']);
  await tabs.shift().page.close();
  await ann.send('Two');
  await expect.poll(badges).toEqual(['1', '1']);
  for (const tab of tabs) await expect.poll(tab.titles).toEqual(['Two', 'One']);
});

test('a tab takes the socket over from one that holds the lock and does not answer', async () => {
  const [ann, context] = [await user(), await browser.context()];
  const asleep = await visit(`token="${ann.token}"`, { context });
  await asleep.page.evaluate(() => {
    BroadcastChannel.prototype.postMessage = () => {};
  });
  const tab = await visit(`token="${ann.token}"`, { context });
  await ann.send('One');
  await expect.poll(async () => [await tab.badge(), await asleep.badge()]).toEqual(['1', '1']);
});

test('an arrival costs one request, which a hidden tab shares', async () => {
  const [ann, context] = [await user(), await browser.context()];
  await ann.send('One');
  await belfry.idle();
  const tabs = [await visit(`token="${ann.token}"`, { context }), await visit(`token="${ann.token}"`, { context })];
  const badges = () => Promise.all(tabs.map((tab) => tab.badge()));
  await expect.poll(badges).toEqual(['1', '1']);
  await tabs[0].page.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true });
    // Browsers throttle a hidden tab's timers. Here its long ones never fire, however slow the other tab is.
    const { setTimeout } = window;
    window.setTimeout = (run, ms) => (ms < 1000 ? setTimeout(run, ms) : 0);
  });

  const requests = requestsOf(context);
  await ann.send('Two');
  await expect.poll(badges).toEqual(['2', '2']);
  expect(requests).toEqual(['GET /v1/inbox/count']);
});

test('when the user changes, neither a late answer nor a new item of the last user appears', async () => {
  const [ann, ben] = [await user(), await user()];
  for (const title of ['A1', 'A2', 'A3', 'A4']) await ann.send(title);
  await ben.send('B1');
  const tab = await visit(`token="${ann.token}" toasts`);
  await expect.poll(tab.badge).toBe('4');

  const [held, released] = [[], Promise.withResolvers()];
  await tab.page.route(/inbox(\/count|\?)/, async (route) => {
    if (route.request().headers().authorization !== `Bearer ${ann.token}`) return route.continue();
    const response = await route.fetch();
    held.push(released.promise.then(() => route.fulfill({ response })));
  });
  await tab.open();
  await expect.poll(() => held.length).toBe(2);
  await tab.set({ token: ben.token });
  await tab.page.evaluate(() => {
    const { inbox } = document.querySelector('belfry-inbox');
    window.seen = '';
    inbox.subscribe((state) => {
      window.seen += `${JSON.stringify(state)}\n`;
    });
  });
  await expect.poll(async () => [await tab.titles(), await tab.badge()]).toEqual([['B1'], '1']);

  released.resolve();
  await Promise.all(held);
  await ann.send('A5');
  await ben.send('B2');
  await expect.poll(async () => [await tab.titles(), await tab.badge()]).toEqual([['B2', 'B1'], '2']);
  expect(await tab.page.evaluate('seen')).not.toMatch(/"A\d"|"unread":[45]/);

  await tab.set({ token: '' });
  await tab.panel.getByText('Sign in').waitFor();
  expect([await tab.titles(), await tab.badge()]).toEqual([[], '']);
});

test('the badge, the count and the unread list agree through a double read, a delete and a mark-unread', async () => {
  const ann = await user();
  const ids = [];
  for (const title of 'ABCDE') ids.push(await ann.send(title));
  const tab = await visit(`token="${ann.token}"`);
  const agreeOn = (count) =>
    expect
      .poll(async () => [Number(await tab.badge()), await ann.count(), (await tab.unread()).length])
      .toEqual([count, count, count]);
  await tab.open();
  await agreeOn(5);
  await tab.page.evaluate((id) => {
    const { inbox } = document.querySelector('belfry-inbox');
    return Promise.all([inbox.markRead(id), inbox.markRead(id)]);
  }, ids[0]);
  await agreeOn(4);
  await tab.press('B', 'Delete');
  await tab.press('B', 'Delete for good');
  await agreeOn(3);
  await tab.press('A', 'Mark as unread');
  await agreeOn(4);

  await tab.page.route('**/read', (route) => route.fulfill(UNAVAILABLE));
  await tab.press('C', 'Mark as read');
  await tab.panel.getByText('not saved').waitFor();
  await agreeOn(4);
});

test('mark all read with one page loaded clears all 260, and scrolling then lists each item once', async () => {
  const ann = await user();
  await pMap(Array(260).keys(), (index) => ann.send(`Old ${index}`), { concurrency: 8 });
  const tab = await visit(`token="${ann.token}"`);
  await tab.open();
  await expect.poll(async () => [(await tab.titles()).length, await tab.badge()]).toEqual([20, '99+']);
  await tab.panel.getByRole('button', { name: 'Mark all as read' }).click();
  await expect.poll(tab.badge).toBe('');
  await ann.send('New');

  const scroll = async () => {
    await tab.panel.getByRole('tabpanel').evaluate((list) => list.scrollTo(0, list.scrollHeight));
    return (await tab.titles()).length;
  };
  await expect.poll(scroll).toBe(261);
  expect([new Set(await tab.titles()).size, await tab.unread(), await tab.badge()]).toEqual([261, ['New'], '1']);
});

test('where sockets are blocked it polls, and a socket that has gone silent is replaced', async () => {
  const [ann, network] = [await user(), await withSockets()];
  await network.context.clock.install({ time: belfry.runtime.now() });
  network.blocked = true;
  await ann.send('One');
  const tab = await visit(`token="${ann.token}"`, { ...network, live: false });
  const after = (ms, read) => () => tab.page.clock.fastForward(ms).then(read);
  await expect.poll(after(2000, tab.badge), { interval: 100 }).toBe('1');
  await ann.send('Two');
  await expect.poll(after(30_000, tab.badge), { interval: 100 }).toBe('2');

  network.blocked = false;
  await expect.poll(after(2000, tab.isLive), { interval: 100 }).toBe(true);
  network.deaf = true;
  await ann.send('Three');
  await belfry.idle();
  await tab.page.clock.fastForward(240_000);
  await expect.poll(after(10_000, tab.badge), { interval: 100 }).toBe('3');
});

test('with no connection the panel says so, and trying again fills it', async () => {
  const ann = await user();
  await ann.send('One');
  const tab = await visit(`token="${ann.token}"`);
  await tab.page.route('**/v1/**', (route) => route.abort());
  await tab.open();
  await tab.panel.getByRole('button', { name: 'Try again' }).click();
  await expectAccessible(tab.page);
  await tab.page.unrouteAll();
  await expect.poll(tab.titles).toEqual(['One']);
});

test('an expired token is renewed once from token-url, and a sign-out there empties the inbox', async () => {
  const [ann, context] = [await user(), await browser.context()];
  let [issued, signedIn] = [0, true];
  await context.route('**/token', async (route) => {
    issued++;
    const json = await ann.tenant.api.ok('POST', '/v1/tokens', { user: ann.id, ttlSeconds: 600 });
    await route.fulfill(signedIn ? { json } : { status: 401 });
  });
  await ann.send('One');
  const tab = await visit('token-url="/token"', { context });
  await tab.open();
  await expect.poll(tab.titles).toEqual(['One']);
  await belfry.advance(601);
  await ann.send('Two');
  await expect.poll(async () => [await tab.titles(), await tab.badge()]).toEqual([['Two', 'One'], '2']);
  expect(issued).toBe(2);

  signedIn = false;
  await belfry.advance(601);
  await ann.send('Three');
  await expect.poll(async () => [await tab.titles(), await tab.badge()]).toEqual([[], '']);
});

test('a token that one tab gives up is given up by the others', async () => {
  const [ann, context] = [await user(), await browser.context()];
  await ann.send('One');
  const tabs = [await visit(`token="${ann.token}"`, { context }), await visit(`token="${ann.token}"`, { context })];
  await expect.poll(tabs[1].badge).toBe('1');
  await tabs[0].set({ token: undefined });
  await expect.poll(async () => [await tabs[1].badge(), await tabs[1].isLive()]).toEqual(['', false]);
});

test.each([
  ['changes the user', (tab) => tab.set({ user: null })],
  ['removes the element', (tab) => tab.page.locator('belfry-inbox').evaluate((element) => element.remove())],
  ['leaves for a page with no inbox', (tab) => tab.page.goto(new URL('/bye', tab.page.url()).href)],
])('when one tab signs out and %s, another stops showing that user', async (_, signOut) => {
  const [ann, context] = [await user(), await browser.context()];
  let answer = { json: { token: ann.token } };
  await context.route('**/token', (route) => route.fulfill(answer));
  await ann.send('One');
  const attributes = `token-url="/token" user="${ann.id}"`;
  const tabs = [await visit(attributes, { context }), await visit(attributes, { context })];
  await expect.poll(tabs[1].badge).toBe('1');
  answer = { status: 401 };
  await signOut(tabs[0]);
  await expect.poll(async () => [await tabs[1].badge(), await tabs[1].isLive()]).toEqual(['', false]);
});

test('a token that the page started with does not outlast a change of user, where there is a token-url', async () => {
  const [ann, bob, context] = [await user(), await user(), await browser.context()];
  await context.route('**/token', (route) => route.fulfill({ json: { token: bob.token } }));
  await ann.send('For Ann');
  await bob.send('For Bob');
  const tab = await visit(`token="${ann.token}" token-url="/token" user="${ann.id}"`, { context });
  await tab.open();
  await expect.poll(tab.titles).toEqual(['For Ann']);
  await tab.set({ user: bob.id });
  await tab.open();
  await expect.poll(tab.titles).toEqual(['For Bob']);
});

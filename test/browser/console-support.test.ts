import { readFile } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { openShop, scene } from '../flows/routing/shops.ts';
import { expectAccessible } from '../support/browser.ts';
import { note } from '../support/scenes.ts';
import { agree, button, dialog, field, fill, row, see, useConsole, visit } from './console-rig.ts';

const { belfry, signIn } = useConsole();
const ANN = { id: 'ann', email: 'ann@example.com', phone: '+12025550143', attributes: { tier: 'silver', points: 1 } };

test('a user is found by email or phone, shows what is suppressed, and is exported and erased', async () => {
  const shop = await belfry.tenant({ users: [ANN, { id: 'Ann@Example.com' }], accounts: false });
  for (const scope of ['all', 'marketing'])
    await shop.api.ok('POST', '/v1/suppressions', { channel: 'email', address: ANN.email, scope });
  const page = await signIn(shop.apiKey, 'users/nobody', { viewport: { width: 1100, height: 800 } });
  await see(page, 'There is no such user.');
  await visit(page, 'users');
  for (const [typed, ids] of [
    ['nobody@', []],
    ['Ann@Example.com', ['Ann@Example.com', 'ann']],
    ['+1 (202) 555-0143', ['ann']],
  ]) {
    await field(page, 'User id, email or phone').fill(typed);
    await button(page, 'Search').click();
    if (!ids.length) await see(page, 'No user has this id, email or phone.');
    await expect.poll(() => page.getByRole('table').getByRole('link').allInnerTexts()).toEqual(ids);
  }
  await page.getByRole('link', { name: 'ann', exact: true }).click();
  await expect
    .poll(() => row(page, 'Added by hand').getByRole('listitem').allInnerTexts())
    .toEqual([expect.stringMatching(/hand.\sEvery lane/), expect.stringMatching(/hand.\sMarketing only/)]);
  await expectAccessible(page);

  const downloading = page.waitForEvent('download');
  await button(page, 'Export').click();
  const { items } = JSON.parse(await readFile(await (await downloading).path(), 'utf8'));
  expect(items).toMatchObject([{ type: 'profile', email: ANN.email }]);

  await button(page, 'Erase').click();
  expect(await button(dialog(page), 'Erase').isDisabled()).toBe(true);
  await field(page, "Type the user's id to confirm").fill('ann');
  await expectAccessible(page);
  await agree(page, 'Erase');
  await see(page, 'This user is being erased.');
});

test("an edit to a user or an announcement leaves a colleague's newer values alone", async () => {
  const { api, apiKey } = await belfry.tenant({ users: [ANN], accounts: false });
  const page = await signIn(apiKey, 'users/ann');
  await button(page, 'Edit').click();
  await api.ok('POST', '/v1/users', { users: [{ id: 'ann', attributes: { tier: 'gold' } }] });
  await fill(dialog(page), { Phone: '+12025550199', Attributes: '{"tier": "silver"}' });
  await agree(page, 'Save');
  const [{ phone, attributes }] = (await api.ok('GET', '/v1/users')).items;
  expect([phone, attributes]).toEqual(['+12025550199', { tier: 'gold' }]);

  const draft = { title: 'Old', body: 'Old', audience: { where: { tier: 'gold' } }, draft: true };
  const url = `/v1/announcements/${(await api.ok('POST', '/v1/announcements', draft)).id}`;
  await visit(page, url.slice('/v1/'.length));
  await field(page, 'Change the audience').check();
  expect([await field(page, 'Attribute').inputValue(), await field(page, 'Value').inputValue()]).toEqual([
    'tier',
    'gold',
  ]);
  await api.ok('PATCH', url, { body: 'Theirs' });
  await field(page, 'Title').fill('Mine');
  await button(page, 'Save').click();
  await expect
    .poll(() => api.ok('GET', url))
    .toMatchObject({ title: 'Mine', body: 'Theirs', audience: draft.audience });
});

test("saving the settings leaves a colleague's newer values alone, and then shows them", async () => {
  const { api, id } = await belfry.tenant({ accounts: false });
  const page = await signIn(belfry.runtime.operatorKey, 'settings', { tenant: id });
  await field(page, 'Name').fill('Mine');
  const theirs = { timezone: 'Asia/Tokyo', statusEvents: true, sources: [`${id}.new`] };
  await belfry.operator(id).ok('PATCH', `/v1/tenants/${id}`, theirs);
  await button(page, 'Save').click();
  await expect.poll(() => field(page, 'Time zone').inputValue()).toBe('Asia/Tokyo');
  expect(await api.ok('GET', '/v1/tenant')).toMatchObject({ ...theirs, name: 'Mine' });

  await api.ok('PATCH', '/v1/tenant', { name: 'Theirs' });
  await field(page, 'Region').fill('de');
  await button(page, 'Save').click();
  await expect.poll(() => api.ok('GET', '/v1/tenant')).toMatchObject({ name: 'Theirs', region: 'DE' });
});

test('a search keeps what is typed straight after it, and follows the address otherwise', async () => {
  const { apiKey } = await belfry.tenant({ users: [ANN], accounts: false });
  const page = await signIn(apiKey, 'notifications');
  await field(page, 'Exact id').fill('ann');
  await field(page, 'Exact id').evaluate((input) => {
    input.form.requestSubmit();
    input.value = 'next';
    input.dispatchEvent(new Event('input'));
  });
  await see(page, 'No notifications match');
  expect(await field(page, 'Exact id').inputValue()).toBe('next');
  for (const [view, label] of [
    ['notifications?bizId=', 'Exact id'],
    ['users?search=', 'User id, email or phone'],
  ]) {
    for (const text of ['one', 'two']) {
      await visit(page, view + text);
      await expect.poll(() => field(page, label).inputValue()).toBe(text);
    }
  }
});

test('refused events show their users and order, and are counted, filtered and retried together', async () => {
  const shop = await belfry.tenant({ scenes: { note: note() }, accounts: false });
  await shop.putEvent('note', { to: ['a', 'b'], bizId: 'A-1', data: { n: 1 } });
  await shop.putEvent('note', { to: 'c', bizId: 'A-2', data: { n: 2 } });
  await shop.putEvent('junk', { to: 'a' });
  await belfry.idle();
  const page = await signIn(shop.apiKey, 'notifications?user=b');
  await see(row(page, 'A-1'), 'a');
  await visit(page, 'refused-events');
  await see(page, 'Events: 3');
  await field(page, 'Reason').selectOption('unknown_user');
  await button(page, 'Filter').click();
  await see(page, 'Events: 2');
  await expectAccessible(page);

  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'a' }, { id: 'b' }] });
  await button(page, 'Retry all').click();
  await agree(page, 'Retry');
  await see(page, 'Accepted: 1. Refused again: 1.');
  await see(page, 'Events: 1');
  expect(await (await shop.asUser('b')).inbox()).toHaveLength(1);
});

test('in an outage, Failures shows what is being retried, and a task can be recalled from the inboxes', async () => {
  const { standIns } = belfry.runtime;
  const shop = await openShop(belfry, scene(['in_app', 'email']), { providers: { email: ['ses'] } });
  standIns.setMode('email', { mode: 'down' });
  onTestFinished(() => standIns.reset());
  const { id } = await shop.api.ok('POST', '/v1/tasks', { scene: 's', data: { n: 1 }, audience: { all: true } });
  await belfry.advance(20);
  const page = await signIn(shop.apiKey, 'failures');
  await see(page, 'Being retried: 1');
  await see(row(page, 'Order 1'), 'The provider could not take it just then.');
  await see(page, 'Nothing has been given up yet');
  await expectAccessible(page);

  await visit(page, `tasks/${id}`);
  await see(page, 'Last error: Email: The provider could not take it just then.');
  await button(page, 'Recall').click();
  await see(page, 'Recall it from 1 user?');
  await agree(page, 'Recall');
  await expect.poll(async () => (await shop.asUser('u1')).inbox()).toEqual([]);
});

test("a timeline shows attachments, a recalled failure has no Retry, and Providers shows SES's day", async () => {
  const shop = await openShop(belfry, scene(['email']), { providers: { email: ['ses'] } });
  // Outlasts what the senders have learned of the quota before.
  await belfry.advance(3601);
  belfry.runtime.standIns.setQuota('ses', { perDay: 50_000 });
  belfry.runtime.standIns.script({ to: shop.user.email }, 'bad_message');
  const id = await shop.post({
    attachments: [{ filename: 'bill.txt', contentType: 'text/plain', content: btoa('x'.repeat(1500)) }],
  });
  await belfry.idle();
  const page = await signIn(belfry.runtime.operatorKey, `notifications/${id}`, { tenant: shop.id });
  await see(page, 'bill.txt (1.5 kB)');
  await button(page, 'Retry').waitFor();
  await expectAccessible(page);
  await button(page, 'Recall').click();
  await agree(page, 'Recall');
  await button(page, 'Retry').waitFor({ state: 'detached' });

  await visit(page, 'providers');
  await see(row(page, 'ses'), 'Daily quota: 50,000');
  await see(row(page, 'ses'), /used, as of/);
  await expectAccessible(page);
});

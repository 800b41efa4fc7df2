import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { openShop, person, scene } from '../routing/shops.ts';

const belfry = useBelfry({ shared: true });
const post = (link, fields) => fetch(link, { method: 'POST', body: new URLSearchParams(fields) });
const linkIn = ({ text }) => /http\S+\/v1\/preferences\/page\?token=[\w-]+/.exec(text)[0];

test('each recipient of a task gets a link to their own page, also through a layout', async () => {
  const shop = await openShop(belfry, undefined, { users: [person('u1'), person('u2')] });
  await shop.api.ok('PUT', '/v1/layouts/own', { html: '{{ content }}<a href="{{ preferencesUrl }}">Preferences</a>' });
  const templates = { email: { subject: 'Sale', markdown: 'Today', layout: 'own' } };
  await shop.api.ok('PUT', '/v1/scenes/s', scene(['email'], { lane: 'marketing', templates }));
  await shop.api.ok('POST', '/v1/tasks', {
    scene: 's',
    audience: { all: true },
    data: { preferencesUrl: '/not-this' },
  });
  await expect.poll(() => shop.sent().length).toBe(2);
  expect((await shop.api.ok('GET', '/v1/scenes/s/variables')).items).toEqual([]);

  for (const mail of shop.sent())
    await post(linkIn(mail), { change: JSON.stringify({ scenes: { [mail.to.split('@')[0]]: { sms: false } } }) });
  const { items } = await shop.api.ok('GET', '/v1/users');
  for (const { email, preferences } of items) expect(Object.keys(preferences.scenes)).toEqual([email.split('@')[0]]);
});

test("in a scene's own template the data wins, and the inbox has only the data's", async () => {
  const shop = await openShop(belfry, scene(['sms'], { templates: { sms: { body: '{{ preferencesUrl }}' } } }));
  await shop.send({ data: { preferencesUrl: 'mine' } });
  expect(shop.sent()).toMatchObject([{ text: 'mine' }]);
  const save = (example) =>
    shop.api(
      'PUT',
      '/v1/scenes/t',
      scene(['in_app'], { example, templates: { in_app: { title: '{{ preferencesUrl }}' } } }),
    );
  expect((await save(undefined)).body.detail).toContain('does not exist in the inbox');
  expect((await save({ preferencesUrl: 'mine' })).status).toBe(200);
});

test('a bad form changes nothing, and a link leads nowhere once its user is deactivated or erased', async () => {
  const shop = await openShop(belfry, scene(['sms'], { templates: { sms: { body: '{{ preferencesUrl }}' } } }));
  await shop.send();
  const link = linkIn(shop.sent()[0]);
  for (const fields of [
    { change: '{' },
    { undo: '{"channels":{"fax":false}}' },
    { shown: '[]' },
    { shown: '{"switches":{"categories/sms/<b>":true}}' },
    { shown: '{"switches":{"scenes/sms/":true}}' },
  ]) {
    expect((await post(link, fields)).status, JSON.stringify(fields)).toBe(400);
  }
  expect(Object.values(await shop.prefer({})).flatMap(Object.keys)).toEqual([]);

  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'u1', active: false }] });
  expect((await post(link, { change: '{"channels":{"sms":false}}' })).status).toBe(404);
  await shop.api.ok('POST', '/v1/users/erase', { user: 'u1' });
  await belfry.idle();
  expect((await fetch(link)).status).toBe(404);
});

import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { people, titles } from '../../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const JSON_TYPE = { 'content-type': 'application/json' };
const saying = (title, more = {}) => ({
  lane: 'system',
  channels: ['in_app', 'email'],
  templates: { in_app: { title }, email: { subject: title, text: '.' } },
  ...more,
});

test('numbers stay exact and as written in a call, an event, a task, a list, a digest, a preview and a user', async () => {
  const title =
    '{{ paid }} {% if paid >= total %}paid{% else %}owes {{ total | minus: paid }}{% endif %} {{ user.attributes.credit }}';
  const scenes = { note: saying(title), sum: saying(title, { digest: { windowSeconds: 60 } }) };
  const shop = await belfry.tenant({ scenes });
  const post = (path, json) => shop.api.ok('POST', path, json, JSON_TYPE);
  await post('/v1/users', '{"users":[{"id":"u1","email":"u1@example.com","attributes":{"credit":7.50}}]}');
  const data = '"data":{"paid":20.0,"total":150.10}';

  await post('/v1/notifications', `{"scene":"note","to":"u1",${data}}`);
  await post('/v1/notifications', `{"scene":"sum","to":"u1",${data}}`);
  await post('/v1/tasks', `{"scene":"note","audience":{"where":{"credit":{"gte":7.2}}},${data}}`);
  await shop.putEvent('note', `{"tenant":"${shop.id}","to":"u1",${data}}`);
  const list = await shop.api.ok('POST', '/v1/lists', 'user_id,paid,total\nu1,20.0,150.10', {
    'content-type': 'text/csv',
  });
  await shop.api.ok('POST', '/v1/tasks', { scene: 'note', audience: { list: list.id } });
  await belfry.advance(61);

  const expected = '20.0 owes 130.1 7.50';
  expect(titles(await (await shop.asUser('u1')).inbox())).toEqual(Array(5).fill(expected));
  expect(shop.sent('email').map(({ subject }) => subject)).toEqual(Array(5).fill(expected));
  const preview = () => post('/v1/scenes/preview', `{"scene":${JSON.stringify(scenes.note)},"user":"u1",${data}}`);
  expect((await preview()).channels.in_app.content.title).toBe(expected);
  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'u1', attributes: { credit: 8 } }] });
  expect((await preview()).channels.in_app.content.title).toBe('20.0 owes 130.1 8');
});

test("a list's unreadable amount or ambiguous day fails its own row, by name", async () => {
  const note = saying('{{ amount | plus: 5 }} {{ due | date: "%-d %B" }}');
  const shop = await belfry.tenant({ users: people('u1', 'u2', 'u3'), scenes: { note } });
  const csv = 'user_id,amount,due\nu1,1250.50,25/04/2027\nu2,"1,250.50",2027-04-03\nu3,1,03/04/2027';
  const list = await shop.api.ok('POST', '/v1/lists', csv, { 'content-type': 'text/csv' });
  const task = await shop.api.ok('POST', '/v1/tasks', { scene: 'note', audience: { list: list.id } });
  await belfry.advance(61);
  expect(shop.sent().map(({ subject }) => subject)).toEqual(['1255.5 25 April']);
  expect((await shop.api.ok('GET', `/v1/tasks/${task.id}/failures`)).items).toMatchObject([
    { user: 'u2', reason: expect.stringMatching(/^data.amount: is not a plain number/) },
    { user: 'u3', reason: expect.stringMatching(/^data.due: is ambiguous/) },
  ]);
});

test("a message's own content type decides how the template's body is escaped", async () => {
  const note = { lane: 'system', templates: { in_app: { title: 't', body: '{{ n }}' } } };
  const shop = await belfry.tenant({ users: people('u1'), scenes: { note }, accounts: false });
  await shop.api.ok('POST', '/v1/notifications', {
    scene: 'note',
    to: 'u1',
    data: { n: '2*3*4' },
    contentType: 'markdown',
  });
  expect(await (await shop.asUser('u1')).inbox()).toMatchObject([{ body: '2\\*3\\*4' }]);
});

test('a recipient whose template runs out of time fails alone', async () => {
  const title = '{% assign a = (1..user.attributes.n) %}{{ a | where_exp: "x", "a contains 0" | size }}';
  const users = Array.from({ length: 30 }, (_, index) => ({
    id: `u${index}`,
    attributes: { n: index % 15 ? 3 : 100_000 },
  }));
  const note = { lane: 'system', templates: { in_app: { title } } };
  const shop = await belfry.tenant({ users, scenes: { note }, accounts: false });
  const { id } = await shop.api.ok('POST', '/v1/tasks', { scene: 'note', audience: { all: true } });
  await belfry.advance(61);
  expect(await shop.api.ok('GET', `/v1/tasks/${id}`)).toMatchObject({ succeeded: 28, failed: 2 });
});

import { expect, test } from 'vitest';
import { useBelfry } from '../support/belfry.ts';

const belfry = useBelfry({ shared: true });

test('any fault of one user refuses that user alone', async () => {
  const { api } = await belfry.tenant({ accounts: false });
  const faults = [
    [{ id: 'a', timezone: '' }, 'a', /^timezone: must be a time zone/],
    [{ id: 'b', locale: 'not a tag' }, 'b', /^locale: /],
    [{ id: 'c', email: 'c@' }, 'c', /^email: /],
    [{ id: 'd', email: 5 }, 'd', /^email: /],
    [{ id: 7, active: 'yes' }, '7', /^active: /],
    [{ id: 'e', attributes: { deep: { er: 1 } } }, 'e', /^attributes.deep: /],
    [{ id: 'f', nickname: 'F' }, 'f', /^nickname: unknown field/],
    [{ id: 'x'.repeat(129) }, '', /^id: /],
    [{ email: 'g@example.com' }, '', /^id: /],
    [null, '', /^id: /],
    ['h', '', /^id: /],
  ];
  const users = [{ id: 'first' }, ...faults.map(([user]) => user), { id: 'last', phone: '+52 1 55 1234 5678' }];
  expect(await api.ok('POST', '/v1/users', { users })).toEqual({
    saved: 2,
    rejected: faults.map(([, id, reason], n) => ({ index: n + 1, id, reason: expect.stringMatching(reason) })),
  });
  const { items } = await api.ok('GET', '/v1/users');
  expect(Object.fromEntries(items.map(({ id, phone }) => [id, phone]))).toStrictEqual({
    first: undefined,
    last: '+525512345678',
  });
});

test('a call that saves nobody is refused with the first fault', async () => {
  const { api } = await belfry.tenant({ accounts: false });
  expect(await api('POST', '/v1/users', { users: [{ id: 'a', timezone: '' }] })).toMatchObject({
    status: 400,
    body: { detail: expect.stringMatching(/^users\.0\.timezone: /) },
  });
});

test("the API's description still gives a user's fields", async () => {
  const { paths, components } = await belfry.as().ok('GET', '/openapi.json');
  expect(paths['/v1/users'].post.requestBody.content['application/json'].schema.$ref).toMatch(/\/UserBatch$/);
  expect(components.schemas.UserChange.properties).toHaveProperty('timezone');
});

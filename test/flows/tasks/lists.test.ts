import { expect, test } from 'vitest';
import { useBelfry } from '../../support/belfry.ts';
import { people, taskTenant } from '../../support/tasks.ts';

const belfry = useBelfry({ shared: true });
const CSV = { 'content-type': 'text/csv' };
const SCENES = {
  city: { lane: 'system', templates: { in_app: { title: '{{ 城市 }}' } } },
  offer: {
    lane: 'system',
    channels: ['in_app', 'email'],
    templates: {
      in_app: { title: '{{ couponCode }} from {{ shop }}' },
      email: { subject: '{{ coupon_code }}', text: 'Hello' },
    },
  },
};
/** `user_id,城市` and `u0,杭州`. */
const GBK = Buffer.concat([
  Buffer.from('user_id,'),
  Buffer.from('b3c7cad0', 'hex'),
  Buffer.from('\r\nu0,'),
  Buffer.from('babcd6dd', 'hex'),
]);

test("a list gives each row's data and address to that send alone, and creates no user", async () => {
  const shop = await taskTenant(belfry, people(4), SCENES);
  const csv = [
    '\ufeffUser ID;Email;Coupon Code',
    "u0;o'test@example.com;A1",
    'u1;b@example.com,;B2',
    'u2;;C3',
    'nobody;n@example.com;D4',
    'u0;again@example.com;E5',
    'u3;c+tag@example.com;',
  ].join('\r\n');
  const list = await shop.api('POST', '/v1/lists', csv, CSV);
  expect(list).toMatchObject({
    status: 201,
    body: { accepted: 5, rejected: [{ row: 3, reason: expect.stringContaining('email') }] },
  });

  const id = await shop.start({ scene: 'offer', audience: { list: list.body.id }, data: { shop: 'Tea & Co' } });
  expect(await shop.ended(id)).toMatchObject({ total: 5, succeeded: 2, failed: 2, skipped: 1 });
  expect(await shop.all(`/v1/tasks/${id}/failures`)).toMatchObject([
    { row: 5, user: 'nobody', code: 'unknown_user' },
    { row: 7, user: 'u3', code: 'missing_variable' },
  ]);
  expect(
    shop
      .sent()
      .map(({ to, subject }) => `${to} ${subject}`)
      .sort(),
  ).toEqual(["o'test@example.com A1", 'u2@example.com C3']);
  expect(await shop.titles('u0')).toEqual(['A1 from Tea & Co']);
  expect((await shop.all('/v1/users')).map(({ email }) => email).sort()).toEqual(people(4).map(({ email }) => email));
});

test('a GBK file is read when it is declared and sent as bytes, and is otherwise refused with advice', async () => {
  const shop = await taskTenant(belfry, people(1), SCENES);
  for (const type of ['text/csv', 'text/csv; charset=gbk', 'application/octet-stream']) {
    const { body } = await shop.api('POST', '/v1/lists', GBK, { 'content-type': type });
    expect(body).toMatchObject({ code: 'wrong_charset', detail: expect.stringContaining('charset=gbk') });
  }
  const list = await shop.api.ok('POST', '/v1/lists?charset=gbk', GBK, { 'content-type': 'application/octet-stream' });
  await shop.ended(await shop.start({ scene: 'city', audience: { list: list.id } }));
  expect(await shop.titles('u0')).toEqual(['杭州']);
});

test('a list that lacks a column which the scene needs is refused, and belongs to its tenant alone', async () => {
  const [shop, other] = [await taskTenant(belfry, [], SCENES), await taskTenant(belfry, [])];
  const { id } = await shop.api.ok('POST', '/v1/lists', 'user_id\nu0', CSV);
  const refused = await shop.api('POST', '/v1/tasks', { scene: 'city', audience: { list: id } });
  expect(refused.body.code).toBe('missing_variable');
  expect((await other.api('GET', `/v1/lists/${id}`)).status).toBe(404);
  expect((await other.api('POST', '/v1/tasks', { scene: 'coupon', audience: { list: id } })).body.code).toBe(
    'unknown_list',
  );
});

test('a large list goes through S3 and is read whole, though its worker is killed on the way', async () => {
  const shop = await taskTenant(belfry, []);
  const rows = Array.from({ length: 6000 }, (_, n) => `${n % 40 ? `u${n}` : ''},"${'line\n'.repeat(40)}"`);
  const { id, uploadUrl } = await shop.api.ok('POST', '/v1/lists/uploads', { name: 'Spring' });
  expect((await shop.api('POST', `/v1/lists/${id}/complete`)).body.code).toBe('not_uploaded');
  expect((await fetch(uploadUrl, { method: 'PUT', body: ['user_id,note', ...rows].join('\n') })).status).toBe(200);

  const second = belfry.hold({ service: 's3', action: 'PutObject', input: '/1-' }, 'after');
  await shop.api.ok('POST', `/v1/lists/${id}/complete`);
  await (await second.reached).kill();
  expect((await shop.api('POST', '/v1/tasks', { scene: 'coupon', audience: { list: id } })).body.code).toBe(
    'list_not_ready',
  );
  await belfry.advance(120);

  expect(await shop.api.ok('GET', `/v1/lists/${id}`)).toMatchObject({
    status: 'ready',
    accepted: 5850,
    rejectedCount: 150,
  });
  const rejected = await shop.all(`/v1/lists/${id}/rejections`);
  expect(rejected.map(({ row }) => row)).toEqual(Array.from({ length: 150 }, (_, n) => 2 + 40 * n));
  const preview = await shop.api.ok('POST', '/v1/audiences/preview', { audience: { list: id } });
  expect(preview).toMatchObject({ size: 5850, estimated: false, sample: expect.arrayContaining(['u1']) });
});

test('an upload in the wrong charset fails as a whole and says where', async () => {
  const shop = await taskTenant(belfry, []);
  const { id, uploadUrl } = await shop.api.ok('POST', '/v1/lists/uploads', {});
  await fetch(uploadUrl, { method: 'PUT', body: GBK });
  await shop.api.ok('POST', `/v1/lists/${id}/complete`);
  await belfry.idle();
  expect(await shop.api.ok('GET', `/v1/lists/${id}`)).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('row 1'),
  });
});

import { expect, test } from 'vitest';
import { awsJson } from '../../../local/aws/service.ts';
import { useBelfry } from '../../support/belfry.ts';
import { letter, people, send } from '../../support/scenes.ts';

const belfry = useBelfry({ shared: true });
const setUp = () => belfry.tenant({ users: people('u1'), scenes: { note: letter() } });

/** Stands for `aws secretsmanager put-secret-value`. `edit` gets the generated value. */
function putSecret(name, edit) {
  const CreatedDate = belfry.runtime.now() / 1000;
  return belfry.intercept({ service: 'secretsmanager', input: name }, async (_, proceed) => {
    const stored = JSON.parse(String((await proceed()).body));
    return awsJson({ ...stored, SecretString: edit(stored.SecretString), CreatedDate });
  });
}

test('a rotated API key works beside its successor until the grace time ends', async () => {
  const shop = await setUp();
  const old = await shop.api.ok('POST', '/v1/keys', { name: 'orders', scopes: ['send'] });
  const rotate = () =>
    shop.api.ok('POST', `/v1/keys/${old.id}/rotate`, { graceSeconds: 600 }, { 'idempotency-key': 'r' });
  const fresh = await rotate();
  expect(fresh).toMatchObject({ name: 'orders', scopes: ['send'] });
  expect(await rotate()).toEqual(fresh);
  const statuses = () =>
    Promise.all(
      [old, fresh].map(async ({ apiKey }) => (await belfry.as(apiKey)('POST', '/v1/tokens', { user: 'u1' })).status),
    );
  expect(await statuses()).toEqual([200, 200]);
  await belfry.advance(601);
  expect(await statuses()).toEqual([401, 200]);
});

test('administrative actions are logged with who did them, and with no value that they carried', async () => {
  const shop = await belfry.tenant({ accounts: false });
  const [{ id: keyId }] = (await shop.api.ok('GET', '/v1/keys')).items;
  await shop.api.ok('POST', '/v1/users', { users: people('u1') });
  await belfry.operator(shop.id).ok('PUT', '/v1/scenes/note', letter());
  const key = await shop.api.ok('POST', '/v1/keys', {});
  await shop.api('PUT', '/v1/scenes/broken', {});
  await send(shop, 1);

  const { items } = await shop.api.ok('GET', '/v1/audit');
  expect(items).toMatchObject([
    { actor: keyId, action: 'POST /v1/keys', target: key.id },
    { actor: 'operator', action: 'PUT /v1/scenes/{code}', target: 'note' },
    { actor: keyId, action: 'POST /v1/users', fields: ['users'] },
  ]);
  expect(JSON.stringify(items)).not.toMatch(/example\.com|bk\./);
  const { items: deployment } = await belfry.operator('*').ok('GET', '/v1/audit');
  expect(deployment[0]).toMatchObject({ actor: 'operator', action: 'POST /v1/tenants', target: shop.id });
});

test('the operator key can be replaced with both working meanwhile', async () => {
  const next = 'n'.repeat(48);
  const statuses = () =>
    Promise.all([belfry.operator(), belfry.as(next)].map(async (api) => (await api('GET', '/v1/tenants')).status));
  let undo = putSecret('OperatorKey', (old) => `${next} ${old}`);
  await belfry.advance(301);
  expect(await statuses()).toEqual([200, 200]);
  undo();
  undo = putSecret('OperatorKey', () => next);
  await belfry.advance(301);
  expect(await statuses()).toEqual([401, 200]);
  undo();
  await belfry.advance(301);
});

test('the master key rotates with no token, receipt URL or provider secret failing on the way', async () => {
  const next = 'm'.repeat(48);
  const shop = await setUp();
  await shop.api.ok('POST', '/v1/users', { users: [{ id: 'u1', phone: '+12025550143' }] });
  await shop.api.ok('PUT', '/v1/scenes/note', {
    lane: 'transactional',
    channels: ['sms'],
    templates: { sms: { body: '{{ n }}' } },
  });
  const users = [await shop.asUser('u1')];
  await send(shop, 'before').then(belfry.idle);
  const statuses = () => Promise.all(users.map(async ({ api }) => (await api('GET', '/v1/inbox')).status));

  // Instances fetch the secret at different times, so at each step some have the new key and some do not.
  const undo = putSecret('MasterKey', (old) => `${next}\n${old}`);
  for (let step = 0; step < 5; step++) {
    users.push(await shop.asUser('u1'));
    await (await users.at(-1).socket()).close();
    await belfry.advance(100);
    expect(new Set(await statuses())).toEqual(new Set([200]));
  }
  expect((await belfry.runtime.standIns.sendReceipt(shop.sent()[0], 'delivered')).ok).toBe(true);
  expect(await belfry.operator().ok('POST', '/v1/channels/reseal')).toEqual({});

  undo();
  putSecret('MasterKey', () => next);
  await belfry.advance(301);
  expect(await statuses()).toEqual([401, 401, 401, 401, 401, 200]);
  await send(shop, 'after').then(belfry.idle);
  expect(shop.sent()).toMatchObject(['before', 'after'].map((text) => ({ provider: 'twilio', text })));
});

import * as z from 'zod';
import { pageOf, paging } from '../contract/fields.ts';
import { KeyRotation, KeyView, NewKey } from '../contract/tenants.ts';
import { isLive, mintKey, withKey } from '../directory/keys.ts';
import { type ApiKey, changeTenant, type Tenant } from '../directory/tenants.ts';
import { notFound } from '../platform/problem.ts';
import { HOUR, iso, SECOND } from '../platform/time.ts';
import { pageIn } from './pages.ts';
import { byId, routesUsing } from './route.ts';

const route = routesUsing<'main' | 'masterKey'>();

const describe = ({ id, name, scopes, createdAt, expiresAt }: ApiKey) => ({
  id,
  name,
  scopes,
  createdAt: iso(createdAt),
  expiresAt: iso(expiresAt),
});

const IssuedKey = KeyView.extend({ apiKey: z.string() });

function keyNamed({ keys }: Tenant, id: string): ApiKey {
  const key = keys.find((each) => each.id === id);
  if (!key) throw notFound('key');
  return key;
}

/** With no grace its end is put well in the past, so that an instance whose clock is behind refuses it too. */
function ending(tenant: Tenant, id: string, grace: number): Tenant {
  const old = keyNamed(tenant, id);
  const expiresAt = Math.min(old.expiresAt ?? Infinity, Date.now() + (grace || -HOUR));
  return { ...tenant, keys: tenant.keys.map((key) => (key === old ? { ...key, expiresAt } : key)) };
}

export const keyRoutes = [
  route({
    method: 'POST',
    path: '/v1/keys',
    summary: 'Create an API key, which is shown only now',
    access: 'admin',
    body: NewKey,
    status: 201,
    response: IssuedKey,
    async handle({ main, masterKey }, { caller: { tenant }, body, idempotencyKey, audit }) {
      const { apiKey, record } = await mintKey(masterKey, tenant.id, body, idempotencyKey && `new ${idempotencyKey}`);
      await audit?.({ target: record.id, createdKey: record.id });
      const saved = await changeTenant(main, tenant.id, (current) => withKey(current, record));
      return { ...describe(keyNamed(saved, record.id)), apiKey };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/keys',
    summary: 'List the live API keys',
    access: 'admin',
    query: z.strictObject(paging),
    response: pageOf(KeyView),
    handle: async (_, { caller: { tenant }, query }) =>
      pageIn(
        tenant.keys.filter(isLive).map(describe),
        `keys#${tenant.id}`,
        ({ createdAt, id }) => createdAt + id,
        query,
      ),
  }),
  route({
    method: 'POST',
    path: '/v1/keys/{id}/rotate',
    summary: 'Replace an API key with one of the same scopes. The old one ends after a grace time.',
    access: 'admin',
    params: byId,
    body: KeyRotation,
    status: 201,
    response: IssuedKey,
    async handle({ main, masterKey }, { caller: { tenant }, params: { id }, body, idempotencyKey, audit }) {
      const { name, scopes } = keyNamed(tenant, id);
      const { apiKey, record } = await mintKey(
        masterKey,
        tenant.id,
        { name, scopes },
        idempotencyKey && `${id} ${idempotencyKey}`,
      );
      await audit?.({ createdKey: record.id });
      const saved = await changeTenant(main, tenant.id, (current) =>
        withKey(ending(current, id, body.graceSeconds * SECOND), record),
      );
      return { ...describe(keyNamed(saved, record.id)), apiKey };
    },
  }),
  route({
    method: 'DELETE',
    path: '/v1/keys/{id}',
    summary: 'Revoke an API key',
    access: 'admin',
    params: byId,
    handle: ({ main }, { caller, params }) =>
      changeTenant(main, caller.tenant.id, (tenant) => ending(tenant, params.id, 0)),
  }),
];

import * as z from 'zod';
import { pageOf, paging } from '../contract/fields.ts';
import { KeyRotation, KeyView, NewKey } from '../contract/tenants.ts';
import { isLive, mintKey, withKey } from '../directory/keys.ts';
import { type ApiKey, changeTenant, type Tenant } from '../directory/tenants.ts';
import { invalid, notFound } from '../platform/problem.ts';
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

/** The last time that RFC 3339 can write. */
const LAST_TIME = Date.parse('9999-12-31T23:59:59Z');

function lifetimeOf({ lifetime, createdAt, expiresAt }: ApiKey): number | null {
  if (lifetime !== undefined) return lifetime;
  return expiresAt === undefined ? null : expiresAt - createdAt;
}

function checkEnd(end: number | undefined): number | undefined {
  if (end !== undefined && end <= Date.now()) throw invalid('expiresAt: must be a time in the future');
  return end;
}

/** The old key's own end would not do: a key is mostly rotated because that end is near. */
function successorsEnd(old: ApiKey, asked: number | undefined): number | undefined {
  const lifetime = lifetimeOf(old);
  return checkEnd(asked ?? (lifetime === null ? undefined : Math.min(Date.now() + lifetime, LAST_TIME)));
}

/** With no grace its end is put well in the past, so that an instance whose clock is behind refuses it too. */
function ending(tenant: Tenant, id: string, grace: number): Tenant {
  const old = keyNamed(tenant, id);
  const expiresAt = Math.min(old.expiresAt ?? Infinity, Date.now() + (grace || -HOUR));
  const ended = { ...old, expiresAt, lifetime: lifetimeOf(old) };
  return { ...tenant, keys: tenant.keys.map((key) => (key === old ? ended : key)) };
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
      if (!tenant.keys.some(({ id }) => id === record.id)) checkEnd(body.expiresAt);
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
    query: z.strictObject({
      ...paging,
      state: z.enum(['live', 'all']).default('live').describe('`all` adds those that ended in the last week or so.'),
    }),
    response: pageOf(KeyView),
    handle: async (_, { caller: { tenant }, query }) =>
      pageIn(
        tenant.keys.filter((key) => query.state === 'all' || isLive(key)).map(describe),
        `keys#${tenant.id}`,
        ({ createdAt, id }) => createdAt + id,
        query,
      ),
  }),
  route({
    method: 'GET',
    path: '/v1/keys/current',
    summary: 'Read the name and scopes of the API key that makes the call',
    access: 'read',
    response: KeyView,
    handle: async (_, { caller }) => describe(keyNamed(caller.tenant, caller.actor)),
  }),
  route({
    method: 'POST',
    path: '/v1/keys/{id}/rotate',
    summary: 'Replace an API key with one of the same scopes and lifetime. The old one ends after a grace time.',
    access: 'admin',
    params: byId,
    body: KeyRotation,
    status: 201,
    response: IssuedKey,
    async handle({ main, masterKey }, { caller: { tenant }, params: { id }, body, idempotencyKey, audit }) {
      const old = keyNamed(tenant, id);
      const { apiKey, record } = await mintKey(
        masterKey,
        tenant.id,
        { name: old.name, scopes: old.scopes, expiresAt: successorsEnd(old, body.expiresAt) },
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

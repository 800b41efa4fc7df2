import * as z from 'zod';
import { pageOf } from '../contract/fields.ts';
import { KeyView, NewKey } from '../contract/tenants.ts';
import { isLive, mintKey, withKey } from '../directory/keys.ts';
import { type ApiKey, changeTenant } from '../directory/tenants.ts';
import { notFound } from '../platform/problem.ts';
import { HOUR, iso } from '../platform/time.ts';
import { byId, routesUsing } from './route.ts';

const route = routesUsing<'main' | 'masterKey'>();

const describe = ({ id, name, scopes, createdAt, expiresAt }: ApiKey) => ({
  id,
  name,
  scopes,
  createdAt: iso(createdAt),
  expiresAt: iso(expiresAt),
});

export const keyRoutes = [
  route({
    method: 'POST',
    path: '/v1/keys',
    summary: 'Create an API key, which is shown only now',
    access: 'admin',
    body: NewKey,
    status: 201,
    response: KeyView.extend({ apiKey: z.string() }),
    async handle({ main, masterKey }, { caller: { tenant }, body, idempotencyKey }) {
      const { apiKey, record } = await mintKey(masterKey, tenant.id, body, idempotencyKey);
      const { keys } = await changeTenant(main, tenant.id, (current) => withKey(current, record));
      return { ...describe(keys.find(({ id }) => id === record.id) ?? record), apiKey };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/keys',
    summary: 'List the live API keys',
    access: 'admin',
    response: pageOf(KeyView),
    handle: async (_, { caller }) => ({ items: caller.tenant.keys.filter(isLive).map(describe) }),
  }),
  route({
    method: 'DELETE',
    path: '/v1/keys/{id}',
    summary: 'Revoke an API key',
    access: 'admin',
    params: byId,
    async handle({ main }, { caller, params }) {
      await changeTenant(main, caller.tenant.id, (tenant) => {
        if (!tenant.keys.some(({ id }) => id === params.id)) throw notFound('key');
        // Well in the past, so that an instance whose clock is behind refuses it too.
        return {
          ...tenant,
          keys: tenant.keys.map((key) => (key.id === params.id ? { ...key, expiresAt: Date.now() - HOUR } : key)),
        };
      });
    },
  }),
];

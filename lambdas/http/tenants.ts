import * as z from 'zod';
import { pageOf, paging, tenantId } from '../contract/fields.ts';
import {
  Issuer,
  NewTenant,
  TenantChange,
  TenantSettings,
  TenantView,
  Throttle,
  ThrottleView,
} from '../contract/tenants.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { isYielding } from '../delivery/lanes.ts';
import { mintKey, withKey } from '../directory/keys.ts';
import { merged } from '../directory/merge.ts';
import { discover } from '../directory/oidc.ts';
import {
  changeTenant,
  createTenant,
  listTenants,
  loadSettings,
  type Settings,
  type Tenant,
} from '../directory/tenants.ts';
import { checkBrand } from '../intake/check-part.ts';
import { invalid, Problem } from '../platform/problem.ts';
import type { Table } from '../platform/table.ts';
import { iso } from '../platform/time.ts';
import { setThrottle } from '../scheduler/pauses.ts';
import { routesUsing } from './route.ts';

const route = routesUsing<'main' | 'masterKey'>();
const params = z.object({ id: tenantId });

function describe(tenant: Tenant) {
  const { id, name, brand, region, locale, timezone, statusEvents, sources, identities, oidc, createdAt } = tenant;
  return {
    ...{ id, name, brand, region, locale, timezone, statusEvents, sources, identities, createdAt: iso(createdAt) },
    oidc: oidc && { issuer: oidc.issuer, audience: oidc.audience, userClaim: oidc.userClaim },
  };
}

/** Each of the brand's fields changes alone. Any other setting is replaced. */
const changed = (tenant: Tenant, { brand, ...settings }: z.output<typeof TenantChange>): Tenant => ({
  ...tenant,
  ...settings,
  brand: merged(tenant, { brand }).brand,
});

async function change(main: Table, before: Settings, body: z.output<typeof TenantChange>) {
  const { id } = before.tenant;
  const other = Object.keys(body).find((field) => field !== 'brand');
  if (id === ALL_TENANTS && other) throw invalid(`${other}: is each tenant's own; they share only the brand`);
  if (body.brand === null || Object.values(body.brand ?? {}).includes(null)) {
    await checkBrand(main, before, { ...before, tenant: changed(before.tenant, body) });
  }
  return describe(await changeTenant(main, id, (tenant) => changed(tenant, body)));
}

const throttleOf = async (main: Table, settings: Settings) => ({
  paused: false,
  ...settings.tenant.marketing,
  pausedForAll: (settings.tenant.id !== ALL_TENANTS && settings.shared.marketing?.paused) || undefined,
  transactionalBehind: await isYielding(main, settings),
});

export const tenantRoutes = [
  route({
    method: 'POST',
    path: '/v1/tenants',
    summary: 'Create a tenant and its first API key',
    access: 'operator',
    body: NewTenant,
    status: 201,
    response: TenantView.extend({ apiKey: z.string() }),
    async handle({ main, masterKey }, { body, idempotencyKey, audit }) {
      const { apiKey, record } = await mintKey(masterKey, body.id, { scopes: ['admin'] }, idempotencyKey);
      await audit?.({ target: body.id, createdKey: record.id });
      const tenant = await createTenant(main, body.id, (current, exists) => {
        if (!exists) return withKey(changed(current, body), record);
        if (current.keys.some(({ id }) => id === record.id)) return current;
        throw new Problem('conflict', 'tenant_exists', `id: the tenant ${body.id} exists already`);
      });
      return { ...describe(tenant), apiKey };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/tenants',
    summary: 'List tenants',
    access: 'operator',
    query: z.strictObject(paging),
    response: pageOf(TenantView),
    async handle({ main }, { query }) {
      const page = await listTenants(main, query);
      return { ...page, items: page.items.map(describe) };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/tenants/{id}',
    summary: 'Read a tenant',
    access: 'operator',
    params,
    response: TenantView,
    handle: async ({ main }, { params }) => describe((await loadSettings(main, params.id)).tenant),
  }),
  route({
    method: 'PATCH',
    path: '/v1/tenants/{id}',
    summary: 'Change a tenant, its sources and identities included',
    access: 'operator',
    params,
    body: TenantChange,
    response: TenantView,
    handle: async ({ main }, { params, body }) => change(main, await loadSettings(main, params.id), body),
  }),
  route({
    method: 'GET',
    path: '/v1/tenant',
    summary: "Read the caller's own tenant",
    access: 'read',
    shared: true,
    response: TenantView,
    handle: async (_, { caller }) => describe(caller.tenant),
  }),
  route({
    method: 'PATCH',
    path: '/v1/tenant',
    summary: "Change the caller's own tenant",
    access: 'admin',
    shared: true,
    body: TenantSettings,
    response: TenantView,
    handle: ({ main }, { caller, body }) => change(main, caller, body),
  }),
  route({
    method: 'PUT',
    path: '/v1/tenant/oidc',
    summary: "Accept user tokens from the tenant's own OIDC issuer",
    access: 'admin',
    body: Issuer,
    response: TenantView,
    async handle({ main }, { caller, body }) {
      const oidc = await discover(body);
      return describe(await changeTenant(main, caller.tenant.id, (tenant) => ({ ...tenant, oidc })));
    },
  }),
  route({
    method: 'DELETE',
    path: '/v1/tenant/oidc',
    summary: 'Stop trusting the OIDC issuer',
    access: 'admin',
    handle: ({ main }, { caller }) =>
      changeTenant(main, caller.tenant.id, (tenant) => ({ ...tenant, oidc: undefined })),
  }),
  route({
    method: 'GET',
    path: '/v1/lanes/marketing',
    summary: 'Read the marketing throttle',
    access: 'read',
    shared: true,
    response: ThrottleView,
    handle: ({ main }, { caller }) => throttleOf(main, caller),
  }),
  route({
    method: 'PUT',
    path: '/v1/lanes/marketing',
    summary: 'Slow, pause or resume marketing',
    access: 'admin',
    shared: true,
    body: Throttle,
    response: ThrottleView,
    async handle({ main }, { caller, body }) {
      return throttleOf(main, {
        ...caller,
        tenant: await setThrottle(main, caller.tenant, body),
      });
    },
  }),
];

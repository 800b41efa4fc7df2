import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '../contract/fields.ts';
import type { Brand, Scope, Throttle } from '../contract/tenants.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { cache } from '../platform/cache.ts';
import { type Paging, pageThrough } from '../platform/paging.ts';
import { notFound, Problem } from '../platform/problem.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import type { TrustedIssuer } from './oidc.ts';

export interface ApiKey {
  id: string;
  hash: string;
  name?: string;
  scopes: Scope[];
  createdAt: number;
  expiresAt?: number;
  /** How long it was made to last, or null for ever. It is noted when a rotation or a revocation moves `expiresAt`. */
  lifetime?: number | null;
}

/** Its `rev` moves with any of the tenant's settings, scenes and accounts included, so caches key on it. */
export interface Tenant extends Item {
  id: string;
  name?: string;
  brand?: Brand;
  region?: string;
  locale?: string;
  timezone?: string;
  statusEvents?: boolean;
  sources: string[];
  identities: string[];
  keys: ApiKey[];
  oidc?: TrustedIssuer;
  marketing?: Throttle;
  /** The operator's alone: what the AWS account may send in a minute, by provider. */
  quotas?: Record<string, number>;
  /** Those that are live or scheduled, by id. */
  announcements?: Record<string, [version: number, end: number]>;
  createdAt: number;
  /** All its users and refused events are in the indexes that searches use. Release 0.1.0 left some out. */
  backfilled?: true;
  /** With this, the item is only the record of the tenant's removal. */
  removal?: 'removing' | 'removed';
}

export interface Settings {
  tenant: Tenant;
  /** What the operator has set for all tenants. */
  shared: Tenant;
  status: DeploymentStatus;
}

/** What the functions have found out while running. It is one item, so that it costs the settings one read. */
export interface DeploymentStatus {
  /** Until when the intake of orders counts as behind. */
  until?: number;
  /** Until when some tenant's transactional sends do. */
  sendsUntil?: number;
  /** By provider. */
  [field: `quota_${string}`]: QuotaReading | undefined;
}

/** What a provider has said of the AWS account's quota. */
export interface QuotaReading {
  perMinute: number;
  /** For any 24 hours. Left out if there is no limit. */
  perDay?: number;
  /** In the 24 hours before `at`. */
  sent: number;
  at: number;
}

export const brandOf = ({ tenant, shared }: Settings): Brand => ({ ...shared.brand, ...tenant.brand });

export const STATUS_KEY = { pk: 'lane#transactional', sk: 'behind' };

/**
 * How long an instance trusts its copy of a tenant. A change waits this long before it answers, so every
 * later call sees it, and a busy tenant's item is still read only a few times a second by each instance.
 */
const LEASE_MS = 200;

export const tenantPartition = (id: string) => `tenant#${id}`;
export const tenantKey = (id: string) => ({ pk: tenantPartition(id), sk: 'tenant' });
const blank = (id: string): Tenant => ({
  ...tenantKey(id),
  id,
  sources: [id],
  identities: [],
  keys: [],
  createdAt: Date.now(),
});

const leased = cache<Item | undefined>({ max: 5000, ttl: LEASE_MS });

export async function findSettings(main: Table, id: string): Promise<Settings | undefined> {
  const load = <T extends Item>(key: Key) => leased(key.pk, () => main.get(key)) as Promise<T | undefined>;
  const [own, shared = blank(ALL_TENANTS), status] = await Promise.all([
    load<Tenant>(tenantKey(id)),
    load<Tenant>(tenantKey(ALL_TENANTS)),
    load<Item & DeploymentStatus>(STATUS_KEY),
  ]);
  const tenant = id === ALL_TENANTS ? shared : own;
  return tenant && !tenant.removal ? { tenant, shared, status: status ?? {} } : undefined;
}

export async function loadSettings(main: Table, id: string): Promise<Settings> {
  const settings = await findSettings(main, id);
  if (!settings) throw notFound('tenant');
  return settings;
}

/** Waits until no instance still trusts a copy from before now. */
export const untilSeen = () => sleep(LEASE_MS + 5);

async function save(main: Table, id: string, edit: (tenant: Tenant | undefined) => Tenant): Promise<Tenant> {
  const { item } = await main.change<Tenant>(tenantKey(id), edit);
  await untilSeen();
  return item as Tenant;
}

/** `edit` gets the tenant if it exists, and else a blank one. */
export const createTenant = (main: Table, id: string, edit: (tenant: Tenant, exists: boolean) => Tenant) =>
  save(main, id, (stored) => {
    if (stored?.removal === 'removing') {
      throw new Problem('conflict', 'being_removed', `id: the tenant ${id} is still being removed`);
    }
    const tenant = stored?.removal ? undefined : stored;
    return {
      ...edit(tenant ?? { ...blank(id), backfilled: true }, Boolean(tenant)),
      lookupKey: 'tenants',
      lookupOrder: id,
    };
  });

/** With no `edit`, tells every instance that the tenant's scenes or accounts have changed. */
export const changeTenant = (main: Table, id: string, edit = (tenant: Tenant) => tenant) =>
  save(main, id, (tenant) => {
    if (tenant?.removal || (!tenant && id !== ALL_TENANTS)) throw notFound('tenant');
    return edit(tenant ?? blank(id));
  });

export async function listTenants(main: Table, paging: Paging): Promise<Page<Tenant>> {
  const page = await pageThrough(main, { index: 'lookup', partitions: ['tenants'] }, paging);
  return { ...page, items: (await main.getAll<Tenant>(page.items)).filter(({ removal }) => !removal) };
}

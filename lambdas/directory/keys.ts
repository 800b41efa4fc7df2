import { hash } from 'node:crypto';
import { fingerprint, randomId } from '../platform/ids.ts';
import { Problem } from '../platform/problem.ts';
import { derive, type Secret } from '../platform/secrets.ts';
import type { Table } from '../platform/table.ts';
import { DAY } from '../platform/time.ts';
import { type ApiKey, findSettings, type Settings, type Tenant } from './tenants.ts';

const MAX_KEYS = 20;
const KEY_FORM = /^bk\.([\w-]{1,64})\.[\w-]{43}$/;

const hashOf = (apiKey: string) => hash('sha256', apiKey, 'base64url');

export const isLive = ({ expiresAt }: ApiKey) => expiresAt === undefined || expiresAt > Date.now();
export const looksLikeApiKey = (credential: string) => credential.startsWith('bk.');

/** Only the hash is stored, so a call that repeats its `Idempotency-Key` works the same key out again. */
export async function mintKey(
  masterKey: Secret,
  tenant: string,
  details: Pick<ApiKey, 'name' | 'scopes' | 'expiresAt'>,
  idempotencyKey = randomId(),
): Promise<{ apiKey: string; record: ApiKey }> {
  const secret = await derive(masterKey, 'api-key', tenant, idempotencyKey);
  const apiKey = `bk.${tenant}.${secret.toString('base64url')}`;
  return {
    apiKey,
    record: { ...details, id: fingerprint(apiKey).slice(0, 12), hash: hashOf(apiKey), createdAt: Date.now() },
  };
}

export function withKey(tenant: Tenant, record: ApiKey): Tenant {
  // An ended key is remembered for a while, so that a late repeat of the call that made it cannot revive it.
  const keys = tenant.keys.filter(({ expiresAt = Infinity }) => expiresAt > Date.now() - 7 * DAY);
  if (keys.some(({ id }) => id === record.id)) return tenant;
  if (keys.filter(isLive).length >= MAX_KEYS || keys.length >= 5 * MAX_KEYS) {
    throw new Problem(
      'conflict',
      'too_many_keys',
      `A tenant can hold ${MAX_KEYS} keys, and make ${5 * MAX_KEYS} in a week.`,
    );
  }
  return { ...tenant, keys: [...keys, record] };
}

export async function verifyKey(main: Table, apiKey: string): Promise<(Settings & { key: ApiKey }) | undefined> {
  const tenant = KEY_FORM.exec(apiKey)?.[1];
  const settings = tenant === undefined ? undefined : await findSettings(main, tenant);
  const digest = hashOf(apiKey);
  const key = settings?.tenant.keys.find((each) => each.hash === digest && isLive(each));
  return settings && key && { ...settings, key };
}

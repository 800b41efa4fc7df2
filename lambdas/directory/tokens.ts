import { SignJWT } from 'jose/jwt/sign';
import { jwtVerify } from 'jose/jwt/verify';
import { derive, deriveAll } from '../platform/secrets.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { epochSeconds, HOUR, SECOND } from '../platform/time.ts';
import { findSettings, type Settings } from './tenants.ts';
import { changeUser, findUser, type User } from './users.ts';

type Signing = Needs<'main' | 'masterKey'>;
type Claims = { sub: string; tenant: string; epoch: number };

/** A signed-in user. */
export interface Session extends Settings {
  user: User;
}

const PURPOSE = 'user-token';

export async function issueToken(services: Signing, tenant: string, user: User, ttlSeconds: number) {
  const now = Date.now();
  if ((user.lastSeenAt ?? 0) < now - HOUR)
    await changeUser(services.main, user, (each) => ({ ...each, lastSeenAt: now }));
  const exp = epochSeconds(now) + ttlSeconds;
  const token = await new SignJWT({ sub: user.id, tenant, epoch: user.epoch, exp })
    .setProtectedHeader({ alg: 'HS256' })
    .sign(await derive(services.masterKey, PURPOSE));
  return { token, expiresAt: exp * SECOND };
}

/**
 * Gives undefined for a token that is forged or expired, or whose user has been deactivated since. A token from
 * a tenant's own issuer does not say which tenant, so it comes as `<tenant>:<token>`.
 */
export function verifyToken(services: Signing, credential: string): Promise<Session | undefined> {
  const [, tenant, token] = /^(\w[\w-]{0,63}):(.+)$/.exec(credential) ?? [];
  return tenant && token ? verifyForeign(services.main, tenant, token) : verifyOwn(services, credential);
}

async function verifyOwn({ main, masterKey }: Signing, token: string): Promise<Session | undefined> {
  for (const key of await deriveAll(masterKey, PURPOSE)) {
    const verified = await jwtVerify<Claims>(token, key, { algorithms: ['HS256'] }).catch(() => undefined);
    if (!verified) continue;
    const { sub, tenant, epoch } = verified.payload;
    const [settings, user] = await Promise.all([findSettings(main, tenant), findUser(main, tenant, sub)]);
    return settings && user?.active && user.epoch === epoch ? { ...settings, user } : undefined;
  }
  return undefined;
}

async function verifyForeign(main: Table, tenant: string, token: string): Promise<Session | undefined> {
  const settings = await findSettings(main, tenant);
  if (!settings?.tenant.oidc) return undefined;
  const { verifyIssued } = await import('./oidc.ts');
  const issued = await verifyIssued(settings.tenant.oidc, token);
  const user = issued && (await findUser(main, tenant, issued.user));
  if (!issued || !user?.active) return undefined;
  // People sign in before they are first saved as users, so only a deactivation rules out older tokens.
  return user.epoch === user.createdAt || issued.issuedAt > user.epoch ? { ...settings, user } : undefined;
}

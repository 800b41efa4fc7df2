import { SignJWT } from 'jose/jwt/sign';
import { jwtVerify } from 'jose/jwt/verify';
import { derive } from '../platform/secrets.ts';
import type { Needs } from '../platform/services.ts';
import { epochSeconds, HOUR, SECOND } from '../platform/time.ts';
import { findSettings, type Settings } from './tenants.ts';
import { changeUser, findUser, type User } from './users.ts';

type Signing = Needs<'main' | 'masterKey'>;
type Claims = { sub: string; tenant: string; epoch: number };

/** A signed-in user. */
export interface Session extends Settings {
  user: User;
}

const signingKey = ({ masterKey }: Signing) => derive(masterKey, 'user-token');

export async function issueToken(services: Signing, tenant: string, user: User, ttlSeconds: number) {
  const now = Date.now();
  if ((user.lastSeenAt ?? 0) < now - HOUR)
    await changeUser(services.main, user, (each) => ({ ...each, lastSeenAt: now }));
  const exp = epochSeconds(now) + ttlSeconds;
  const token = await new SignJWT({ sub: user.id, tenant, epoch: user.epoch, exp })
    .setProtectedHeader({ alg: 'HS256' })
    .sign(await signingKey(services));
  return { token, expiresAt: exp * SECOND };
}

/** Gives undefined for a token that is forged or expired, or whose user has been deactivated since. */
export async function verifyToken(services: Signing, token: string): Promise<Session | undefined> {
  const key = await signingKey(services);
  const verified = await jwtVerify<Claims>(token, key, { algorithms: ['HS256'] }).catch(() => undefined);
  if (!verified) return undefined;
  const { sub, tenant, epoch } = verified.payload;
  const [settings, user] = await Promise.all([
    findSettings(services.main, tenant),
    findUser(services.main, tenant, sub),
  ]);
  return settings && user?.active && user.epoch === epoch ? { ...settings, user } : undefined;
}

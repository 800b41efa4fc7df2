import { createRemoteJWKSet } from 'jose/jwks/remote';
import { jwtVerify } from 'jose/jwt/verify';
import { LRUCache } from 'lru-cache';
import { type Issuer, PublicUrl } from '../contract/tenants.ts';
import { Problem } from '../platform/problem.ts';
import { SECOND } from '../platform/time.ts';

export interface TrustedIssuer extends Issuer {
  jwksUri: string;
}

/** No shared-secret algorithm: the key set is public. */
const ALGORITHMS = ['RS256', 'RS384', 'RS512', 'PS256', 'ES256', 'ES384', 'EdDSA'];
/** The token is not at fault when the issuer cannot be reached, so the user must not be signed out. */
const UNREACHABLE = ['ERR_JWKS_TIMEOUT', 'ERR_JOSE_GENERIC', undefined];

/** Nothing retries these calls, and an idle connection may have been closed while Lambda was frozen. */
const headers = { connection: 'close' };

const keySets = new LRUCache<string, ReturnType<typeof createRemoteJWKSet>>({ max: 500 });

/** Finds the issuer's keys when it is saved, while there is someone to tell of a mistake. */
export async function discover(settings: Issuer): Promise<TrustedIssuer> {
  const url = `${settings.issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const found = await fetch(url, { headers, redirect: 'error', signal: AbortSignal.timeout(5 * SECOND) })
    .then((response) => response.json())
    .catch(() => undefined);
  if (found?.issuer === settings.issuer && PublicUrl.safeParse(found.jwks_uri).success)
    return { ...settings, jwksUri: found.jwks_uri };
  throw new Problem('refused', 'bad_issuer', `issuer: ${url} must name exactly this issuer, and an https jwks_uri`);
}

/** The user that a token from this issuer names, and when it was issued. */
export async function verifyIssued(
  trusted: TrustedIssuer,
  token: string,
): Promise<{ user: string; issuedAt: number } | undefined> {
  const { issuer, audience, userClaim, jwksUri } = trusted;
  const keys = keySets.get(jwksUri) ?? createRemoteJWKSet(new URL(jwksUri), { headers, cooldownDuration: 5 * SECOND });
  keySets.set(jwksUri, keys);
  const verified = await jwtVerify(token, keys, {
    issuer,
    algorithms: ALGORITHMS,
    requiredClaims: ['exp', 'iat'],
  }).catch((error) => (UNREACHABLE.includes(error.code) ? Promise.reject(error) : undefined));
  if (!verified) return undefined;
  const { aud, client_id, iat = 0, [userClaim]: user } = verified.payload;
  // Cognito's access tokens have a client_id in place of an audience.
  const meant = [aud ?? client_id].flat().includes(audience);
  return meant && (typeof user === 'string' || Number.isSafeInteger(user))
    ? { user: String(user), issuedAt: iat * SECOND }
    : undefined;
}

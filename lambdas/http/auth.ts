import { tenantId } from '../contract/fields.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { looksLikeApiKey, verifyKey } from '../directory/keys.ts';
import { loadSettings } from '../directory/tenants.ts';
import { type Session, verifyToken } from '../directory/tokens.ts';
import { check, Problem } from '../platform/problem.ts';
import { sameSecret } from '../platform/secrets.ts';
import type { Needs } from '../platform/services.ts';
import type { Access, Server } from './route.ts';

export type Authenticating = Needs<'main' | 'masterKey'> & Partial<Needs<'operatorKey'>>;

const unauthenticated = (detail: string) =>
  new Problem('unauthenticated', 'unauthenticated', `Authorization: ${detail}`);
const forbidden = (detail: string) => new Problem('forbidden', 'forbidden', detail);

/** The tenant comes from the credential. Only the operator chooses one, with the `Belfry-Tenant` header. */
export async function authenticate(
  services: Authenticating,
  { access, shared }: { access: Access; shared?: true },
  headers: Headers,
): Promise<Server | Session | undefined> {
  if (access === 'open') return undefined;
  const credential = /^Bearer +(\S{1,4096})$/i.exec(headers.get('authorization') ?? '')?.[1];
  if (!credential) throw unauthenticated(`must be "Bearer" and ${access === 'user' ? 'a user token' : 'an API key'}`);
  if (access === 'user') {
    const session = await verifyToken(services, credential);
    if (!session) throw unauthenticated('is not a live user token; POST /v1/tokens gives one');
    return session;
  }

  const named = headers.get('belfry-tenant');
  if (looksLikeApiKey(credential)) {
    const verified = await verifyKey(services.main, credential);
    if (!verified) throw unauthenticated('is not a live API key');
    const { key, ...settings } = verified;
    if (access === 'operator') throw forbidden('This call needs the operator key.');
    if (named && named !== settings.tenant.id) throw forbidden('Belfry-Tenant: this key belongs to another tenant');
    if (!key.scopes.includes(access) && !key.scopes.includes('admin'))
      throw forbidden(`This call needs a key with the ${access} scope.`);
    return { ...settings, operator: false, actor: key.id };
  }

  if (!(await services.operatorKey?.())?.some((key) => sameSecret(credential, key)))
    throw unauthenticated('is not a live API key');
  if (access === 'operator') return undefined;
  if (!named)
    throw new Problem('invalid', 'tenant_required', 'Belfry-Tenant: the operator must name the tenant to act for');
  const tenant = shared && named === ALL_TENANTS ? named : check(tenantId, named, 'Belfry-Tenant');
  return { ...(await loadSettings(services.main, tenant)), operator: true, actor: 'operator' };
}

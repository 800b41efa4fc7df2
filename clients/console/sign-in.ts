import { ALL_TENANTS } from '../../lambdas/contract/vocabulary.ts';
import { ApiRefusal, request } from './api.ts';
import { type ConsoleSession, endSession, startSession } from './session.ts';
import { t } from './words/translate.ts';

async function identify(key: string, tenant?: string): Promise<ConsoleSession> {
  const unknownKey = new Error(t('This is not a live API key or operator key.'));
  if (!/^[!-~]+$/.test(key)) throw unknownKey;
  try {
    const { id } = await (await request('/v1/tenant', {}, { key })).json();
    const { scopes } = await (await request('/v1/keys/current', {}, { key })).json();
    return { key, operator: false, tenant: id, scopes };
  } catch (error) {
    if (!(error instanceof ApiRefusal)) throw error;
    // Only the operator key is asked which tenant it means.
    if (error.code === 'tenant_required') return { key, operator: true, tenant: tenant || ALL_TENANTS };
    throw error.status === 401 ? unknownKey : error;
  }
}

export const signIn = async (key: string, tenant?: string) => startSession(await identify(key.trim(), tenant));

/** Signs in from `#key=…&tenant=…`, having first taken the key out of the address bar and the tab's history. */
export async function signInFromLink(): Promise<void> {
  if (location.hash.startsWith('#/')) return;
  // A key has no spaces, so a plus sign in it is a plus sign.
  const given = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B'));
  const key = given.get('key');
  if (key === null) return;
  history.replaceState(null, '', location.pathname);
  await signIn(key, given.get('tenant') ?? undefined).catch(endSession);
}

import { ALL_TENANTS } from '../contract/vocabulary.ts';
import type { Tenant } from './tenants.ts';

/** Whether the operator has granted the tenant this identity, or the domain of this address. */
export function maySendAs({ id, identities }: Tenant, identity: string): boolean {
  const wanted = identity.toLowerCase();
  return id === ALL_TENANTS || identities.some((each) => [wanted, wanted.split('@')[1]].includes(each.toLowerCase()));
}

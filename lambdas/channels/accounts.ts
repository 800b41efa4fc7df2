import type { AccountList } from '../contract/channels.ts';
import { ALL_TENANTS, OUTSIDE_CHANNELS, type OutsideChannel } from '../contract/vocabulary.ts';
import { maySendAs } from '../directory/identities.ts';
import { changeTenant, type Settings, type Tenant, tenantPartition } from '../directory/tenants.ts';
import { cache } from '../platform/cache.ts';
import { fingerprint } from '../platform/ids.ts';
import { check, invalid, Problem } from '../platform/problem.ts';
import { decrypt, derive, deriveAll, encrypt, sameSecret } from '../platform/secrets.ts';
import type { Needs } from '../platform/services.ts';
import { type Item, newRev, type Table } from '../platform/table.ts';
import { MINUTE } from '../platform/time.ts';
import { adapterOf } from './adapters.ts';
import type { Account, Provider } from './providers/provider.ts';

interface StoredAccount {
  id: string;
  provider: string;
  settings: unknown;
  /** Encrypted. */
  secrets: string;
  perMinute?: number;
}

interface Accounts extends Item {
  accounts: StoredAccount[];
}

export interface ProviderAccount extends Omit<StoredAccount, 'provider'> {
  provider: Provider;
  /** The tenant, or `*` for the operator. */
  owner: string;
  /** Unique in the deployment. */
  name: string;
}

/** The operator's accounts in a path, where no tenant id can begin with `_`. */
export const SHARED_IN_PATH = '_shared';

const accountsKey = (owner: string, channel: OutsideChannel) => ({
  pk: tenantPartition(owner),
  sk: `accounts#${channel}`,
});
const secretContext = (owner: string, id: string, provider: string) => ['account', owner, id, provider];
const lists = cache<Accounts | undefined>({ max: 5000, ttl: 5 * MINUTE });

export async function ownAccounts(main: Table, { id: owner, rev }: Tenant, channel: OutsideChannel) {
  const list = rev ? await lists(`${owner}#${rev}#${channel}`, () => main.get(accountsKey(owner, channel))) : undefined;
  if (!list) return undefined;
  const { providers } = await adapterOf(channel);
  return list.accounts.flatMap((account): ProviderAccount[] => {
    const provider = providers.find(({ name }) => name === account.provider);
    return provider ? [{ ...account, provider, owner, name: `${owner}#${channel}#${account.id}` }] : [];
  });
}

/** In failover order: the tenant's own list if it has one, and else the operator's. */
export async function accountsFor(
  main: Table,
  { tenant, shared }: Settings,
  channel: OutsideChannel,
): Promise<ProviderAccount[]> {
  const own = await ownAccounts(main, tenant, channel);
  // The operator may have taken an identity back since the account was saved.
  return (
    own?.filter(({ provider, settings }) => mayUse(tenant, provider, settings)) ??
    (await ownAccounts(main, shared, channel)) ??
    []
  );
}

function mayUse(tenant: Tenant, provider: Provider, settings: unknown): boolean {
  const identity = provider.identity?.(settings);
  return identity === undefined || maySendAs(tenant, identity);
}

export async function saveAccounts(
  services: Needs<'main' | 'masterKey'>,
  tenant: Tenant,
  channel: OutsideChannel,
  list: AccountList,
) {
  const { main, masterKey } = services;
  const key = accountsKey(tenant.id, channel);
  const [before, { providers }] = await Promise.all([main.get<Accounts>(key), adapterOf(channel)]);
  const accounts = list.accounts.map(async ({ id, perMinute, ...given }, index): Promise<StoredAccount> => {
    const provider = providers.find(({ name }) => name === given.provider);
    if (!provider) {
      const names = providers.map(({ name }) => name);
      throw invalid(`accounts.${index}.provider: must be one of ${names.join(', ')}`);
    }
    const settings = check(provider.settings, given.settings, 'accounts', index, 'settings');
    if (!mayUse(tenant, provider, settings)) {
      const detail = `accounts.${index}: the operator has not added ${provider.identity?.(settings)} to this tenant's identities`;
      throw new Problem('forbidden', 'identity_not_granted', detail);
    }
    const kept = given.secrets
      ? undefined
      : before?.accounts.find((each) => each.id === id && each.provider === provider.name);
    const seal = () =>
      encrypt(
        masterKey,
        secretContext(tenant.id, id, provider.name),
        check(provider.secrets, given.secrets ?? {}, 'accounts', index, 'secrets'),
      );
    return { id, provider: provider.name, settings, secrets: kept?.secrets ?? (await seal()), perMinute };
  });
  await main.put<Accounts>({ ...key, rev: newRev(), accounts: await Promise.all(accounts) });
  await changeTenant(main, tenant.id);
}

export async function deleteAccounts(main: Table, owner: string, channel: OutsideChannel): Promise<void> {
  await main.delete(accountsKey(owner, channel));
  await changeTenant(main, owner);
}

/** Encrypts an owner's stored secrets again with the master key now in use, so that an older one can be dropped. */
export async function resealAccounts({ main, masterKey }: Needs<'main' | 'masterKey'>, owner: string): Promise<void> {
  const reseal = async (account: StoredAccount) => {
    const context = secretContext(owner, account.id, account.provider);
    const secrets = await decrypt(masterKey, context, account.secrets);
    return secrets === undefined ? account : { ...account, secrets: await encrypt(masterKey, context, secrets) };
  };
  const edit = async (list?: Accounts) => list && { ...list, accounts: await Promise.all(list.accounts.map(reseal)) };
  const results = await Promise.all(OUTSIDE_CHANNELS.map((channel) => main.change(accountsKey(owner, channel), edit)));
  if (results.some(({ written }) => written)) await changeTenant(main, owner);
}

/** The account as its provider takes it, secrets in the clear. */
export async function unlock(
  { masterKey }: Needs<'masterKey'>,
  account: ProviderAccount,
): Promise<Account<unknown, unknown>> {
  const { owner, id, provider, settings } = account;
  const secrets = await decrypt(masterKey, secretContext(owner, id, provider.name), account.secrets);
  if (secrets === undefined) throw new Error('The master key does not open this provider account');
  return { cacheKey: fingerprint(account.name, settings, account.secrets), settings, secrets };
}

const asReceiptKey = (bytes: Buffer) => bytes.toString('hex', 0, 16);

export const isReceiptKey = async ({ masterKey }: Needs<'masterKey'>, { name }: ProviderAccount, key: string) =>
  (await deriveAll(masterKey, 'receipts', name)).some((bytes) => sameSecret(key, asReceiptKey(bytes)));

export async function receiptUrl(services: Needs<'masterKey' | 'apiUrl'>, account: ProviderAccount): Promise<string> {
  const owner = account.owner === ALL_TENANTS ? SHARED_IN_PATH : account.owner;
  const path = `/v1/receipts/${owner}/${account.provider.channel}/${account.id}`;
  return `${services.apiUrl}${path}?key=${asReceiptKey(await derive(services.masterKey, 'receipts', account.name))}`;
}

import { accountsFor, type ProviderAccount } from '../channels/accounts.ts';
import { currentAddresses } from '../channels/addresses.ts';
import { addressesOn } from '../contract/addresses.ts';
import { ALL_TENANTS, descriptorOf, type Lane, type OutsideChannel } from '../contract/vocabulary.ts';
import { blocksLane, findSuppression } from '../directory/suppressions.ts';
import type { Settings } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import type { SkipReason } from '../notifications/delivery-state/events.ts';
import type { TargetId } from '../notifications/notification.ts';
import { fingerprint } from '../platform/ids.ts';
import type { Table } from '../platform/table.ts';

/** One address through one account. */
export interface Target {
  account: ProviderAccount;
  address: string;
  /** Stands for the address in the notification. */
  to: string;
}

export const markOf = (address: string) => fingerprint(address).slice(0, 6);

export async function isSuppressed(main: Table, tenant: string, lane: Lane, { account, address }: Omit<Target, 'to'>) {
  // A STOP sent to a number that tenants share names no tenant.
  const owners = account.owner === ALL_TENANTS ? [tenant, ALL_TENANTS] : [tenant];
  const found = await Promise.all(
    owners.map((owner) => findSuppression(main, owner, account.provider.channel, address)),
  );
  return found.some((each) => blocksLane(each, lane));
}

/** Every way to reach a user on a channel, in the order to try them, or the reason that there is none. */
export async function targetsFor(
  main: Table,
  settings: Settings,
  user: User,
  channel: OutsideChannel,
  lane: Lane,
): Promise<Target[] | SkipReason> {
  const accounts = await accountsFor(main, settings, channel);
  const first = accounts[0];
  if (!first) return 'no_provider';

  const tenant = settings.tenant.id;
  const addresses = addressesOn(await currentAddresses(main, tenant, user, [channel]), channel);
  if (!addresses.length) return 'no_address';

  const suppressed = await Promise.all(
    addresses.map(({ address }) => isSuppressed(main, tenant, lane, { account: first, address })),
  );
  const usable = addresses.filter((_, index) => !suppressed[index]);
  if (!usable.length) return 'suppressed';

  // A device's token works only at the provider that issued it, which by default is the first.
  const issuer = descriptorOf(channel).address.type === 'devices' ? first.provider.name : undefined;
  const targets = usable.flatMap(({ address, provider = issuer }) =>
    accounts
      .filter((account) => !provider || provider === account.provider.name)
      .map((account) => ({ account, address, to: markOf(address) })),
  );
  return targets.length ? targets : 'no_provider';
}

export const idOfTarget = ({ account, to }: Target): TargetId => ({ account: account.id, to });

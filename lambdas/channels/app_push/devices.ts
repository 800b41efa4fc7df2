import type { PushDevice } from '../../contract/addresses.ts';
import { MAX_DEVICES } from '../../contract/vocabulary.ts';
import { lift } from '../../directory/suppressions.ts';
import { changeUser, type User } from '../../directory/users.ts';
import { expr } from '../../platform/expression.ts';
import { fingerprint } from '../../platform/ids.ts';
import type { Item, Table } from '../../platform/table.ts';

/** A device belongs to whoever registered it last, so a shared phone never gets the previous user's messages. */
interface Owner extends Item {
  handle: string;
}

const ownerKey = (tenant: string, token: string) => ({
  pk: `device#${tenant}#${fingerprint(token)}`,
  sk: 'owner',
});

export async function claimDevices(main: Table, tenant: string, handle: string, devices: PushDevice[]): Promise<void> {
  await Promise.all(
    devices.map(({ token }) => {
      const key = ownerKey(tenant, token);
      return main.change<Owner>(key, (owner) => (owner?.handle === handle ? undefined : { ...key, handle }));
    }),
  );
}

export async function releaseDevices(main: Table, tenant: string, { sk, pushTokens = [] }: User): Promise<void> {
  await Promise.all(pushTokens.map(({ token }) => main.delete(ownerKey(tenant, token), expr`#handle = ${sk}`)));
}

export async function devicesOf(main: Table, tenant: string, { sk, pushTokens = [] }: User): Promise<PushDevice[]> {
  const owners = await Promise.all(pushTokens.map(({ token }) => main.get<Owner>(ownerKey(tenant, token))));
  return pushTokens.filter((_, index) => owners[index]?.handle === sk);
}

const without = ({ pushTokens = [] }: User, token: string) => pushTokens.filter((device) => device.token !== token);

export async function addDevice(main: Table, tenant: string, user: User, device: PushDevice): Promise<void> {
  await claimDevices(main, tenant, user.sk, [device]);
  // The app has just shown that the token is alive.
  await lift(main, tenant, 'app_push', device.token, ({ reason }) => reason === 'dead_address');
  await changeUser(main, user, (now) => ({
    ...now,
    pushTokens: [...without(now, device.token), device].slice(-MAX_DEVICES),
  }));
}

export async function removeDevice(main: Table, user: User, token: string): Promise<void> {
  await changeUser(main, user, (now) => ({ ...now, pushTokens: without(now, token) }));
}

import type { PushDevice } from '../contract/addresses.ts';
import { addressFieldOf, pickAddresses } from '../contract/addresses.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import { DESCRIPTORS, OUTSIDE_CHANNELS } from '../contract/vocabulary.ts';
import { merged } from '../directory/merge.ts';
import type { AddressRules } from '../directory/save-users.ts';
import type { Tenant } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import type { Table } from '../platform/table.ts';
import { adapterOf, allAdapters } from './adapters.ts';

export async function normalizeAddress(tenant: Tenant, channel: OutsideChannel, typed: string): Promise<string> {
  return (await adapterOf(channel)).normalize?.(typed, tenant) ?? typed;
}

export async function spellingsOf(tenant: Tenant, channel: OutsideChannel, typed: string): Promise<string[]> {
  return (await adapterOf(channel)).spellings?.(typed, tenant) ?? [await normalizeAddress(tenant, channel, typed)];
}

/** The addresses that are still this user's, on some channels or on all. */
export async function currentAddresses(main: Table, tenant: string, user: User, channels = OUTSIDE_CHANNELS) {
  const current = channels.map(async (channel) => (await adapterOf(channel)).currentAddresses?.(main, tenant, user));
  const addresses = pickAddresses(user);
  for (const each of await Promise.all(current)) Object.assign(addresses, each);
  return addresses;
}

/** How every channel's addresses are saved. */
export const ADDRESS_RULES: AddressRules = {
  async normalize(tenant, change) {
    const normal: Record<string, string | PushDevice[] | null> = {};
    for (const { name } of DESCRIPTORS) {
      const field = addressFieldOf(name);
      const given = change[field];
      if (Array.isArray(given)) normal[field] = [...new Map(given.map((device) => [device.token, device])).values()];
      // A blank cell of a form or a spreadsheet means no address.
      else if (typeof given === 'string') {
        normal[field] = given.trim() ? await normalizeAddress(tenant, name, String(normal[field] ?? given)) : null;
      }
    }
    return { ...change, ...normal };
  },
  async saved(main, tenant, user, change) {
    const given = pickAddresses(merged({}, change));
    await Promise.all((await allAdapters()).map((adapter) => adapter.addressesSaved?.(main, tenant.id, user, given)));
  },
};

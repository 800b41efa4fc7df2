import { DESCRIPTORS, descriptorOf, type OutsideChannel, type Registered } from './vocabulary.ts';

export interface PushDevice {
  token: string;
  provider?: string;
}

/** One address field exactly as its descriptor has it. */
export type RegisteredAddress = Registered['address'];

/** The fields of a user that channels send to. */
export type Addresses = {
  [A in RegisteredAddress as A['field']]?: A['type'] extends 'devices' ? PushDevice[] : string;
};

/** Each field once, however many channels use it. */
export const ADDRESS_FIELDS = [
  ...new Map(DESCRIPTORS.map(({ address }) => [address.field, address])).values(),
] as RegisteredAddress[];

export const addressFieldOf = (channel: OutsideChannel) => descriptorOf(channel).address.field as keyof Addresses;

/** A user's address fields, and nothing else of theirs. */
export const pickAddresses = (user: Addresses): Addresses =>
  Object.fromEntries(ADDRESS_FIELDS.map(({ field }) => [field, user[field]]));

/** Where a user can be reached on a channel. A device may name the provider that issued its token. */
export function addressesOn(user: Addresses, channel: OutsideChannel): { address: string; provider?: string }[] {
  const value = user[addressFieldOf(channel)];
  if (typeof value === 'string') return value ? [{ address: value }] : [];
  return (value ?? []).map(({ token, provider }) => ({ address: token, provider }));
}

export const allAddresses = (user: Addresses) =>
  DESCRIPTORS.flatMap(({ name: channel }) => addressesOn(user, channel).map(({ address }) => ({ channel, address })));

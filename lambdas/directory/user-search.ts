// A user's own item is listed under a hash of its email and of its phone, so the listing changes and ends with it.
import type { Page } from '../contract/fields.ts';
import { fingerprint } from '../platform/ids.ts';
import { type Listing, type Paging, searchThrough } from '../platform/paging.ts';
import type { Table } from '../platform/table.ts';
import type { Tenant } from './tenants.ts';
import { type User, userPartitions } from './users.ts';

const INDEX_OF = { email: 'lookup', phone: 'second' } as const;
type SearchedField = keyof typeof INDEX_OF;

const addressPartition = (tenant: string, field: SearchedField, address: string) =>
  fingerprint(tenant, field, address.toLowerCase());

export function withAddressListings(tenant: string, user: User): User {
  const { lookupKey, lookupOrder, secondKey, secondOrder, ...rest } = user;
  const { email, phone, sk } = user;
  return {
    ...rest,
    ...(email && { lookupKey: addressPartition(tenant, 'email', email), lookupOrder: sk }),
    ...(phone && { secondKey: addressPartition(tenant, 'phone', phone), secondOrder: sk }),
  };
}

/** The users who have an address in any of these spellings. Until all are listed, it reads through them instead. */
export function searchUsers(
  main: Table,
  { id, backfilled }: Tenant,
  field: SearchedField,
  spellings: string[],
  paging: Paging,
): Promise<Page<User>> {
  const partitions = [...new Set(spellings.map((each) => addressPartition(id, field, each)))];
  const listing: Listing = backfilled ? { index: INDEX_OF[field], partitions } : { partitions: userPartitions(id) };
  // The index lags, so each user is asked too.
  const hasIt = (user: User) => partitions.includes(addressPartition(id, field, user[field] ?? ''));
  return searchThrough(main, { ...listing, scope: partitions[0] }, paging, hasIt);
}

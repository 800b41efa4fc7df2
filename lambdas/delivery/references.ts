import { OUTSIDE_CHANNELS, type OutsideChannel } from '../contract/vocabulary.ts';
import { idOf, keyOfId, tenantOf } from '../inbox/row.ts';
import { fingerprint } from '../platform/ids.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import { DAY, epochSeconds } from '../platform/time.ts';
import type { ProviderAccount } from './accounts.ts';

/** Leads from a provider's receipt back to one attempt. */
export const referenceTo = (row: Key, channel: OutsideChannel, attempt: number): string =>
  `${idOf(row)}${OUTSIDE_CHANNELS.indexOf(channel)}${attempt}-${tenantOf(row)}`;

export function readReference(reference: string) {
  const [, id, index, attempt, tenant] = /^([\w-]{40})(\d)(\d{1,4})-([\w-]{1,64})$/.exec(reference) ?? [];
  const channel = OUTSIDE_CHANNELS[Number(index)];
  return id && tenant && channel ? { tenant, key: keyOfId(tenant, id), channel, attempt: Number(attempt) } : undefined;
}

const aliasKey = ({ name }: ProviderAccount, messageId: string) => ({
  pk: `sent#${name}#${fingerprint(messageId)}`,
  sk: 'sent',
});

/** For providers whose receipts carry only their own id. */
export const aliasReference = (main: Table, account: ProviderAccount, messageId: string, reference: string) =>
  main.put({ ...aliasKey(account, messageId), reference, ttl: epochSeconds(Date.now() + 7 * DAY) });

export const findReference = async (main: Table, account: ProviderAccount, messageId: string) =>
  (await main.get<Item & { reference: string }>(aliasKey(account, messageId)))?.reference;

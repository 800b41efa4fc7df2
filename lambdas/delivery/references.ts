import type { ProviderAccount } from '../channels/accounts.ts';
import type { Receipt } from '../channels/providers/provider.ts';
import { descriptorOf, OUTSIDE_CHANNELS, type OutsideChannel } from '../contract/vocabulary.ts';
import { idOf, keyOfId, tenantOf } from '../notifications/notification.ts';
import { fingerprint } from '../platform/ids.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import { DAY, epochSeconds } from '../platform/time.ts';

const codeOf = (channel: OutsideChannel) => descriptorOf(channel).code.toString(36);

/** Leads from a provider's receipt back to one attempt. */
export const referenceTo = (notification: Key, channel: OutsideChannel, attempt: number): string =>
  `${idOf(notification)}${codeOf(channel)}${attempt}-${tenantOf(notification)}`;

export function readReference(reference: string) {
  const [, id, code, attempt, tenant] = /^([\w-]{40})([\da-z])(\d{1,4})-([\w-]{1,64})$/.exec(reference) ?? [];
  const channel = OUTSIDE_CHANNELS.find((each) => codeOf(each) === code);
  return id && tenant && channel ? { tenant, key: keyOfId(tenant, id), channel, attempt: Number(attempt) } : undefined;
}

interface MessageIdLink extends Item {
  reference?: string;
  receipt?: Receipt;
}

const aliasKey = ({ name }: ProviderAccount, messageId: string) => ({
  pk: `sent#${name}#${fingerprint(messageId)}`,
  sk: 'sent',
});

/**
 * For providers whose receipts carry only their own id. The sender and the receipt each write their half of one
 * item, and whichever comes second finds the other's.
 */
async function meet(main: Table, account: ProviderAccount, messageId: string, half: Omit<MessageIdLink, keyof Item>) {
  const set = { ...half, ttl: epochSeconds(Date.now() + 7 * DAY) };
  return main.update<MessageIdLink>(aliasKey(account, messageId), { set });
}

/** Gives the receipt that came before the sender had the id, if one did. */
export const aliasReference = async (main: Table, account: ProviderAccount, messageId: string, reference: string) =>
  (await meet(main, account, messageId, { reference }))?.receipt;

export async function findReference(main: Table, account: ProviderAccount, { kind, code, messageId }: Receipt) {
  if (!messageId || !account.provider.receiptsByMessageId) return undefined;
  return (await meet(main, account, messageId, { receipt: { kind, code } }))?.reference;
}

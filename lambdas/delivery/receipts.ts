import pMap from 'p-map';
import { isReceiptKey, ownAccounts, type ProviderAccount, SHARED_IN_PATH, unlock } from '../channels/accounts.ts';
import { adapterOf } from '../channels/adapters.ts';
import type { Receipt, Webhook } from '../channels/providers/provider.ts';
import { addressesOn } from '../contract/addresses.ts';
import { ALL_TENANTS, descriptorOf, type OutsideChannel } from '../contract/vocabulary.ts';
import { hideSuppressed, lift, type NewCause, type SuppressionCause, suppress } from '../directory/suppressions.ts';
import { findSettings } from '../directory/tenants.ts';
import { attemptNumbered } from '../notifications/delivery-state/state.ts';
import { userOf } from '../notifications/load.ts';
import { deliveryOn, isErased, type Notification, tenantOf } from '../notifications/notification.ts';
import { withWriter } from '../notifications/writer.ts';
import { Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { loadScene } from '../scenes/catalog.ts';
import { findReference, readReference } from './references.ts';
import { markOf } from './targets.ts';
import { followLatest } from './unsubscribe-groups.ts';

export type Receiving = Needs<'main' | 'inbox' | 'queues'>;

/** Whom a receipt or an outcome concerns, as far as that is known. */
interface ReportOrigin {
  tenant?: string;
  account?: ProviderAccount;
  erased?: boolean;
}

const isStop = ({ reason, scope }: SuppressionCause) => reason === 'no_consent' && scope === 'all';

export async function receiveWebhook(
  services: Receiving & Needs<'masterKey'>,
  path: { owner: string; channel: OutsideChannel; account: string },
  call: Webhook,
): Promise<Response> {
  const settings = await findSettings(services.main, path.owner === SHARED_IN_PATH ? ALL_TENANTS : path.owner);
  const accounts = settings && (await ownAccounts(services.main, settings.tenant, path.channel));
  const account = accounts?.find(({ id }) => id === path.account);
  const key = new URL(call.url).searchParams.get('key') ?? '';
  const genuine = account && (await isReceiptKey(services, account, key));
  const received = genuine && account.provider.receive?.(await unlock(services, account), call);
  if (!received)
    throw new Problem(
      'unauthenticated',
      'bad_signature',
      "The receipt URL's key or the provider's signature is wrong.",
    );
  await pMap(received.receipts, (receipt) => takeReceipt(services, path.channel, receipt, account), {
    concurrency: 32,
  });
  const { consent } = await adapterOf(path.channel);
  for (const { address, granted, templateId } of received.consents ?? []) {
    if (templateId) await consent?.noteAnswer(services.main, account.owner, { address, granted, templateId });
    else if (granted) await lift(services.main, account.owner, path.channel, address, isStop);
  }
  return received.reply;
}

export async function takeReceipt(
  services: Receiving,
  channel: OutsideChannel,
  receipt: Receipt,
  account?: ProviderAccount,
): Promise<void> {
  const { main, inbox } = services;
  const reference = receipt.reference ?? (account && (await findReference(main, account, receipt)));
  const named = reference ? readReference(reference) : undefined;
  const allowed = named?.channel === channel && (!account || [ALL_TENANTS, named.tenant].includes(account.owner));
  const notification = named && allowed ? await inbox.get<Notification>(named.key) : undefined;

  // A repeat must not bring back a suppression that has been lifted since.
  const delivery = notification && deliveryOn(notification, channel);
  const repeated =
    !receipt.copy && named && delivery && attemptNumbered(delivery, named.attempt)?.receipt === receipt.kind;
  const concernsAddress = descriptorOf(channel).optOutScope !== 'template';
  const { kind, scope, code, messageId } = receipt;
  const ends = !repeated && kind !== 'delivered' && kind !== 'failed' && concernsAddress;
  const address = ends && (receipt.address ?? (notification && (await addressUsed(main, notification, channel))));
  const about = {
    tenant: notification && tenantOf(notification),
    account,
    erased: notification && isErased(notification),
  };
  if (address) await suppressFor(main, about, channel, address, { reason: kind, scope });
  await followGroup(main, about, channel, receipt);
  if (receipt.copy || !named || !notification?.version) return;

  const { retries } = await loadScene(main, named.tenant, notification.version);
  const event = { type: 'receipt', attempt: named.attempt, kind, code, messageId } as const;
  await withWriter(services, (writer) => writer.change(notification, { type: 'delivery', channel, event, retries }));
}

/** Keeps the suppression with the tenant, or with the account's owner where the channel's opt-outs go there. */
export async function suppressFor(
  main: Table,
  { tenant, account, erased }: ReportOrigin,
  channel: OutsideChannel,
  address: string,
  cause: NewCause,
): Promise<void> {
  const forAccount = cause.reason === 'no_consent' && descriptorOf(channel).optOutScope === 'account';
  const owner = forAccount ? account?.owner : (tenant ?? account?.owner);
  if (owner) await suppress(main, owner, channel, address, cause);
  if (owner && erased) await hideSuppressed(main, owner, channel, address);
}

/** Nothing says which messages a provider's group stands for, so leaving any stops marketing, and never an order. */
async function followGroup(main: Table, origin: ReportOrigin, channel: OutsideChannel, { address, group }: Receipt) {
  const owner = origin.tenant ?? origin.account?.owner;
  if (!group || !address || !owner) return;
  await followLatest(main, owner, address, group, async ({ id, left, at }) => {
    const cause = { reason: 'unsubscribed', scope: 'marketing', group: id, createdAt: at } as const;
    if (left) await suppressFor(main, origin, channel, address, cause);
    else await lift(main, owner, channel, address, (each) => each.group === id && each.createdAt < at);
  });
}

/** The user's address, if it is still the one that was sent to. */
async function addressUsed(
  main: Table,
  notification: Notification,
  channel: OutsideChannel,
): Promise<string | undefined> {
  const user = await userOf(main, notification);
  const delivery = deliveryOn(notification, channel);
  const used = (delivery?.claim ?? delivery?.attempts?.at(-1))?.to;
  const addresses = addressesOn({ ...user, ...notification.addresses }, channel);
  return addresses.find(({ address }) => markOf(address) === used)?.address;
}

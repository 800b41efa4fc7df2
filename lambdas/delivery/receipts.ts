import pMap from 'p-map';
import { isReceiptKey, ownAccounts, type ProviderAccount, SHARED_IN_PATH, unlock } from '../channels/accounts.ts';
import { readSesEvent } from '../channels/email/ses.ts';
import { noteConsent } from '../channels/mini_program/consents.ts';
import type { Receipt, Webhook } from '../channels/providers/provider.ts';
import { ALL_TENANTS, type OutsideChannel } from '../contract/vocabulary.ts';
import { hideSuppressed, liftIf, suppress } from '../directory/suppressions.ts';
import { findSettings } from '../directory/tenants.ts';
import { attemptNumbered } from '../notifications/delivery-state/attempts.ts';
import { applyReceipt } from '../notifications/delivery-state/receipts.ts';
import { dispatch } from '../notifications/dispatch.ts';
import { userOf } from '../notifications/load.ts';
import { deliveryOn, ERASED, type Notification, tenantOf } from '../notifications/notification.ts';
import { changeNotification } from '../notifications/store.ts';
import { Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { loadScene } from '../scenes/catalog.ts';
import { ADDRESS_FIELDS } from './eligibility.ts';
import { findReference, readReference } from './references.ts';
import { markOf } from './targets.ts';

export type Receiving = Needs<'main' | 'inbox' | 'queues'>;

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
  for (const { address, granted, templateId } of received.consents ?? []) {
    if (templateId) await noteConsent(services.main, account, { address, granted, templateId });
    else if (granted) await liftIf(services.main, account.owner, path.channel, address, 'no_consent');
  }
  return received.reply;
}

/** Only SES can put an event with its source on the default bus, so these need no signature. */
export async function receiveSesEvent(services: Receiving, detail: unknown): Promise<void> {
  for (const receipt of readSesEvent(detail)) await takeReceipt(services, 'email', receipt);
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
  const repeated = named && delivery && attemptNumbered(delivery, named.attempt)?.receipt === receipt.kind;
  // WeChat's consent is for one message, and says nothing of the address.
  const ends = !repeated && receipt.kind !== 'delivered' && receipt.kind !== 'failed' && channel !== 'mini_program';
  const address = ends && (receipt.address ?? (notification && (await addressUsed(main, notification, channel))));
  const about = { tenant: notification && tenantOf(notification), account, erased: notification?.reason === ERASED };
  if (address) await suppressFor(main, about, channel, address, receipt.kind);
  if (!named || !notification?.version) return;

  const { retries } = await loadScene(main, named.tenant, notification.version);
  const edit = (current: Notification) => {
    const latest = deliveryOn(current, channel);
    return latest !== undefined && applyReceipt(current, latest, named.attempt, receipt, retries);
  };
  await dispatch(services, [await changeNotification(inbox, notification, edit, { by: 'writer' })]);
}

/** A STOP is said to a number, so it is kept with the account's owner, where a START will look for it. */
export async function suppressFor(
  main: Table,
  { tenant, account, erased }: { tenant?: string; account?: ProviderAccount; erased?: boolean },
  channel: OutsideChannel,
  address: string,
  reason: string,
): Promise<void> {
  const owner = channel === 'sms' && reason === 'no_consent' ? account?.owner : (tenant ?? account?.owner);
  if (owner) await suppress(main, owner, channel, address, reason);
  if (owner && erased) await hideSuppressed(main, owner, channel, address);
}

/** The user's address, if it is still the one that was sent to. */
async function addressUsed(
  main: Table,
  notification: Notification,
  channel: OutsideChannel,
): Promise<string | undefined> {
  if (channel === 'app_push') return undefined;
  const user = await userOf(main, notification);
  const address = { ...user, ...notification.addresses }[ADDRESS_FIELDS[channel]];
  const delivery = deliveryOn(notification, channel);
  return address && (delivery?.claim ?? delivery?.attempts?.at(-1))?.to === markOf(address) ? address : undefined;
}

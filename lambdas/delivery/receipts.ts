import pMap from 'p-map';
import { ALL_TENANTS, type OutsideChannel } from '../contract/vocabulary.ts';
import { suppress, suppressionKey } from '../directory/suppressions.ts';
import { findSettings } from '../directory/tenants.ts';
import { type User, userKey } from '../directory/users.ts';
import { handOn } from '../inbox/hand-on.ts';
import { deliveryOn, handleIn, type Row, tenantOf } from '../inbox/row.ts';
import { changeRow } from '../inbox/writes.ts';
import { expr } from '../platform/expression.ts';
import { Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { loadScene } from '../scenes/catalog.ts';
import { isReceiptKey, ownAccounts, type ProviderAccount, SHARED_IN_PATH, unlock } from './accounts.ts';
import { ADDRESS_FIELDS } from './obstacles.ts';
import { applyReceipt } from './policy.ts';
import type { Receipt, Webhook } from './providers/provider.ts';
import { readSesEvent } from './providers/ses.ts';
import { findReference, readReference } from './references.ts';
import { markOf } from './targets.ts';

type Receiving = Needs<'main' | 'inbox' | 'queues'>;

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
  // An SMS user who writes START takes their own STOP back.
  for (const { address, granted } of path.channel === 'sms' ? (received.consents ?? []) : []) {
    const key = suppressionKey(account.owner, 'sms', address);
    if (granted) await services.main.delete(key, expr`#reason = ${'no_consent'}`);
  }
  return received.reply;
}

/** Only SES can put an event with its source on the default bus, so these need no signature. */
export async function receiveSesEvent(services: Receiving, detail: unknown): Promise<void> {
  for (const receipt of readSesEvent(detail)) await takeReceipt(services, 'email', receipt);
}

async function takeReceipt(
  services: Receiving,
  channel: OutsideChannel,
  receipt: Receipt,
  account?: ProviderAccount,
): Promise<void> {
  const { main, inbox } = services;
  const reference =
    receipt.reference ?? (account && receipt.messageId && (await findReference(main, account, receipt.messageId)));
  const named = reference ? readReference(reference) : undefined;
  const allowed = named?.channel === channel && (!account || [ALL_TENANTS, named.tenant].includes(account.owner));
  const row = named && allowed ? await inbox.get<Row>(named.key) : undefined;

  // WeChat's consent is for one message, and says nothing of the address.
  const ends = receipt.kind !== 'delivered' && receipt.kind !== 'failed' && channel !== 'mini_program';
  const owner = row ? tenantOf(row) : account?.owner;
  const address = ends && (receipt.address ?? (row && (await addressUsed(main, row, channel))));
  if (owner && address) await suppress(main, owner, channel, address, receipt.kind);
  if (!named || !row?.version) return;

  const { retries } = await loadScene(main, named.tenant, row.version);
  const edit = (current: Row) => {
    const delivery = deliveryOn(current, channel);
    return delivery !== undefined && applyReceipt(current, delivery, named.attempt, receipt, retries);
  };
  await handOn(services, [await changeRow(inbox, row, edit, { by: 'writer' })]);
}

/** The user's address, if it is still the one that was sent to. */
async function addressUsed(main: Table, row: Row, channel: OutsideChannel): Promise<string | undefined> {
  if (channel === 'app_push') return undefined;
  const address = (await main.get<User>(userKey(tenantOf(row), handleIn(row))))?.[ADDRESS_FIELDS[channel]];
  const delivery = deliveryOn(row, channel);
  return address && (delivery?.claim ?? delivery?.attempts?.at(-1))?.to === markOf(address) ? address : undefined;
}

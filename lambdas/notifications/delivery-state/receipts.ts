// What a provider's receipt does to a delivery. Like policy.ts, this edits a notification in memory and does nothing else.

import type { Receipt } from '../../channels/providers/provider.ts';
import type { ReceiptKind } from '../../contract/notifications.ts';
import { descriptorOf, isOutsideChannel } from '../../contract/vocabulary.ts';
import type { Attempt, Delivery, Notification } from '../notification.ts';
import { addSettled, attemptCount, attemptNumbered, conclude, isInDoubt, record } from './attempts.ts';
import { advance, chainOf, reopen, satisfy, settle, succeeded } from './chain.ts';

/** Of two receipts for one attempt the later in this list stands, so their order does not matter. */
const RECEIPT_RANKS: ReceiptKind[] = ['failed', 'no_consent', 'dead_address', 'delivered', 'unsubscribed', 'complaint'];

/** A mail server can take a message and bounce it afterwards. */
const rankOf = ({ channel }: Delivery, kind: ReceiptKind | undefined) =>
  kind === 'dead_address' && isOutsideChannel(channel) && descriptorOf(channel).lateBounces
    ? RECEIPT_RANKS.length
    : RECEIPT_RANKS.indexOf(kind as ReceiptKind);

const isConfirmed = ({ receipt }: Attempt) =>
  receipt === 'delivered' || receipt === 'unsubscribed' || receipt === 'complaint';

/** Receipts come in any order and more than once. Gives false if this one changes nothing. */
export function applyReceipt(
  notification: Notification,
  delivery: Delivery,
  number: number,
  receipt: Receipt,
  retries?: number,
): boolean {
  // The receipt overtook the sender's own record of the send.
  if (delivery.claim && number === attemptCount(delivery)) {
    record(notification, delivery, delivery.claim, { kind: 'sent', messageId: receipt.messageId });
    conclude(notification, delivery, retries);
  }
  const attempt = attemptNumbered(delivery, number);
  if (!attempt || rankOf(delivery, receipt.kind) <= rankOf(delivery, attempt.receipt)) return false;
  attempt.receipt = receipt.kind;
  if (isConfirmed(attempt)) confirm(notification, delivery, attempt);
  else
    withdraw(
      notification,
      delivery,
      receipt.kind === 'failed' ? (receipt.code ?? 'undelivered') : receipt.kind,
      retries,
    );
  return true;
}

function confirm(notification: Notification, delivery: Delivery, { to }: Attempt): void {
  Object.assign(delivery, { reached: true, transient: undefined, receiptAt: delivery.receiptAt ?? Date.now() });
  if (delivery.claim) addSettled(delivery, to);
  else settle(delivery, 'delivered');
  satisfy(notification, delivery);
}

/** An attempt has turned out to have failed. That matters only if the delivery's success rested on it alone. */
function withdraw(notification: Notification, delivery: Delivery, reason: string, retries?: number): void {
  const { attempts = [], reached, status } = delivery;
  const stands = (each: Attempt) => isConfirmed(each) || (each.outcome === 'sent' && !each.receipt);
  if (!(reached || status === 'unknown') || attempts.some(stands)) return;
  Object.assign(delivery, { reached: undefined, receiptAt: undefined });
  if (!delivery.claim && isInDoubt(notification, delivery)) {
    settle(delivery, 'unknown');
    return;
  }
  const chain = chainOf(notification, delivery).filter(({ channel }) => channel !== 'in_app');
  const others = chain.filter((each) => each !== delivery);
  const later = chain.slice(chain.indexOf(delivery) + 1);
  const superseded = later.some(succeeded) || others.some((each) => each.status === 'delivered');
  if (!superseded) reopen(notification, delivery);
  // Another attempt is under way, and its end will move the chain on.
  if (delivery.claim) return;
  delivery.transient = undefined;
  settle(delivery, 'failed', reason);
  if (!superseded) advance(notification, delivery, retries);
}

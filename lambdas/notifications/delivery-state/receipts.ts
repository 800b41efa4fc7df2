// What a provider's receipt does to a chain.
import type { ReceiptKind } from '../../contract/notifications.ts';
import { descriptorOf, isOutsideChannel } from '../../contract/vocabulary.ts';
import type { Attempt } from '../notification.ts';
import { addSettled, endRound, isInDoubt, noteAttempt } from './attempts.ts';
import type { Chain } from './chain.ts';
import { closeChain, endTurn, isInbox, passTurn, reopenChain, succeeded } from './chain.ts';
import type { EventOf } from './events.ts';
import type { ChainMember } from './state.ts';
import { attemptCount, attemptNumbered } from './state.ts';

/** Of two receipts for one attempt the later in this list stands, so their order does not matter. */
const RECEIPT_RANKS: ReceiptKind[] = ['failed', 'no_consent', 'dead_address', 'delivered', 'unsubscribed', 'complaint'];

/** Where a message can be taken and then bounce, the bounce outranks everything. */
function rankOf({ channel }: ChainMember, kind: ReceiptKind | undefined): number {
  const isLateBounce = kind === 'dead_address' && isOutsideChannel(channel) && descriptorOf(channel).lateBounces;
  return isLateBounce ? RECEIPT_RANKS.length : RECEIPT_RANKS.indexOf(kind as ReceiptKind);
}

const isConfirmed = ({ receipt }: Attempt) =>
  receipt === 'delivered' || receipt === 'unsubscribed' || receipt === 'complaint';

/** Receipts come in any order and more than once. Gives false if this one changes nothing. */
export function onReceipt(chain: Chain, member: ChainMember, receipt: EventOf<'receipt'>): boolean {
  const { attempt: number, kind, code = 'undelivered', messageId } = receipt;
  // The receipt overtook the sender's own record of the send.
  if (member.claim && number === attemptCount(member)) {
    noteAttempt(chain, member, member.claim, { kind: 'sent', messageId });
    endRound(chain, member);
  }
  const before = attemptNumbered(member, number);
  if (!before || rankOf(member, kind) <= rankOf(member, before.receipt)) return false;
  const attempt = { ...before, receipt: kind };
  member.attempts = member.attempts?.map((each) => (each === before ? attempt : each));
  if (isConfirmed(attempt)) confirm(chain, member, attempt);
  else withdraw(chain, member, kind === 'failed' ? code : kind);
  return true;
}

function confirm(chain: Chain, member: ChainMember, { to }: Attempt): void {
  member.reached = true;
  member.transient = undefined;
  member.receiptAt ??= chain.now;
  if (member.claim) addSettled(member, to);
  else endTurn(member, 'delivered');
  closeChain(chain, member);
}

/** An attempt has turned out to have failed. That matters only if the member's success rested on it alone. */
function withdraw(chain: Chain, member: ChainMember, reason: string): void {
  const { attempts = [], reached, state } = member;
  const stands = (each: Attempt) => isConfirmed(each) || (each.outcome === 'sent' && !each.receipt);
  if (!(reached || state === 'unknown') || attempts.some(stands)) return;
  member.reached = member.receiptAt = undefined;
  if (!member.claim && isInDoubt(chain, member)) {
    endTurn(member, 'unknown');
    return;
  }
  const outside = chain.members.filter((each) => !isInbox(each));
  const later = outside.slice(outside.indexOf(member) + 1);
  const superseded =
    later.some((each) => succeeded(chain, each)) ||
    outside.some((each) => each !== member && each.state === 'delivered');
  if (!superseded) reopenChain(chain);
  // Another attempt is under way, and its end will move the chain on.
  if (member.claim) return;
  member.transient = undefined;
  endTurn(member, 'failed', reason);
  if (!superseded) passTurn(chain, member);
}

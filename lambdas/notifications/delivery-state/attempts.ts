// One member's round: an attempt for each account and address, and what their outcomes add up to.

import { SECOND } from '../../platform/time.ts';
import type { Attempt, ProviderCall } from '../notification.ts';
import type { Chain } from './chain.ts';
import { closeChain, endAsSent, endTurn, inState, isInbox, nextRetryDelay, passTurn, waitUntil } from './chain.ts';
import type { AttemptResult } from './events.ts';
import type { ChainMember } from './state.ts';
import { isUnanswered, pairOf, risksThirdCopy, tellingAttempt } from './state.ts';

const ATTEMPTS_KEPT = 60;
/** After these, no other account is tried for the same address. */
const FINAL_FOR_ADDRESS: Attempt['outcome'][] = ['sent', 'bad_message', 'dead_address', 'no_consent'];

/** Notes one attempt. The member stays pending until `endRound`. */
export function noteAttempt(chain: Chain, member: ChainMember, call: ProviderCall, result: AttemptResult): void {
  const { at, account, provider, to } = call;
  const { kind: outcome, code, messageId, perMessage } = result;
  const attempts = [...(member.attempts ?? []), { at, account, provider, to, outcome, code, messageId }];
  const oldest = attempts.at(-ATTEMPTS_KEPT - 1);
  if (oldest) member.forgotten = (member.forgotten ?? 0) + 1;
  if (oldest && isUnanswered(oldest)) member.unanswered = [...(member.unanswered ?? []), pairOf(oldest)];
  member.attempts = attempts.slice(-ATTEMPTS_KEPT);
  member.state = 'pending';
  member.claim = undefined;
  if (outcome === 'sent') member.reached = true;
  member.reason = member.reached ? undefined : outcome;

  const inDoubt = outcome === 'unknown' && chain.lane === 'marketing';
  if (FINAL_FOR_ADDRESS.includes(outcome) || inDoubt) addSettled(member, to);
  else if (perMessage) addSettled(member, pairOf(call));
  else member.tried = [...(member.tried ?? []), pairOf(call)];
}

export function addSettled(member: ChainMember, entry: string): void {
  member.settled = [...new Set([...(member.settled ?? []), entry])];
}

/** False once the notification has ended, or a receipt has shown that another member got through. */
export const isStillWanted = (chain: Chain, member: ChainMember) =>
  !chain.ended && inState(chain, 'delivered').every((each) => each === member);

/** Marketing may have been sent and is never repeated, on this channel or the next. */
export const isInDoubt = ({ lane }: Chain, { attempts = [] }: ChainMember) =>
  lane === 'marketing' && attempts.some(isUnanswered);

/** `notBefore` is the last provider's own word on when to come back. */
export function endRound(chain: Chain, member: ChainMember, notBefore = 0): void {
  const { tried = [], settled = [], attempts } = member;
  const outcome = tellingAttempt(member)?.outcome;
  const worthRepeating = tried.filter(
    (pair) => !settled.some((to) => pair.endsWith(`:${to}`)) && !risksThirdCopy(member, pair),
  );
  member.transient = (worthRepeating.length > 0 && isStillWanted(chain, member)) || undefined;

  if (member.reached) {
    endSuccessfulRound(chain, member);
  } else if (isInDoubt(chain, member)) {
    endTurn(member, 'unknown');
    closeChain(chain, member);
  } else if (!member.transient && attempts?.some((attempt) => risksThirdCopy(member, pairOf(attempt)))) {
    // It may have arrived twice, or not at all, so the next channel still has its turn.
    endTurn(member, 'unknown');
    passTurn(chain, member);
  } else {
    const refused = outcome === 'no_consent' && !member.transient;
    endTurn(member, chain.ended ? 'cancelled' : refused ? 'skipped' : 'failed', outcome);
    passTurn(chain, member, worthRepeating.length === 1 ? notBefore : 0);
  }
}

function endSuccessfulRound(chain: Chain, member: ChainMember): void {
  const { round = 0, receiptSeconds, receiptAt } = member;
  const fallback = inState(chain, 'standby').find((each) => !isInbox(each));
  endAsSent(member);
  if (receiptSeconds && fallback && !receiptAt) {
    waitUntil(fallback, chain.now + receiptSeconds * SECOND, 'awaiting_receipt');
    return;
  }
  closeChain(chain, member);
  // One device has it, and another could not be reached yet.
  const delay = member.transient && nextRetryDelay(chain, round);
  if (!delay) return;
  member.round = round + 1;
  waitUntil(member, chain.now + delay);
}

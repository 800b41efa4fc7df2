// Whose turn it is in a fallback chain. Its members are tried in order. When all have failed, those whose fault may
// pass are tried again as the next round.

import type { Lane } from '../../contract/vocabulary.ts';
import { isOutsideChannel } from '../../contract/vocabulary.ts';
import { retryDelay } from '../retry-delay.ts';
import type { EventContext } from './events.ts';
import type { ChainMember, DeliveryState } from './state.ts';
import { ACTIVE_STATES, delayOf, tellingAttempt, WAITING_STATES } from './state.ts';

/** The copy of a chain that `apply` works on. */
export interface Chain extends EventContext {
  members: ChainMember[];
  lane: Lane;
  /** The notification has been cancelled or recalled. */
  ended: boolean;
}

const isWaiting = ({ state }: ChainMember) => WAITING_STATES.includes(state);
export const isInbox = ({ channel }: ChainMember) => !isOutsideChannel(channel);
export const inState = ({ members }: Chain, ...states: DeliveryState[]) =>
  members.filter(({ state }) => states.includes(state));

/** The person has the message, or must be assumed to. */
export const succeeded = ({ lane }: Chain, { reached, state }: ChainMember) =>
  Boolean(reached) ||
  state === 'delivered' ||
  state === 'already_read' ||
  (state === 'unknown' && lane === 'marketing');

/** Ends a member's turn. What is `settled` is kept only for a next round. */
export function endTurn(member: ChainMember, state: DeliveryState, reason?: string): void {
  member.state = state;
  member.reason = reason;
  member.settled = member.transient && member.settled;
  member.nextAt = member.claim = member.tried = member.turn = member.passed = undefined;
}

/** Ends the turn of a member that has reached the person. */
export const endAsSent = (member: ChainMember) => endTurn(member, member.receiptAt ? 'delivered' : 'sent');

export function waitUntil(member: ChainMember, at: number, state: DeliveryState = 'pending', reason?: string): void {
  member.state = state;
  member.reason = reason;
  member.nextAt = Math.round(at);
}

/** A member's `afterSeconds` run from the moment that its turn came, however it came. */
export const giveTurn = (member: ChainMember, since: number) => waitUntil(member, since + delayOf(member));

/**
 * Gives the turn to the next member. With none left, retries the chain or fails it for good.
 * `notBefore` is the word of `from`'s provider on when to come back.
 */
export function passTurn(chain: Chain, from: ChainMember, notBefore = 0): void {
  const [active] = inState(chain, ...ACTIVE_STATES);
  const [next] = inState(chain, 'standby');
  if (chain.ended) {
    for (const member of inState(chain, 'standby')) endTurn(member, 'cancelled');
  } else if (active) {
    if (active.state === 'awaiting_receipt') giveTurn(active, Math.min(chain.now, active.nextAt ?? chain.now));
  } else if (next && isInbox(next)) {
    endTurn(next, 'delivered');
    closeChain(chain, next);
  } else if (next) {
    giveTurn(next, chain.now);
  } else if (!chain.members.some((member) => succeeded(chain, member))) {
    retryChain(chain, from, notBefore);
  }
}

export const nextRetryDelay = ({ lane, retries, jitter }: Chain, round: number) =>
  retryDelay(lane, round, retries, jitter);

function retryChain(chain: Chain, last: ChainMember, notBefore: number): void {
  const failed = inState(chain, 'failed');
  const again = failed.filter(({ transient }) => transient);
  const [first] = again;
  const round = Math.max(...chain.members.map((member) => member.round ?? 0));
  const delay = nextRetryDelay(chain, round);
  if (!first || delay === undefined) {
    for (const member of failed) member.state = 'final_failed';
    return;
  }
  for (const member of again) {
    member.state = 'standby';
    member.round = round + 1;
  }
  // One provider's "come back in an hour" must not hold up the other channels.
  const asked = again.length === 1 && first === last ? notBefore : 0;
  waitUntil(first, Math.max(chain.now + delay, asked), 'pending', first.reason);
}

/** The chain needs nothing more from its other members. One that is calling a provider ends by itself. */
export function closeChain(chain: Chain, winner: ChainMember): void {
  for (const member of chain.members.filter((each) => each !== winner)) {
    if (member.state === 'final_failed') member.state = 'failed';
    if (member.state === 'unknown' && !succeeded(chain, member)) endTurn(member, 'failed', 'unknown');
    if (member.state !== 'standby' && !isWaiting(member)) continue;
    if (isInbox(member)) endTurn(member, 'delivered');
    else if (member.reached) endAsSent(member);
    else if (member.attempts?.length) endTurn(member, 'failed', tellingAttempt(member)?.outcome);
    else endTurn(member, winner.state === 'already_read' ? 'already_read' : 'not_needed');
  }
}

/** Undoes `closeChain`. */
export function reopenChain({ members }: Chain): void {
  for (const member of members) {
    if (member.state === (isInbox(member) ? 'delivered' : 'not_needed')) endTurn(member, 'standby');
  }
}

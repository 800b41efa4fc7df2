import type { Channel } from '../../contract/vocabulary.ts';
import type { Notification } from '../notification.ts';
import { deliveryOn } from '../notification.ts';
import { endRound, isInDoubt, isStillWanted, noteAttempt } from './attempts.ts';
import type { Chain } from './chain.ts';
import { closeChain, endAsSent, endTurn, giveTurn, inState, isInbox, passTurn, waitUntil } from './chain.ts';
import type { Block, DeliveryEvent, EventContext, EventOf } from './events.ts';
import { onReceipt } from './receipts.ts';
import type { ChainMember } from './state.ts';
import { delayOf, isUntried, pairOf, toDelivery, toMember, WAITING_STATES } from './state.ts';

type DeliveryHolder = Pick<Notification, 'lane' | 'ended' | 'deliveries'>;

/** Changes the copy of a chain, and gives false if the event does not apply. */
type EventHandler<T extends DeliveryEvent['type']> = (chain: Chain, member: ChainMember, event: EventOf<T>) => boolean;

/**
 * The one way in which a delivery changes. It gives the notification as it is after the event, or undefined if the
 * event does not apply. It reads no clock and changes none of its arguments.
 */
export function apply<N extends DeliveryHolder>(
  notification: N,
  channel: Channel,
  event: DeliveryEvent,
  context: EventContext,
): N | undefined {
  const { lane, ended, deliveries } = notification;
  const number = deliveryOn(notification, channel)?.chain;
  const members = deliveries.filter(({ chain }) => chain === number).map(toMember);
  const member = members.find((each) => each.channel === channel);
  const handle = HANDLERS[event.type] as EventHandler<DeliveryEvent['type']>;
  if (!member || !handle({ ...context, lane, ended: Boolean(ended), members }, member, event)) return undefined;

  const changed = new Map(members.map((each) => [each.channel, toDelivery(each)]));
  return { ...notification, deliveries: deliveries.map((each) => changed.get(each.channel) ?? each) };
}

const isOnTime = ({ now }: Chain, { nextAt = 0 }: ChainMember) => nextAt <= now;

/** A sender may act on it now. One that awaited a receipt must first be started, if it has a wait of its own. */
const isReady = (chain: Chain, member: ChainMember) =>
  WAITING_STATES.includes(member.state) &&
  isOnTime(chain, member) &&
  !(member.state === 'awaiting_receipt' && delayOf(member));

const HANDLERS: { [T in DeliveryEvent['type']]: EventHandler<T> } = {
  started(chain, member, { ineligible = {} }) {
    if (member.state === 'task_paused') waitUntil(member, chain.now);
    else if (member.state === 'awaiting_receipt' && isOnTime(chain, member))
      giveTurn(member, member.nextAt ?? chain.now);
    else if (chain.members.every(({ state }) => state === 'standby')) {
      for (const each of chain.members)
        if (ineligible[each.channel]) endTurn(each, 'skipped', ineligible[each.channel]);
      passTurn(chain, member);
    } else return false;
    return true;
  },

  claimed(chain, member, { claim, ticket }) {
    if (!isReady(chain, member) || !isUntried(member, claim)) return false;
    member.state = 'sending';
    member.claim = claim;
    member.turn = member.reason = undefined;
    if (ticket) member.tickets = { ...member.tickets, [pairOf(claim)]: ticket };
    return true;
  },

  attempted(chain, member, { call, result, targets }) {
    // With no claim, no message has left: the account was down, or gave no ticket.
    const expected = member.claim
      ? pairOf(member.claim) === pairOf(call)
      : isReady(chain, member) && isUntried(member, call) && result.kind !== 'sent';
    if (!expected) return false;
    noteAttempt(chain, member, call, result);
    const hasMore = targets?.some((target) => isUntried(member, target)) ?? true;
    if (!hasMore || !isStillWanted(chain, member)) endRound(chain, member, chain.now + (result.afterMs ?? 0));
    return true;
  },

  blocked(chain, member, { block }) {
    if (!isReady(chain, member)) return false;
    if (block.kind === 'wait') {
      waitUntil(member, block.until, 'pending', block.reason);
      member.turn = block.slot ?? member.turn;
      member.passed = block.passed ?? member.passed;
    } else if (block.kind === 'task_paused') waitUntil(member, block.until, 'task_paused');
    else if (block.kind === 'exhausted') endRound(chain, member);
    else abandon(chain, member, block);
    return true;
  },

  receipt: onReceipt,

  cancelled(chain) {
    const open = inState(chain, 'standby', ...WAITING_STATES);
    for (const each of open) {
      if (each.reached) endAsSent(each);
      else endTurn(each, 'cancelled');
    }
    return open.length > 0;
  },

  retried(chain, member) {
    const failed = inState(chain, 'final_failed').filter((each) => !isInbox(each));
    if (chain.ended || !failed.includes(member)) return false;
    for (const each of chain.members) each.round = undefined;
    for (const each of failed) {
      each.transient = each.afterSeconds = each.tickets = undefined;
      endTurn(each, 'standby');
    }
    passTurn(chain, member);
    return true;
  },
};

/** The channel cannot be used for this notification, so it gets no more attempts. */
function abandon(
  chain: Chain,
  member: ChainMember,
  block: Extract<Block, { kind: 'skip' | 'fail' | 'already_read' }>,
): void {
  member.transient = undefined;
  if (member.reached || isInDoubt(chain, member)) {
    member.tried = undefined;
    endRound(chain, member);
  } else if (block.kind === 'already_read') {
    endTurn(member, 'already_read');
    closeChain(chain, member);
  } else {
    endTurn(member, block.kind === 'skip' ? 'skipped' : 'failed', block.reason);
    passTurn(chain, member);
  }
}

// Whose turn it is in a fallback chain. A chain's members are tried in order; when all have failed, those
// whose fault may pass are tried again as the next round. These functions only edit a notification in memory.
import type { Lane } from '../../contract/vocabulary.ts';
import { MINUTE, SECOND } from '../../platform/time.ts';
import type { Delivery, Notification } from '../notification.ts';

const DEFAULT_RETRIES = 10;
const QUICK_RETRIES = [2 * SECOND, 8 * SECOND];

/** The reason on the members that a chain did not need. A failed receipt brings them back. */
const NOT_NEEDED = 'not_needed';
export const ALREADY_READ = 'already_read';
export const AWAITING_RECEIPT = 'awaiting_receipt';

export const chainOf = (notification: Notification, { chain }: Delivery) =>
  notification.deliveries.filter((each) => each.chain === chain);
export const isActive = ({ status }: Delivery) => status === 'pending' || status === 'sending';

/** The person has the message, or must be assumed to. */
export const succeeded = ({ reached, status, reason }: Delivery) =>
  Boolean(reached) || status === 'delivered' || status === 'unknown' || reason === ALREADY_READ;

/** The outside channel that would be tried after this one. */
export const fallbackOf = (notification: Notification, delivery: Delivery) =>
  chainOf(notification, delivery).find(({ status, channel }) => status === 'standby' && channel !== 'in_app');

/** The wait before retry number `round`, counted from 0, or undefined when they are used up. */
export function retryDelay(lane: Lane, round: number, retries = DEFAULT_RETRIES): number | undefined {
  const quick = lane === 'transactional' && retries > 0 ? QUICK_RETRIES : [];
  const slow = round - quick.length;
  if (slow >= retries) return undefined;
  return Math.round((quick[round] ?? 2 ** (slow + 1) * MINUTE) * (0.8 + 0.2 * Math.random()));
}

/** Ends a delivery's turn. What is `settled` is kept only for a next round. */
export function settle(delivery: Delivery, status: Delivery['status'], reason?: string): void {
  const scratch = { nextAt: undefined, claim: undefined, tried: undefined, turn: undefined, passed: undefined };
  Object.assign(delivery, scratch, { status, reason, settled: delivery.transient && delivery.settled });
}

export function waitUntil(delivery: Delivery, nextAt: number, reason?: string): void {
  Object.assign(delivery, { status: 'pending', nextAt: Math.round(nextAt), reason });
}

/**
 * Gives the turn to the next member of the chain. With none left, retries the chain or gives it up.
 * `notBefore` is the word of `from`'s provider on when to come back.
 */
export function advance(notification: Notification, from: Delivery, retries?: number, notBefore = 0): void {
  const chain = chainOf(notification, from);
  const standby = chain.filter(({ status }) => status === 'standby');
  const [next] = standby;
  const active = chain.find(isActive);
  if (notification.ended) {
    for (const each of standby) settle(each, 'cancelled');
  } else if (active) {
    if (active.reason === AWAITING_RECEIPT) waitUntil(active, Date.now());
  } else if (next?.channel === 'in_app') {
    settle(next, 'delivered');
    satisfy(notification, next);
  } else if (next) {
    waitUntil(next, Date.now() + (next.round ? 0 : (next.afterSeconds ?? 0) * SECOND));
  } else if (!chain.some(succeeded)) {
    retryOrGiveUp(notification, from, retries, notBefore);
  }
}

function retryOrGiveUp(
  notification: Notification,
  last: Delivery,
  retries: number | undefined,
  notBefore: number,
): void {
  const chain = chainOf(notification, last);
  const failed = chain.filter(({ status }) => status === 'failed');
  const again = failed.filter(({ transient }) => transient);
  const [first] = again;
  const round = Math.max(...chain.map((each) => each.round ?? 0));
  const delay = retryDelay(notification.lane, round, retries);
  if (!first || delay === undefined) {
    for (const each of failed) each.status = 'final_failed';
    return;
  }
  for (const each of again) Object.assign(each, { status: 'standby', round: round + 1 });
  // One provider's "come back in an hour" must not hold up the other channels.
  const asked = again.length === 1 && first === last ? notBefore : 0;
  waitUntil(first, Math.max(Date.now() + delay, asked), first.reason);
}

/** The chain needs nothing more from its other members. One that is calling a provider ends by itself. */
export function satisfy(notification: Notification, winner: Delivery, reason = NOT_NEEDED): void {
  for (const each of chainOf(notification, winner)) {
    if (each === winner) continue;
    if (each.status === 'final_failed') each.status = 'failed';
    if (each.status !== 'standby' && each.status !== 'pending') continue;
    if (each.channel === 'in_app') settle(each, 'delivered');
    else if (each.reached) settle(each, 'sent');
    else if (each.attempts?.length) settle(each, 'failed', each.attempts.at(-1)?.outcome);
    else settle(each, 'skipped', reason);
  }
}

/** Undoes `satisfy`. */
export function reopen(notification: Notification, loser: Delivery): void {
  for (const each of chainOf(notification, loser)) {
    const unused = each.channel === 'in_app' ? each.status === 'delivered' : each.reason === NOT_NEEDED;
    if (unused) settle(each, 'standby');
  }
}

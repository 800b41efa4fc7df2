import type { Outcome } from '../../channels/providers/provider.ts';
import type { ChannelRoute } from '../../contract/scenes.ts';
import { SECOND } from '../../platform/time.ts';
import type { Attempt, Delivery, Notification } from '../notification.ts';
import {
  ALREADY_READ,
  AWAITING_RECEIPT,
  advance,
  chainOf,
  fallbackOf,
  retryDelay,
  satisfy,
  settle,
  waitUntil,
} from './chain.ts';

const ATTEMPTS_KEPT = 60;

export type AttemptResult = Outcome | { kind: 'provider_down' };
type ProviderCall = Pick<Attempt, 'at' | 'account' | 'provider' | 'to'>;

export const pairOf = ({ account, to }: Pick<Attempt, 'account' | 'to'>) => `${account}:${to}`;
export const attemptCount = ({ attempts = [], forgotten = 0 }: Delivery) => attempts.length + forgotten;
export const attemptNumbered = ({ attempts, forgotten = 0 }: Delivery, number: number) =>
  attempts?.[number - forgotten];

export const planDeliveries = (chains: ChannelRoute[][]): Delivery[] =>
  chains.flatMap((routes, chain) => routes.map((route) => ({ ...route, chain, status: 'standby' })));

/** Sets every chain going. `obstacle` says why a channel cannot be used, if that is known already. */
export function start(notification: Notification, ineligible: (delivery: Delivery) => string | undefined): void {
  for (const delivery of notification.deliveries) {
    const reason = ineligible(delivery);
    if (reason) settle(delivery, 'skipped', reason);
    else if (delivery.channel === 'in_app') notification.inbox ??= { state: 'unread' };
  }
  const firsts = notification.deliveries.filter(
    (each, index) => each.chain !== notification.deliveries[index - 1]?.chain,
  );
  for (const first of firsts) advance(notification, first);
}

/** Starts the chains that failed for good again, with all their retries. Gives false if there are none. */
export function restart(notification: Notification): boolean {
  const failed = notification.deliveries.filter(
    ({ status, channel }) => status === 'final_failed' && channel !== 'in_app',
  );
  if (notification.ended || !failed.length) return false;
  for (const each of chainsWith(notification, failed)) each.round = undefined;
  for (const each of failed) {
    Object.assign(each, { transient: undefined, afterSeconds: undefined, tickets: undefined });
    settle(each, 'standby');
  }
  for (const each of failed) advance(notification, each);
  return true;
}

const chainsWith = (notification: Notification, members: Delivery[]) =>
  members.flatMap((member) => chainOf(notification, member));

/** Stops whatever has not reached a provider. */
export function cancelDeliveries(notification: Notification): void {
  for (const each of notification.deliveries) {
    if (each.status === 'standby' || each.status === 'pending') settle(each, each.reached ? 'sent' : 'cancelled');
  }
}

/** The channel cannot be used for this notification, so the chain moves on. */
export function giveUp(
  notification: Notification,
  delivery: Delivery,
  as: 'skipped' | 'failed',
  reason: string,
  retries?: number,
): void {
  delivery.transient = undefined;
  if (delivery.reached || isInDoubt(notification, delivery)) {
    conclude(notification, Object.assign(delivery, { tried: undefined }), retries);
    return;
  }
  settle(delivery, as, reason);
  if (reason === ALREADY_READ) satisfy(notification, delivery, reason);
  else advance(notification, delivery, retries);
}

/** Notes one attempt. The delivery stays pending: `conclude` follows once nothing is left to try in this round. */
export function record(
  notification: Notification,
  delivery: Delivery,
  { at, account, provider, to }: ProviderCall,
  result: AttemptResult,
): void {
  const {
    kind: outcome,
    code,
    messageId,
    perMessage,
  } = { code: undefined, messageId: undefined, perMessage: false, ...result };
  const attempts = [...(delivery.attempts ?? []), { at, account, provider, to, outcome, code, messageId }];
  if (attempts.length > ATTEMPTS_KEPT) delivery.forgotten = (delivery.forgotten ?? 0) + 1;
  Object.assign(delivery, {
    attempts: attempts.slice(-ATTEMPTS_KEPT),
    status: 'pending',
    claim: undefined,
    reason: outcome,
  });
  if (outcome === 'sent') delivery.reached = true;

  const pair = pairOf({ account, to });
  const lastForAddress =
    ['sent', 'bad_message', 'dead_address', 'no_consent'].includes(outcome) ||
    (outcome === 'unknown' && notification.lane === 'marketing');
  if (lastForAddress) addSettled(delivery, to);
  else if (perMessage) addSettled(delivery, pair);
  else delivery.tried = [...(delivery.tried ?? []), pair];
}

export function addSettled(delivery: Delivery, entry: string): void {
  delivery.settled = [...new Set([...(delivery.settled ?? []), entry])];
}

/** False once the notification has ended, or a receipt has shown that another channel of the chain got through. */
export const isStillWanted = (notification: Notification, delivery: Delivery) =>
  !notification.ended &&
  !chainOf(notification, delivery).some((each) => each !== delivery && each.status === 'delivered');

/** Marketing may have been sent and is never repeated, on this channel or the next. */
export const isInDoubt = (notification: Notification, { attempts = [] }: Delivery) =>
  notification.lane === 'marketing' && attempts.some(({ outcome, receipt }) => outcome === 'unknown' && !receipt);

/** Ends a delivery's round. `notBefore` is the last provider's own word on when to come back. */
export function conclude(notification: Notification, delivery: Delivery, retries?: number, notBefore = 0): void {
  const { tried = [], settled = [], attempts } = delivery;
  const reason = attempts?.at(-1)?.outcome;
  const worthRepeating = tried.filter((pair) => !settled.some((to) => pair.endsWith(`:${to}`)));
  delivery.transient = (worthRepeating.length > 0 && isStillWanted(notification, delivery)) || undefined;

  if (delivery.reached) {
    concludeReached(notification, delivery, retries);
  } else if (isInDoubt(notification, delivery)) {
    settle(delivery, 'unknown');
    satisfy(notification, delivery);
  } else {
    const refused = reason === 'no_consent' && !delivery.transient;
    settle(delivery, notification.ended ? 'cancelled' : refused ? 'skipped' : 'failed', reason);
    advance(notification, delivery, retries, worthRepeating.length === 1 ? notBefore : 0);
  }
}

function concludeReached(notification: Notification, delivery: Delivery, retries?: number): void {
  const { round = 0, receiptSeconds, receiptAt } = delivery;
  const fallback = fallbackOf(notification, delivery);
  settle(delivery, receiptAt ? 'delivered' : 'sent');
  if (receiptSeconds && fallback && !receiptAt) {
    waitUntil(fallback, Date.now() + receiptSeconds * SECOND, AWAITING_RECEIPT);
    return;
  }
  satisfy(notification, delivery);
  // One device has it, and another could not be reached yet.
  const delay = delivery.transient && retryDelay(notification.lane, round, retries);
  if (!delay) return;
  delivery.round = round + 1;
  waitUntil(delivery, Date.now() + delay);
}

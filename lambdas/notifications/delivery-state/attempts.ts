import type { Outcome } from '../../channels/providers/provider.ts';
import type { Route } from '../../contract/scenes.ts';
import { SECOND } from '../../platform/time.ts';
import type { Attempt, Delivery, Row } from '../notification.ts';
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

export type Result = Outcome | { kind: 'provider_down' };
type Call = Pick<Attempt, 'at' | 'account' | 'provider' | 'to'>;

export const pairOf = ({ account, to }: Pick<Attempt, 'account' | 'to'>) => `${account}:${to}`;
export const attemptCount = ({ attempts = [], forgotten = 0 }: Delivery) => attempts.length + forgotten;
export const attemptNumbered = ({ attempts, forgotten = 0 }: Delivery, number: number) =>
  attempts?.[number - forgotten];

export const planDeliveries = (chains: Route[][]): Delivery[] =>
  chains.flatMap((routes, chain) => routes.map((route) => ({ ...route, chain, status: 'standby' })));

/** Sets every chain going. `obstacle` says why a channel cannot be used, if that is known already. */
export function start(row: Row, obstacle: (delivery: Delivery) => string | undefined): void {
  for (const delivery of row.deliveries) {
    const reason = obstacle(delivery);
    if (reason) settle(delivery, 'skipped', reason);
    else if (delivery.channel === 'in_app') row.inbox ??= { state: 'unread' };
  }
  const firsts = row.deliveries.filter((each, index) => each.chain !== row.deliveries[index - 1]?.chain);
  for (const first of firsts) advance(row, first);
}

/** Starts the chains that failed for good again, with all their retries. Gives false if there are none. */
export function restart(row: Row): boolean {
  const failed = row.deliveries.filter(({ status, channel }) => status === 'final_failed' && channel !== 'in_app');
  if (row.ended || !failed.length) return false;
  for (const each of chainsWith(row, failed)) each.round = undefined;
  for (const each of failed) {
    Object.assign(each, { transient: undefined, afterSeconds: undefined, tickets: undefined });
    settle(each, 'standby');
  }
  for (const each of failed) advance(row, each);
  return true;
}

const chainsWith = (row: Row, members: Delivery[]) => members.flatMap((member) => chainOf(row, member));

/** Stops whatever has not reached a provider. */
export function cancelDeliveries(row: Row): void {
  for (const each of row.deliveries) {
    if (each.status === 'standby' || each.status === 'pending') settle(each, each.reached ? 'sent' : 'cancelled');
  }
}

/** The channel cannot be used for this notification, so the chain moves on. */
export function giveUp(row: Row, delivery: Delivery, as: 'skipped' | 'failed', reason: string, retries?: number): void {
  delivery.transient = undefined;
  if (delivery.reached || isInDoubt(row, delivery)) {
    conclude(row, Object.assign(delivery, { tried: undefined }), retries);
    return;
  }
  settle(delivery, as, reason);
  if (reason === ALREADY_READ) satisfy(row, delivery, reason);
  else advance(row, delivery, retries);
}

/** Notes one attempt. The delivery stays pending: `conclude` follows once nothing is left to try in this round. */
export function record(row: Row, delivery: Delivery, { at, account, provider, to }: Call, result: Result): void {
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
    (outcome === 'unknown' && row.lane === 'marketing');
  if (lastForAddress) addSettled(delivery, to);
  else if (perMessage) addSettled(delivery, pair);
  else delivery.tried = [...(delivery.tried ?? []), pair];
}

export function addSettled(delivery: Delivery, entry: string): void {
  delivery.settled = [...new Set([...(delivery.settled ?? []), entry])];
}

/** False once the notification has ended, or a receipt has shown that another channel of the chain got through. */
export const isStillWanted = (row: Row, delivery: Delivery) =>
  !row.ended && !chainOf(row, delivery).some((each) => each !== delivery && each.status === 'delivered');

/** Marketing may have been sent and is never repeated, on this channel or the next. */
export const isInDoubt = (row: Row, { attempts = [] }: Delivery) =>
  row.lane === 'marketing' && attempts.some(({ outcome, receipt }) => outcome === 'unknown' && !receipt);

/** Ends a delivery's round. `notBefore` is the last provider's own word on when to come back. */
export function conclude(row: Row, delivery: Delivery, retries?: number, notBefore = 0): void {
  const { tried = [], settled = [], attempts } = delivery;
  const reason = attempts?.at(-1)?.outcome;
  const worthRepeating = tried.filter((pair) => !settled.some((to) => pair.endsWith(`:${to}`)));
  delivery.transient = (worthRepeating.length > 0 && isStillWanted(row, delivery)) || undefined;

  if (delivery.reached) {
    concludeReached(row, delivery, retries);
  } else if (isInDoubt(row, delivery)) {
    settle(delivery, 'unknown');
    satisfy(row, delivery);
  } else {
    const refused = reason === 'no_consent' && !delivery.transient;
    settle(delivery, row.ended ? 'cancelled' : refused ? 'skipped' : 'failed', reason);
    advance(row, delivery, retries, worthRepeating.length === 1 ? notBefore : 0);
  }
}

function concludeReached(row: Row, delivery: Delivery, retries?: number): void {
  const { round = 0, receiptSeconds, receiptAt } = delivery;
  const fallback = fallbackOf(row, delivery);
  settle(delivery, receiptAt ? 'delivered' : 'sent');
  if (receiptSeconds && fallback && !receiptAt) {
    waitUntil(fallback, Date.now() + receiptSeconds * SECOND, AWAITING_RECEIPT);
    return;
  }
  satisfy(row, delivery);
  // One device has it, and another could not be reached yet.
  const delay = delivery.transient && retryDelay(row.lane, round, retries);
  if (!delay) return;
  delivery.round = round + 1;
  waitUntil(delivery, Date.now() + delay);
}

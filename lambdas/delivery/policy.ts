// What follows from each thing that can happen to a delivery: retry, failover, fallback or failure.
// These functions edit a row in memory and do nothing else.
import type { Route } from '../contract/scenes.ts';
import type { Lane } from '../contract/vocabulary.ts';
import type { Attempt, Delivery, Row } from '../inbox/row.ts';
import { MINUTE, SECOND } from '../platform/time.ts';
import type { Outcome, Receipt } from './providers/provider.ts';

const DEFAULT_RETRIES = 10;
const QUICK_RETRIES = [2 * SECOND, 8 * SECOND];
const ATTEMPTS_KEPT = 60;
/** The reason on the members that a chain did not need. A failed receipt brings them back. */
const NOT_NEEDED = 'not_needed';

export type Result = Outcome | { kind: 'provider_down' };
export type Claim = NonNullable<Delivery['claim']>;

export const pairOf = ({ account, to }: Pick<Attempt, 'account' | 'to'>) => `${account}:${to}`;
export const attemptCount = ({ attempts = [], forgotten = 0 }: Delivery) => attempts.length + forgotten;
const chainOf = (row: Row, { chain }: Delivery) => row.deliveries.filter((each) => each.chain === chain);
const succeeded = (each: Delivery) => each.reached || each.status === 'delivered';

export const planDeliveries = (chains: Route[][]): Delivery[] =>
  chains.flatMap((routes, chain) => routes.map((route) => ({ ...route, chain, status: 'standby' })));

/** The wait before retry number `round`, counted from 0, or undefined when they are used up. */
export function retryDelay(lane: Lane, round: number, retries = DEFAULT_RETRIES): number | undefined {
  const quick = lane === 'transactional' && retries > 0 ? QUICK_RETRIES : [];
  const slow = round - quick.length;
  if (slow >= retries) return undefined;
  return Math.round((quick[round] ?? 2 ** (slow + 1) * MINUTE) * (0.8 + 0.2 * Math.random()));
}

function settle(delivery: Delivery, status: Delivery['status'], reason?: string): void {
  const scratch = { nextAt: undefined, claim: undefined, tried: undefined, turn: undefined, passed: undefined };
  Object.assign(delivery, scratch, { status, reason, settled: delivery.transient && delivery.settled });
}

export function waitUntil(delivery: Delivery, nextAt: number, reason?: string): void {
  Object.assign(delivery, { status: 'pending', nextAt: Math.round(nextAt), reason });
}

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

/** Gives the turn to the next member of the chain. With none left, retries the chain or gives it up. */
function advance(row: Row, from: Delivery, retries?: number, notBefore = 0): void {
  const chain = chainOf(row, from);
  const standby = chain.filter(({ status }) => status === 'standby');
  if (row.ended) {
    for (const each of standby) settle(each, 'cancelled');
    return;
  }
  const [next] = standby;
  const busy = chain.find(({ status }) => status === 'pending' || status === 'sending');
  if (busy) {
    // It was waiting for a receipt, which has now said no.
    if (busy.reason === 'awaiting_receipt') waitUntil(busy, Date.now());
  } else if (next?.channel === 'in_app') {
    settle(next, 'delivered');
    satisfy(row, next);
  } else if (next) waitUntil(next, Date.now() + (next.round ? 0 : (next.afterSeconds ?? 0) * SECOND));
  else if (!chain.some(succeeded)) retryOrGiveUp(row, chain, retries, notBefore);
}

function retryOrGiveUp(row: Row, chain: Delivery[], retries: number | undefined, notBefore: number): void {
  const failed = chain.filter(({ status }) => status === 'failed');
  const [first, ...rest] = failed.filter(({ transient }) => transient);
  const round = Math.max(...chain.map((each) => each.round ?? 0));
  const delay = first && retryDelay(row.lane, round, retries);
  if (!first || delay === undefined) {
    for (const each of failed) each.status = 'final_failed';
    return;
  }
  for (const each of [first, ...rest]) Object.assign(each, { status: 'standby', round: round + 1 });
  waitUntil(first, Math.max(Date.now() + delay, notBefore), first.reason);
}

/** The chain needs nothing more from its other members. */
function satisfy(row: Row, winner: Delivery, reason = NOT_NEEDED): void {
  for (const each of chainOf(row, winner)) {
    if (each === winner || each.reached) continue;
    if (each.status === 'final_failed') each.status = 'failed';
    if (each.status !== 'standby' && each.status !== 'pending') continue;
    if (each.channel === 'in_app') settle(each, 'delivered');
    else if (each.attempts?.length) settle(each, 'failed', each.reason);
    else settle(each, 'skipped', reason);
  }
}

/** The channel cannot be used for this notification, so the chain moves on. */
export function skip(row: Row, delivery: Delivery, reason: string, retries?: number): void {
  settle(delivery, delivery.reached ? 'sent' : 'skipped', delivery.reached ? undefined : reason);
  if (reason === 'already_read') satisfy(row, delivery, reason);
  else if (!delivery.reached) advance(row, delivery, retries);
}

export function fail(row: Row, delivery: Delivery, reason: string, retries?: number): void {
  delivery.transient = undefined;
  settle(delivery, 'failed', reason);
  advance(row, delivery, retries);
}

/** Notes one attempt. The delivery stays pending: `conclude` follows once no account or address is left to try. */
export function record(
  row: Row,
  delivery: Delivery,
  { at, account, provider, to }: Omit<Claim, 'id' | 'until'>,
  result: Result,
): void {
  const { kind } = result;
  const detail = {
    code: 'code' in result ? result.code : undefined,
    messageId: 'messageId' in result ? result.messageId : undefined,
  };
  const attempts = [...(delivery.attempts ?? []), { at, account, provider, to, outcome: kind, ...detail }];
  if (attempts.length > ATTEMPTS_KEPT) delivery.forgotten = (delivery.forgotten ?? 0) + 1;
  Object.assign(delivery, {
    attempts: attempts.slice(-ATTEMPTS_KEPT),
    status: 'pending',
    claim: undefined,
    reason: kind,
  });

  const last = ['sent', 'bad_message', 'dead_address', 'no_consent'].includes(kind);
  if (last || (kind === 'unknown' && row.lane === 'marketing')) delivery.settled = [...(delivery.settled ?? []), to];
  else delivery.tried = [...(delivery.tried ?? []), pairOf({ account, to })];
  if (kind === 'sent') delivery.reached = true;
}

/** Ends a delivery's round. `notBefore` is a provider's own word on when to come back. */
export function conclude(row: Row, delivery: Delivery, retries?: number, notBefore = 0): void {
  const { tried = [], settled = [], attempts = [], reason } = delivery;
  const unfinished = tried.some((pair) => !settled.some((to) => pair.endsWith(`:${to}`)));
  delivery.transient = (unfinished && !row.ended) || undefined;

  if (delivery.reached) concludeReached(row, delivery, retries);
  else if (row.lane === 'marketing' && attempts.at(-1)?.outcome === 'unknown') {
    settle(delivery, 'unknown');
    satisfy(row, delivery);
  } else if (reason === 'no_consent' && !unfinished) skip(row, delivery, reason, retries);
  else {
    settle(delivery, row.ended ? 'cancelled' : 'failed', reason);
    advance(row, delivery, retries, notBefore);
  }
}

function concludeReached(row: Row, delivery: Delivery, retries?: number): void {
  const { round = 0, receiptSeconds } = delivery;
  const fallback = chainOf(row, delivery).find(({ status, channel }) => status === 'standby' && channel !== 'in_app');
  settle(delivery, delivery.receiptAt ? 'delivered' : 'sent');
  if (row.ended) advance(row, delivery);
  else if (receiptSeconds && fallback && !delivery.receiptAt) {
    waitUntil(fallback, Date.now() + receiptSeconds * SECOND, 'awaiting_receipt');
    return;
  } else satisfy(row, delivery);
  // One device has it, and another could not be reached yet.
  const delay = delivery.transient && retryDelay(row.lane, round, retries);
  if (!delay) return;
  delivery.round = round + 1;
  waitUntil(delivery, Date.now() + delay);
}

/** Receipts come in any order and more than once. Gives false if this one changes nothing. */
export function applyReceipt(
  row: Row,
  delivery: Delivery,
  attempt: number,
  receipt: Receipt,
  retries?: number,
): boolean {
  // The receipt overtook the sender's own record of the send.
  if (delivery.claim && attempt === attemptCount(delivery)) {
    record(row, delivery, delivery.claim, { kind: 'sent', messageId: receipt.messageId });
    conclude(row, delivery, retries);
  }
  const outcome = delivery.attempts?.[attempt - (delivery.forgotten ?? 0)]?.outcome;
  if (outcome !== 'sent' && outcome !== 'unknown') return false;
  // A bounce is final, even when the mail server first said that it had taken the message.
  const bounced = receipt.kind === 'dead_address' && delivery.channel === 'email';
  if (delivery.status === 'delivered' && !bounced) return false;

  if (receipt.kind === 'delivered' || receipt.kind === 'complaint') {
    if (delivery.reason === 'dead_address' && delivery.channel === 'email') return false;
    Object.assign(delivery, { reached: true, transient: undefined, receiptAt: Date.now() });
    if (!delivery.claim) settle(delivery, 'delivered');
    satisfy(row, delivery);
    return true;
  }
  // Word that an unanswered attempt failed is no news once something else has been tried.
  if (!(outcome === 'sent' ? ['sent', 'delivered'] : ['unknown']).includes(delivery.status)) return false;
  Object.assign(delivery, { reached: undefined, receiptAt: undefined });
  for (const each of chainOf(row, delivery)) {
    if (each.reason === NOT_NEEDED) settle(each, 'standby');
    else if (each.status === 'delivered' && each.channel === 'in_app') each.status = 'standby';
  }
  fail(row, delivery, receipt.kind === 'failed' ? (receipt.code ?? 'undelivered') : receipt.kind, retries);
  return true;
}

/** Starts the chains that failed for good again, with all their retries. Gives false if there are none. */
export function restart(row: Row): boolean {
  const failed = row.ended
    ? []
    : row.deliveries.filter(({ status, channel }) => status === 'final_failed' && channel !== 'in_app');
  for (const each of failed) {
    Object.assign(each, { round: undefined, transient: undefined, afterSeconds: undefined });
    settle(each, 'standby');
  }
  for (const each of failed) advance(row, each);
  return failed.length > 0;
}

/** Stops whatever has not reached a provider. */
export function cancelDeliveries(row: Row): void {
  for (const each of row.deliveries) {
    if (each.status === 'standby' || each.status === 'pending') settle(each, each.reached ? 'sent' : 'cancelled');
  }
}

import pRetry from 'p-retry';
import { receiptUrl, unlock } from '../channels/accounts.ts';
import type { Outcome } from '../channels/providers/provider.ts';
import type { OutsideChannel } from '../contract/vocabulary.ts';
import {
  type AttemptResult,
  attemptCount,
  conclude,
  giveUp,
  isStillWanted,
  pairOf,
  record,
} from '../notifications/delivery-state/attempts.ts';
import { fallbackOf, isActive, waitUntil } from '../notifications/delivery-state/chain.ts';
import { dispatch } from '../notifications/dispatch.ts';
import { loadWithRecipient } from '../notifications/load.ts';
import {
  type Delivery,
  deliveryOn,
  givesWay,
  idOf,
  type Notification,
  tenantOf,
} from '../notifications/notification.ts';
import { changeNotification, type Written } from '../notifications/store.ts';
import { randomId } from '../platform/ids.ts';
import { log, logError } from '../platform/log.ts';
import { measure } from '../platform/metrics.ts';
import type { Needs } from '../platform/services.ts';
import type { Key } from '../platform/table.ts';
import { MINUTE, SECOND } from '../platform/time.ts';
import { loadScene } from '../scenes/catalog.ts';
import { hasCome, LEASE, MAX_HOPS } from '../scheduler/due.ts';
import { isWorthTrying } from './health.ts';
import { noteLag } from './lanes.ts';
import {
  providerWait,
  type ReadyToSend,
  runPreSendChecks,
  type Sending,
  type Stop,
  type Wait,
} from './pre-send-checks.ts';
import { applyProviderFeedback } from './provider-feedback.ts';
import { referenceTo } from './references.ts';
import { type Target, untried } from './targets.ts';

type Sender = Needs<'main' | 'inbox' | 'queues' | 'masterKey' | 'apiUrl' | 'channels'>;
type Edit = (notification: Notification, delivery: Delivery) => void;

/** No provider call starts later than this into a job, which leaves it time to end and be recorded. */
const LAST_CALL_MS = 20 * SECOND;
const RECORDING = { retries: 2, minTimeout: SECOND };

/** One delivery being worked on. `notification` and `delivery` follow each write. */
interface SendRun extends Sending {
  services: Sender;
  hops: number;
  writes: Written[];
}

/**
 * Takes one delivery as far as it can go now: claim, send and record, for each account and address in turn.
 * The notification stays due until the delivery ends, so wherever this stops, the sweeper can take it up again.
 */
export async function sendDelivery(
  services: Sender,
  job: { row: Key; channel: OutsideChannel; hops: number },
  queuedAt: number,
): Promise<void> {
  const { main } = services;
  const { notification, settings, user } = await loadWithRecipient(services, job.row);
  const delivery = notification && (deliveryOn(notification, job.channel) as SendRun['delivery'] | undefined);
  if (!notification?.version || !settings || !delivery || !isActive(delivery)) return;
  const dueAt = delivery.claim?.until ?? delivery.nextAt ?? 0;
  if (!(await hasCome(dueAt))) return;
  const readyAt = Math.max(queuedAt, dueAt);
  if (notification.lane === 'transactional' && !givesWay(notification) && !attemptCount(delivery))
    await noteLag(main, readyAt);
  const waited = Date.now() - readyAt;
  if (notification.lane === 'system' && waited > MINUTE) measure('SystemSendWait', Math.round(waited / SECOND));

  const scene = await loadScene(main, settings.tenant.id, notification.version);
  const run: SendRun = { services, hops: job.hops, writes: [], settings, scene, user, notification, delivery };
  await runRound(run);
  await dispatch(services, run.writes, job.hops + 1);
}

async function runRound(run: SendRun): Promise<void> {
  const lastCall = performance.now() + LAST_CALL_MS;
  const { claim } = run.delivery;
  if (claim && !(await finish(run, claim, { kind: 'unknown', code: 'lease_expired' }, () => true))) return;

  const clear = await runPreSendChecks(run.services, run);
  if ('stop' in clear) return stop(run, clear);
  for (let going = true; going; ) {
    const [target, ...others] = untried(clear.targets, run.delivery);
    if (!target)
      return void (await write(run, (notification, delivery) => conclude(notification, delivery, run.scene.retries)));
    if (await isPassedOver(run, target, others)) {
      going = await finish(run, callTo(target), { kind: 'provider_down' }, anyLeft(clear));
      continue;
    }
    const wait = performance.now() > lastCall ? inNextJob() : await providerWait(run.services.main, run, target);
    if (wait) return stop(run, { ...wait, passed: clear.passed });
    going = await attempt(run, clear, target);
  }
}

const inNextJob = (): Wait => ({ stop: 'wait', reason: 'failover', until: Date.now() });

/** A provider that is down is passed over only while there is something else to try. */
async function isPassedOver(run: SendRun, { account, to }: Target, others: Target[]): Promise<boolean> {
  const hasChoice = others.some((other) => other.to === to) || fallbackOf(run.notification, run.delivery) !== undefined;
  return hasChoice && !(await isWorthTrying(run.services.main, account));
}

const callTo = ({ account, to }: Target) => ({
  at: Date.now(),
  account: account.id,
  provider: account.provider.name,
  to,
});
const anyLeft = (clear: ReadyToSend) => (delivery: Delivery) => untried(clear.targets, delivery).length > 0;

/** Claims, sends and records. Gives whether the round goes on. */
async function attempt(run: SendRun, clear: ReadyToSend, target: Target): Promise<boolean> {
  const { services } = run;
  const { account, address } = target;
  const [unlocked, receipts] = await Promise.all([unlock(services, account), receiptUrl(services, account)]);
  const call = callTo(target);
  const reference = referenceTo(run.notification, run.delivery.channel, attemptCount(run.delivery));
  const end = async (outcome: Outcome) => {
    const going = await finish(run, call, outcome, anyLeft(clear));
    // Only after the record, which nothing may put at risk.
    await applyProviderFeedback(services, run, { target, content: clear.message.content, reference, outcome }).catch(
      (error) => logError('outcome_not_noted', error, { id: idOf(run.notification) }),
    );
    return going;
  };

  const kept = run.delivery.tickets?.[pairOf(call)];
  const reserved = kept ? { ticket: kept } : await account.provider.reserve?.(unlocked);
  if (reserved && 'kind' in reserved) return end(reserved);
  const ticket = reserved?.ticket;

  const claim = { ...call, id: randomId(6), until: Date.now() + LEASE };
  await write(run, (_, delivery) => {
    Object.assign(delivery, { status: 'sending', claim, turn: undefined, reason: undefined });
    if (ticket) delivery.tickets = { ...delivery.tickets, [pairOf(call)]: ticket };
  });
  if (run.delivery.claim?.id !== claim.id) return false;
  const message = { ...clear.message, to: address, reference, receiptUrl: receipts, ticket };
  return end(await account.provider.send(unlocked, message));
}

/** Records an attempt, and ends the round in the same write unless there is more to try. Gives whether there is. */
async function finish(
  run: SendRun,
  call: ReturnType<typeof callTo>,
  result: AttemptResult,
  hasMore: (delivery: Delivery) => boolean,
): Promise<boolean> {
  const about = { tenant: tenantOf(run.notification), id: idOf(run.notification), channel: run.delivery.channel };
  log('attempt', {
    ...about,
    provider: call.provider,
    outcome: result.kind,
    code: 'code' in result ? result.code : undefined,
  });
  const notBefore = result.kind === 'retry' ? Date.now() + (result.afterMs ?? 0) : 0;
  let more = false;
  const edit: Edit = (notification, delivery) => {
    record(notification, delivery, call, result);
    more = isStillWanted(notification, delivery) && hasMore(delivery);
    if (!more) conclude(notification, delivery, run.scene.retries, notBefore);
  };
  // An outcome that is lost becomes unknown and may be sent twice, so this outlasts the SDK's own retries.
  return (await pRetry(() => write(run, edit), RECORDING)) && more;
}

async function stop(run: SendRun, verdict: Stop): Promise<void> {
  await write(run, (notification, delivery) => {
    if (verdict.stop !== 'wait') {
      giveUp(notification, delivery, verdict.stop === 'skip' ? 'skipped' : 'failed', verdict.reason, run.scene.retries);
      return;
    }
    waitUntil(delivery, verdict.until, verdict.reason);
    Object.assign(delivery, { turn: verdict.turn ?? delivery.turn, passed: verdict.passed ?? delivery.passed });
  });
}

/** Edits the delivery, unless another sender, a receipt or a cancel has moved it since this run last saw it. */
async function write(run: SendRun, edit: Edit): Promise<boolean> {
  const stateOf = (each: Delivery) => `${each.status} ${each.nextAt} ${each.claim?.id} ${attemptCount(each)}`;
  const expected = stateOf(run.delivery);
  const follow = (notification: Notification) =>
    Object.assign(run, { notification, delivery: deliveryOn(notification, run.delivery.channel) });
  const written = await changeNotification(
    run.services.inbox,
    run.notification,
    (notification) => {
      const delivery = deliveryOn(notification, run.delivery.channel);
      if (delivery && stateOf(delivery) === expected) return edit(notification, delivery);
      // The other writer may have been this run's own first try, whose answer was lost.
      if (delivery) follow(notification);
      return false;
    },
    { by: run.hops < MAX_HOPS ? 'writer' : 'sweeper' },
  );
  if (!written) return false;
  run.writes.push(written);
  follow(written.notification);
  return true;
}

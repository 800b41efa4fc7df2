import pMap from 'p-map';
import pRetry from 'p-retry';
import { receiptUrl, unlock } from '../channels/accounts.ts';
import type { Outcome, OutgoingFile } from '../channels/providers/provider.ts';
import { recall } from '../notifications/cancel.ts';
import { wasCancelled } from '../notifications/cancel-markers.ts';
import type { AttemptResult, Block, DeliveryEvent } from '../notifications/delivery-state/events.ts';
import {
  attemptCount,
  delayOf,
  deliveryStateOf,
  isActive,
  isUntried,
  pairOf,
} from '../notifications/delivery-state/state.ts';
import { readEvents } from '../notifications/digests.ts';
import { loadWithRecipient, userOf } from '../notifications/load.ts';
import type { Delivery, Notification, ProviderCall } from '../notifications/notification.ts';
import { deliveryOn, givesWay, idOf, isOutside, tenantOf } from '../notifications/notification.ts';
import type { Decision, Writer } from '../notifications/writer.ts';
import { withWriter } from '../notifications/writer.ts';
import { randomId } from '../platform/ids.ts';
import type { Job } from '../platform/jobs.ts';
import { log, logError } from '../platform/log.ts';
import { measure } from '../platform/metrics.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { MINUTE, SECOND } from '../platform/time.ts';
import { loadScene } from '../scenes/catalog.ts';
import { hasCome, LEASE, MAX_HOPS } from '../scheduler/due.ts';
import { attachmentsOn, readAttachments, withRoomFor } from './attachments.ts';
import { isWorthTrying } from './health.ts';
import { noteSendLag } from './lanes.ts';
import type { ReadyToSend, Sending } from './pre-send-checks.ts';
import { providerWait, runPreSendChecks } from './pre-send-checks.ts';
import { applyProviderFeedback } from './provider-feedback.ts';
import { referenceTo } from './references.ts';
import type { Target } from './targets.ts';
import { idOfTarget } from './targets.ts';

type Sender = Needs<'main' | 'inbox' | 'queues' | 'masterKey' | 'apiUrl' | 'channels' | 'files'>;

/** No provider call starts later than this into a job, which leaves it time to end and be recorded. */
const LAST_CALL_MS = 20 * SECOND;
/** After this long, or any wait for a permit, the person may have opted out, so the checks are made again. */
const CHECKS_LAST_MS = SECOND;
/** An outcome that is lost becomes unknown and may be sent twice, so recording it outlasts the SDK's own retries. */
const RECORDING = { retries: 2, minTimeout: SECOND };
/** About as long as a worker needs to render a digest again. */
const REVISION_MS = 3 * SECOND;

/** One delivery being worked on. `notification` and `delivery` follow each write. */
interface SendRun extends Sending {
  services: Sender;
  writer: Writer;
  hops: number;
  /** How many events its digest had lost when the run began. */
  withdrawn?: number;
  /** Read once for all of a round's attempts. */
  attachments?: OutgoingFile[];
}

/**
 * Takes one delivery as far as it can go now: claim, send and record, for each account and address in turn.
 * The notification stays due until the delivery ends, so wherever this stops, the sweeper can take it up again.
 */
export async function sendDelivery(
  services: Sender,
  job: Extract<Job, { job: 'send' }>,
  queuedAt: number,
): Promise<void> {
  const { main } = services;
  const { notification, settings, user } = await loadWithRecipient(services, job.row);
  const delivery = notification && (deliveryOn(notification, job.channel) as Sending['delivery'] | undefined);
  if (!notification?.version || !settings || !delivery || !isActive(delivery)) return;
  const dueAt = delivery.claim?.until ?? delivery.nextAt ?? 0;
  if (!(await hasCome(dueAt))) return;
  await noteWait(main, notification, delivery, Math.max(queuedAt, dueAt));

  const scene = await loadScene(main, settings.tenant.id, notification.version);
  const run = {
    services,
    hops: job.hops,
    settings,
    scene,
    user,
    notification,
    delivery,
    withdrawn: notification.withdrawn,
  };
  await withWriter(services, (writer) => sendRound({ ...run, writer }), job.hops + 1);
}

/** Tells marketing to give way if an order has waited too long, and the alarm if a system message has. */
async function noteWait(
  main: Table,
  notification: Notification,
  delivery: Sending['delivery'],
  readyAt: number,
): Promise<void> {
  const { lane } = notification;
  if (lane === 'transactional' && !givesWay(notification) && !attemptCount(delivery))
    await noteSendLag(main, tenantOf(notification), delivery.channel, readyAt);
  const waited = Date.now() - readyAt;
  if (lane === 'system' && waited > MINUTE) measure('SystemSendWait', Math.round(waited / SECOND));
}

const block = (run: SendRun, by: Block) => write(run, { type: 'blocked', block: by });

async function sendRound(run: SendRun): Promise<unknown> {
  const lastCall = performance.now() + LAST_CALL_MS;
  const { claim } = run.delivery;
  // No receipt has come, so its turn has, and its own wait begins.
  if (deliveryStateOf(run.delivery) === 'awaiting_receipt' && delayOf(run.delivery))
    return write(run, { type: 'started' });
  if (claim && !(await recordAttempt(run, claim, { kind: 'unknown', code: 'lease_expired' }))) return;
  if (!attachmentsOn(run.notification, run.delivery.channel)) return tryTargets(run, lastCall);

  const wait = await withRoomFor(run.notification, async () => {
    // The person may have opted out during the wait.
    run.user = await userOf(run.services.main, run.notification);
    return tryTargets(run, lastCall);
  });
  return wait && block(run, wait);
}

async function tryTargets(run: SendRun, lastCall: number): Promise<unknown> {
  let ready: ReadyToSend | undefined;
  let checksEnd = 0;
  const endChecks = () => {
    checksEnd = 0;
  };
  /** The target whose permit has been taken and not used yet. */
  let permitted: string | undefined;
  for (let goesOn = true; goesOn; ) {
    if (!ready || performance.now() > checksEnd) {
      const verdict = await check(run, ready);
      if (verdict === 'cancelled') return recall(run.services, run.notification, run.writer);
      if ('kind' in verdict) return block(run, verdict);
      [ready, checksEnd] = [verdict, performance.now() + CHECKS_LAST_MS];
    }
    const [target, ...others] = ready.targets.filter((each) => isUntried(run.delivery, idOfTarget(each)));
    if (!target) return block(run, { kind: 'exhausted' });
    const pair = pairOf(idOfTarget(target));
    if (permitted === pair) {
      goesOn = await callProviderFor(run, ready, target);
      continue;
    }
    if (await isPassedOver(run, target, others)) {
      goesOn = await recordAttempt(run, callTo(target), { kind: 'provider_down' }, ready.targets);
      continue;
    }
    if (!run.attachments && attachmentsOn(run.notification, run.delivery.channel)) {
      const read = await readAttachments(run.services.files, run.notification);
      if ('kind' in read) return block(run, read);
      run.attachments = read;
      // If that took long, the checks are made again.
      continue;
    }
    const wait =
      performance.now() > lastCall
        ? inNextJob()
        : await providerWait(run.services.main, run, target, endChecks, ready.copies);
    // A day is too long to wait while another account can take the message.
    if (wait?.reason === 'daily_quota' && others.some(({ to }) => to === target.to)) {
      goesOn = await recordAttempt(run, callTo(target), { kind: 'retry', code: 'daily_quota' }, ready.targets);
      continue;
    }
    if (wait) return block(run, { ...wait, passed: ready.passed });
    permitted = pair;
  }
}

/** A cancel for everyone may not have found this notification yet. Its marker shares a request with the other reads. */
async function check(run: SendRun, earlier: ReadyToSend | undefined): Promise<ReadyToSend | Block | 'cancelled'> {
  const { services, notification } = run;
  if (notification.members && (await holdsCancelledEvent(run)))
    return { kind: 'wait', reason: 'digest_changed', until: Date.now() + REVISION_MS };
  if (earlier) run.user = await userOf(services.main, notification);
  const delivery = { ...run.delivery, passed: earlier?.passed ?? run.delivery.passed };
  const [cancelled, verdict] = await Promise.all([
    !notification.audit && wasCancelled(services.main, notification),
    runPreSendChecks(services, { ...run, delivery }),
  ]);
  return cancelled ? 'cancelled' : verdict;
}

/** Recalls the events of a digest that their cancel has yet to reach, which has the digest rendered again. */
async function holdsCancelledEvent({ services, writer, notification }: SendRun): Promise<boolean> {
  if (notification.staleAt) return true;
  const { stopped } = await readEvents(services, notification);
  await pMap(stopped, (event) => recall(services, event, writer), { concurrency: 1 });
  return stopped.length > 0;
}

const inNextJob = () => ({ kind: 'wait', reason: 'failover', until: Date.now() }) as const;

/** A provider that is down is passed over only while there is something else to try. */
async function isPassedOver({ services, notification, delivery }: SendRun, { account, to }: Target, others: Target[]) {
  const hasFallback = notification.deliveries.some(
    (each) => each.chain === delivery.chain && each.status === 'standby' && isOutside(each),
  );
  const hasChoice = hasFallback || others.some((other) => other.to === to);
  return hasChoice && !(await isWorthTrying(services.main, account));
}

const callTo = (target: Target): ProviderCall => ({
  ...idOfTarget(target),
  at: Date.now(),
  provider: target.account.provider.name,
});

/** Claims, sends and records. Gives whether the round goes on. */
async function callProviderFor(run: SendRun, ready: ReadyToSend, target: Target): Promise<boolean> {
  const { services } = run;
  const { account, address } = target;
  const [unlocked, receipts] = await Promise.all([unlock(services, account), receiptUrl(services, account)]);
  const call = callTo(target);
  const reference = referenceTo(run.notification, run.delivery.channel, attemptCount(run.delivery));
  const end = async (outcome: Outcome) => {
    const goesOn = await recordAttempt(run, call, outcome, ready.targets);
    // Only after the record, which nothing may put at risk.
    await applyProviderFeedback(services, run, { target, content: ready.message.content, reference, outcome }).catch(
      (error) => logError('outcome_not_noted', error, { id: idOf(run.notification) }),
    );
    return goesOn;
  };

  const kept = run.delivery.tickets?.[pairOf(call)];
  const reserved = kept ? { ticket: kept } : await account.provider.reserve?.(unlocked);
  if (reserved && 'kind' in reserved) return end(reserved);
  const ticket = reserved?.ticket;

  const claim = { ...call, id: randomId(6), until: Date.now() + LEASE };
  await write(run, { type: 'claimed', claim, ticket });
  if (run.delivery.claim?.id !== claim.id) return false;
  // A reminder has no inbox item of its own, so a tap on it leads to its notice.
  const { pk, sk, reminds } = run.notification;
  const notificationId = idOf({ pk, sk: reminds ?? sk });
  const message = {
    ...ready.message,
    to: address,
    attachments: run.attachments,
    notificationId,
    reference,
    receiptUrl: receipts,
    ticket,
  };
  return end(await account.provider.send(unlocked, message));
}

/** Gives whether the round goes on. The same write ends it if nothing is left to try. */
async function recordAttempt(
  run: SendRun,
  call: ProviderCall,
  result: AttemptResult,
  targets?: Target[],
): Promise<boolean> {
  const { notification, delivery: before } = run;
  const about = { tenant: tenantOf(notification), id: idOf(notification), channel: before.channel };
  log('attempt', { ...about, provider: call.provider, outcome: result.kind, code: result.code });
  const event = { type: 'attempted', call, result, targets: targets?.map(idOfTarget) } as const;
  const written = await pRetry(() => write(run, event), RECORDING);
  // The end of a round stops the delivery, or gives it a new time.
  return written && isActive(run.delivery) && run.delivery.nextAt === before.nextAt;
}

const fingerprintOf = (each: Delivery) =>
  `${deliveryStateOf(each)} ${each.nextAt} ${each.claim?.id} ${attemptCount(each)}`;

/** Applies an event, unless another sender, a receipt or a cancel has moved the delivery since this run last saw it. */
async function write(run: SendRun, event: DeliveryEvent): Promise<boolean> {
  const { channel } = run.delivery;
  const expected = fingerprintOf(run.delivery);
  const follow = (notification: Notification) => {
    const delivery = deliveryOn(notification, channel) as Sending['delivery'] | undefined;
    if (delivery) [run.notification, run.delivery] = [notification, delivery];
    return delivery;
  };
  // The other writer may have been this run's own first try, whose answer was lost, so the run follows it too.
  const decide: Decision = (current) => {
    const delivery = follow(current);
    if (event.type === 'claimed' && current.withdrawn !== run.withdrawn) return undefined;
    return (
      delivery &&
      fingerprintOf(delivery) === expected && { type: 'delivery', channel, event, retries: run.scene.retries }
    );
  };
  const written = await run.writer.change(run.notification, decide, { defer: run.hops >= MAX_HOPS });
  if (written) follow(written);
  return Boolean(written);
}

import type { OutsideChannel } from '../contract/vocabulary.ts';
import { recordConsents } from '../directory/preferences.ts';
import { suppress } from '../directory/suppressions.ts';
import { findSettings } from '../directory/tenants.ts';
import { type User, userKey } from '../directory/users.ts';
import { handOn } from '../inbox/hand-on.ts';
import { type Delivery, deliveryOn, givesWay, handleIn, idOf, type Row, tenantOf } from '../inbox/row.ts';
import { changeRow, type Written } from '../inbox/writes.ts';
import { hasCome } from '../platform/due.ts';
import { randomId } from '../platform/ids.ts';
import { log, logError } from '../platform/log.ts';
import { measure } from '../platform/metrics.ts';
import type { Needs } from '../platform/services.ts';
import type { Key } from '../platform/table.ts';
import { MINUTE, SECOND } from '../platform/time.ts';
import { loadScene } from '../scenes/catalog.ts';
import { receiptUrl, unlock } from './accounts.ts';
import { type Clear, passGates, providerWait, type Sending, type Stop } from './gates.ts';
import { isWorthTrying, noteOutcome } from './health.ts';
import { noteLag } from './lanes.ts';
import { attemptCount, conclude, fail, type Result, record, skip, waitUntil } from './policy.ts';
import type { Outcome } from './providers/provider.ts';
import { aliasReference, referenceTo } from './references.ts';
import { type Target, untried } from './targets.ts';

type Sender = Needs<'main' | 'inbox' | 'queues' | 'masterKey' | 'apiUrl'>;

/** Longer than the function can run, so a lease that has expired belongs to no one. */
const LEASE = 70 * SECOND;
/** No provider call starts later than this into a job, which leaves it time to end and be recorded. */
const LAST_CALL_MS = 20 * SECOND;
/** Lambda drops a chain of about 16 queue messages. Well before that, the next step goes through the table. */
const MAX_HOPS = 10;

/** One delivery being worked on. `row` and `delivery` follow each write. */
interface Run extends Sending {
  services: Sender;
  hops: number;
  last?: Written;
}

/** Takes one delivery as far as it can go now: claim, send and record, for each account and address in turn. */
export async function sendDelivery(
  services: Sender,
  job: { row: Key; channel: OutsideChannel; hops: number },
  queuedAt: number,
): Promise<void> {
  const { main, inbox } = services;
  const tenant = tenantOf(job.row);
  const [row, settings, user] = await Promise.all([
    inbox.get<Row>(job.row),
    findSettings(main, tenant),
    main.get<User>(userKey(tenant, handleIn(job.row))),
  ]);
  const delivery = row && (deliveryOn(row, job.channel) as Run['delivery'] | undefined);
  if (!row?.version || !settings || (delivery?.status !== 'pending' && delivery?.status !== 'sending')) return;
  if (!(await hasCome(delivery.claim?.until ?? delivery.nextAt ?? 0))) return;
  const readyAt = Math.max(queuedAt, delivery.claim?.until ?? delivery.nextAt ?? 0);
  if (row.lane === 'transactional' && !givesWay(row) && !attemptCount(delivery)) await noteLag(main, readyAt);
  const waited = Date.now() - readyAt;
  if (row.lane === 'system' && waited > MINUTE) measure('SystemSendWait', Math.round(waited / SECOND));

  const scene = await loadScene(main, tenant, row.version);
  const run: Run = { services, hops: job.hops, settings, scene, user, row, delivery };
  await work(run);
  await handOn(services, [run.last], job.hops + 1);
}

async function work(run: Run): Promise<void> {
  const { main } = run.services;
  const started = performance.now();
  const { claim } = run.delivery;
  if (claim) {
    const lost = await write(run, (row, delivery) => {
      record(row, delivery, claim, { kind: 'unknown', code: 'lease_expired' });
      if (row.ended || row.lane === 'marketing') conclude(row, delivery, run.scene.retries);
    });
    if (!lost || run.delivery.status !== 'pending') return;
  }

  const clear = await passGates(run.services, run);
  if ('stop' in clear) return stop(run, clear);
  if (!untried(clear.targets, run.delivery).length) {
    await write(run, (row, delivery) => conclude(row, delivery, run.scene.retries));
    return;
  }
  for (let going = true; going; ) {
    const [target, ...others] = untried(clear.targets, run.delivery);
    if (!target) return;
    if (performance.now() - started > LAST_CALL_MS)
      return stop(run, { stop: 'wait', reason: 'failover', until: Date.now() });
    // A provider that is down is skipped only while there is something else to try.
    if (
      (others.some(({ to }) => to === target.to) || hasFallback(run)) &&
      !(await isWorthTrying(main, target.account))
    ) {
      going = await finish(run, clear, target, { kind: 'provider_down' });
      continue;
    }
    const wait = await providerWait(main, run, target);
    if (wait) return stop(run, { ...wait, passed: clear.passed } as Stop);
    going = await attempt(run, clear, target);
  }
}

const hasFallback = ({ row, delivery }: Run) =>
  row.deliveries.some(
    ({ chain, status, channel }) => chain === delivery.chain && status === 'standby' && channel !== 'in_app',
  );

/** Gives whether the round goes on. */
async function attempt(run: Run, clear: Clear, target: Target): Promise<boolean> {
  const { services } = run;
  const { account, address } = target;
  const { provider } = account;
  const [unlocked, receipts] = await Promise.all([unlock(services, account), receiptUrl(services, account)]);

  const ticketName = `${account.id}:${target.to}`;
  let ticket = run.delivery.tickets?.[ticketName];
  if (provider.reserve && !ticket) {
    const reserved = await provider.reserve(unlocked);
    if ('kind' in reserved) return learn(run, clear, target, reserved);
    ticket = reserved.ticket;
  }
  const claim = { ...attemptOn(target), id: randomId(6), until: Date.now() + LEASE };
  await write(run, (_, delivery) => {
    Object.assign(delivery, { status: 'sending', claim, turn: undefined, reason: undefined });
    if (ticket) delivery.tickets = { ...delivery.tickets, [ticketName]: ticket };
  });
  if (run.delivery.claim?.id !== claim.id) return false;

  const reference = referenceTo(run.row, run.delivery.channel, attemptCount(run.delivery));
  const outcome = await provider.send(unlocked, {
    ...clear.message,
    to: address,
    reference,
    receiptUrl: receipts,
    ticket,
  });
  return learn(run, clear, target, outcome, reference);
}

/** Records the outcome first; what it teaches about the account and the address must not put that at risk. */
async function learn(run: Run, clear: Clear, target: Target, outcome: Outcome, reference?: string): Promise<boolean> {
  const { services, row, user, delivery } = run;
  const { main } = services;
  const { account, address } = target;
  const going = await finish(run, clear, target, outcome);
  const { content } = clear.message;
  const template = 'templateId' in content && content.templateId;
  await Promise.all([
    noteOutcome(main, account, outcome),
    outcome.kind === 'sent' && outcome.messageId && reference && account.provider.receiptsByMessageId
      ? aliasReference(main, account, outcome.messageId, reference)
      : undefined,
    outcome.kind === 'dead_address' || (outcome.kind === 'no_consent' && delivery.channel !== 'mini_program')
      ? suppress(main, tenantOf(row), delivery.channel, address, outcome.kind)
      : undefined,
    outcome.kind === 'no_consent' && template && user?.consents?.[template]
      ? recordConsents(main, user, { [template]: false })
      : undefined,
  ]).catch((error) => logError('outcome_not_noted', error, { id: idOf(row) }));
  return going;
}

const attemptOn = ({ account, to }: Target) => ({
  at: Date.now(),
  account: account.id,
  provider: account.provider.name,
  to,
});

async function finish(run: Run, { targets }: Clear, target: Target, result: Result): Promise<boolean> {
  const { row, delivery } = run;
  const code = 'code' in result ? result.code : undefined;
  log('attempt', {
    tenant: tenantOf(row),
    id: idOf(row),
    channel: delivery.channel,
    provider: target.account.provider.name,
    outcome: result.kind,
    code,
  });
  let more = false;
  const written = await write(run, (row, delivery) => {
    record(row, delivery, delivery.claim ?? attemptOn(target), result);
    more = !row.ended && untried(targets, delivery).length > 0;
    const notBefore = 'afterMs' in result ? Date.now() + (result.afterMs ?? 0) : 0;
    if (!more) conclude(row, delivery, run.scene.retries, notBefore);
  });
  return written && more;
}

async function stop(run: Run, verdict: Stop): Promise<void> {
  await write(run, (row, delivery) => {
    if (verdict.stop !== 'wait') return { skip, fail }[verdict.stop](row, delivery, verdict.reason, run.scene.retries);
    waitUntil(delivery, verdict.until, verdict.reason);
    Object.assign(delivery, { turn: verdict.turn ?? delivery.turn, passed: verdict.passed ?? delivery.passed });
  });
}

/** Edits the delivery, unless another sender, a receipt or a cancel has moved it since this run last saw it. */
async function write(run: Run, edit: (row: Row, delivery: Delivery) => void): Promise<boolean> {
  const stateOf = (each: Delivery) => `${each.status} ${each.nextAt} ${each.claim?.id} ${attemptCount(each)}`;
  const expected = stateOf(run.delivery);
  const follow = (row: Row) => Object.assign(run, { row, delivery: deliveryOn(row, run.delivery.channel) });
  const written = await changeRow(
    run.services.inbox,
    run.row,
    (row) => {
      const delivery = deliveryOn(row, run.delivery.channel);
      if (delivery && stateOf(delivery) === expected) return edit(row, delivery);
      // The other writer may have been this run's own first try, whose answer was lost.
      if (delivery) follow(row);
      return false;
    },
    { by: run.hops < MAX_HOPS ? 'writer' : 'sweeper' },
  );
  if (!written) return false;
  run.last = written;
  follow(written.row);
  return true;
}

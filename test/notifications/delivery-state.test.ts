import * as fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RECEIPTS } from '../../lambdas/contract/notifications.ts';
import { CHANNELS, LANES } from '../../lambdas/contract/vocabulary.ts';
import { untried } from '../../lambdas/delivery/targets.ts';
import * as policy from '../../lambdas/notifications/delivery-state/attempts.ts';
import { isActive, retryDelay } from '../../lambdas/notifications/delivery-state/chain.ts';
import { applyReceipt } from '../../lambdas/notifications/delivery-state/receipts.ts';
import { statusOf } from '../../lambdas/notifications/notification.ts';
import { stepsOf } from '../../lambdas/notifications/steps.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => void vi.useRealTimers());

const RUNS = { seed: 3, numRuns: 4000 };
const OUTCOMES = [
  ...['sent', 'retry', 'unknown', 'provider_fault', 'bad_message', 'dead_address', 'no_consent', 'provider_down'].map(
    (kind) => ({ kind }),
  ),
  { kind: 'provider_fault', perMessage: true },
];

const setups = (receiptSeconds = fc.constantFrom(undefined, 60)) =>
  fc.record({
    lane: fc.constantFrom(...LANES),
    retries: fc.integer({ min: 0, max: 2 }),
    chain: fc.uniqueArray(fc.record({ channel: fc.constantFrom(...CHANNELS), receiptSeconds }), {
      minLength: 1,
      selector: ({ channel }) => channel,
    }),
    blocked: fc.subarray([...CHANNELS], { maxLength: 1 }),
    devices: fc.integer({ min: 1, max: 2 }),
  });

const pick = fc.nat(20);
const step = fc.record({ type: fc.constant('step'), pick, outcome: fc.constantFrom(...OUTCOMES) });
const receipt = (kinds = RECEIPTS) =>
  fc.record({ type: fc.constant('receipt'), pick, number: fc.nat(3), kind: fc.constantFrom(...kinds) });
const gate = fc.record({
  type: fc.constant('gate'),
  pick,
  reason: fc.constantFrom('suppressed', 'already_read', 'render'),
});
const other = fc.record({ type: fc.constantFrom('restart', 'restart', 'cancel') });
const story = (...more) => fc.array(fc.oneof({ arbitrary: step, weight: 8 }, ...more), { maxLength: 60, size: 'max' });
const anyStory = story({ arbitrary: receipt(), weight: 6 }, gate, other);

/** One notification with one chain, moved as a sender moves it: each step claims, or records what was claimed. */
function notification({ lane, retries, chain, blocked = [], devices = 1 }) {
  const row = { pk: 'p', sk: 's', lane, deliveries: policy.planDeliveries([chain]) };
  policy.start(row, ({ channel }) => (blocked.includes(channel) ? 'opted_out' : undefined));
  const left = (delivery) => {
    const addresses = ['one', 'two'].slice(0, delivery.channel === 'app_push' ? devices : 1);
    return untried(
      addresses.flatMap((to) => ['a', 'b'].map((id) => ({ to, account: { id } }))),
      delivery,
    );
  };
  const among = (list, index) => list[index % list.length];
  const claims = [];

  function advance(delivery, outcome) {
    const [target] = left(delivery);
    if (delivery.claim) {
      policy.record(row, delivery, delivery.claim, outcome);
      if (!policy.isStillWanted(row, delivery) || !left(delivery).length) policy.conclude(row, delivery, retries);
    } else if (target) {
      claims.push({ channel: delivery.channel, to: target.to, before: structuredClone(row) });
      const claim = { account: target.account.id, to: target.to, at: Date.now(), until: Date.now() };
      Object.assign(delivery, { status: 'sending', reason: undefined, claim });
    } else policy.conclude(row, delivery, retries);
  }

  function play(event) {
    const active = among(row.deliveries.filter(isActive), event.pick);
    if (event.type === 'step' && active) advance(active, event.outcome);
    if (event.type === 'gate' && active && !active.claim) {
      policy.giveUp(row, active, event.reason === 'render' ? 'failed' : 'skipped', event.reason, retries);
    }
    if (event.type === 'restart') policy.restart(row);
    if (event.type === 'cancel') policy.cancelDeliveries(Object.assign(row, { ended: 'recalled' }));
    const called = among(
      row.deliveries.filter((each) => each.claim || each.attempts),
      event.pick,
    );
    if (event.type === 'receipt' && called) applyReceipt(row, called, event.number, event, retries);
  }

  function runOut(outcome) {
    for (let steps = 0; row.deliveries.some(isActive); steps++) {
      if (steps > 500) throw new Error('It never ends');
      play({ type: 'step', pick: 0, outcome });
    }
  }
  return { row, claims, play, runOut };
}

const attemptsOf = (row) =>
  row.deliveries.flatMap(({ channel, attempts = [] }) => attempts.map((each) => ({ ...each, channel })));

test('after any story a member stands by only while another has a step, and the chain ends in a final state', async () => {
  const property = fc.property(setups(), anyStory, fc.constantFrom(...OUTCOMES), (setup, events, outcome) => {
    const { row, play, runOut } = notification(setup);
    for (const event of events) {
      play(event);
      const standing = row.deliveries.some(({ status }) => status === 'standby');
      const timed = stepsOf(row).filter(({ at }) => at > 0);
      if (timed.length !== row.deliveries.filter(isActive).length || (standing && !timed.length)) return false;
    }
    runOut(outcome);
    expect(row.deliveries.map(({ status }) => status)).not.toContain('standby');
    // A failure is never quiet: unless the person has the message, it can be seen and retried.
    const read =
      row.deliveries.some(({ reason }) => reason === 'already_read') ||
      events.some(({ reason }) => reason === 'already_read');
    if (statusOf(row) === 'skipped' && !read)
      expect(row.deliveries.map(({ status }) => status)).not.toContain('failed');
    return true;
  });
  await fc.assert(property, RUNS);
});

test('no provider is called after a cancel, or for a person whom the chain has reached', async () => {
  const property = fc.property(setups(fc.constant(undefined)), anyStory, (setup, events) => {
    const { claims, play, runOut } = notification(setup);
    events.forEach(play);
    runOut({ kind: 'sent' });
    for (const { channel, to, before } of claims) {
      const stands = ({ outcome, receipt }) =>
        receipt
          ? ['delivered', 'complaint', 'unsubscribed'].includes(receipt)
          : outcome === 'sent' || (outcome === 'unknown' && setup.lane === 'marketing');
      // Another device of the same person is the one cause for a second send.
      const reached = attemptsOf(before).filter((each) => stands(each) && (each.channel !== channel || each.to === to));
      if (before.ended || reached.length) return false;
    }
    return true;
  });
  await fc.assert(property, RUNS);
});

test('the receipts of one send give the same status in any order, however often they come', async () => {
  const kinds = fc.array(fc.constantFrom(...RECEIPTS), { minLength: 1, maxLength: 5 });
  const property = fc.property(fc.constantFrom('sms', 'email'), kinds, (channel, list) => {
    const after = (order) => {
      const { row, play, runOut } = notification({ lane: 'system', chain: [{ channel }] });
      runOut({ kind: 'sent' });
      for (const kind of order) play({ type: 'receipt', pick: 0, number: 0, kind });
      return row.deliveries[0].status;
    };
    expect(after([...list.toReversed(), ...list.toSorted()])).toBe(after(list));
  });
  await fc.assert(property, { ...RUNS, numRuns: 500 });
});

test('a failed receipt for one of two devices leaves the push sent, and one for both moves the chain on', () => {
  const { row, play, runOut } = notification({
    lane: 'system',
    devices: 2,
    chain: [{ channel: 'app_push' }, { channel: 'sms' }],
  });
  runOut({ kind: 'sent' });
  play({ type: 'receipt', pick: 0, number: 0, kind: 'failed' });
  expect(row.deliveries).toMatchObject([{ status: 'sent' }, { status: 'skipped' }]);
  play({ type: 'receipt', pick: 0, number: 1, kind: 'failed' });
  expect(row.deliveries).toMatchObject([{ status: 'failed' }, { status: 'pending' }]);
});

test('retries wait 2^n minutes less a jitter, and orders first try twice within seconds', () => {
  const minutes = [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024].map((each) => each * 60);
  for (const [lane, seconds] of [
    ['system', minutes],
    ['marketing', minutes],
    ['transactional', [2, 8, ...minutes]],
  ]) {
    for (const [round, full] of seconds.entries()) {
      expect(retryDelay(lane, round)).toSatisfy((delay) => delay >= 800 * full && delay <= 1000 * full);
    }
    expect(retryDelay(lane, seconds.length)).toBeUndefined();
    expect(retryDelay(lane, 0, 0)).toBeUndefined();
  }
});

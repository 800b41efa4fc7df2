import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { OUTCOMES, RECEIPTS } from '../../lambdas/contract/notifications.ts';
import { CHANNELS, LANES } from '../../lambdas/contract/vocabulary.ts';
import { planDeliveries } from '../../lambdas/notifications/create.ts';
import { apply } from '../../lambdas/notifications/delivery-state/apply.ts';
import { deliveryStateOf, isActive } from '../../lambdas/notifications/delivery-state/state.ts';
import { statusOf } from '../../lambdas/notifications/notification.ts';
import { retryDelay } from '../../lambdas/notifications/retry-delay.ts';
import { stepsOf } from '../../lambdas/notifications/steps.ts';

const RUNS = { seed: 3, numRuns: process.env.CI ? 4000 : 800 };
const START = Date.UTC(2027, 0, 1);
const RESULTS = [...OUTCOMES.map((kind) => ({ kind })), { kind: 'provider_fault', perMessage: true }];

const maybe = (value) => fc.constantFrom(undefined, value);
const setups = (receiptSeconds = maybe(120)) =>
  fc.record({
    lane: fc.constantFrom(...LANES),
    retries: fc.integer({ min: 0, max: 2 }),
    chain: fc.uniqueArray(
      fc.record({
        channel: fc.constantFrom(...CHANNELS),
        receiptSeconds,
        afterSeconds: maybe(3600),
        ifUnread: maybe(true),
        optIn: maybe(true),
      }),
      { minLength: 1, selector: ({ channel }) => channel },
    ),
    ineligible: fc.subarray([...CHANNELS], { maxLength: 1 }),
    devices: fc.integer({ min: 1, max: 2 }),
    jitter: fc.constantFrom(0, 0.5, 0.999),
  });

const move = (type, more = {}) =>
  fc.record({ type: fc.constant(type), pick: fc.nat(20), early: fc.nat(5).map((n) => !n), ...more });
const blocks = fc.constantFrom('skip', 'fail', 'already_read', 'wait', 'task_paused');
/** Events in any order, most of which no sender would think of. `apply` must refuse those. */
const stories = fc.array(
  fc.oneof(
    { weight: 7, arbitrary: move('claimed', { target: fc.nat(3) }) },
    { weight: 7, arbitrary: move('attempted', { target: fc.nat(3), result: fc.constantFrom(...RESULTS) }) },
    { weight: 5, arbitrary: move('receipt', { attempt: fc.nat(2), kind: fc.constantFrom(...RECEIPTS) }) },
    { weight: 2, arbitrary: move('started') },
    { weight: 2, arbitrary: move('retried') },
    move('blocked', { kind: blocks }),
    move('cancelled'),
  ),
  { maxLength: 80, size: 'max' },
);

function frozen(value) {
  if (typeof value === 'object' && value !== null && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** One notification with one chain. `history` has each event that `apply` took. */
function begin({ lane = 'system', retries, chain, ineligible = [], devices = 1, jitter = 0 }, text = 'some text') {
  const run = {
    now: START,
    notification: { pk: 'p', sk: 's', lane, deliveries: planDeliveries([chain]) },
    history: [],
  };
  const on = (channel) => run.notification.deliveries.find((each) => each.channel === channel);
  const targetsOf = (channel) =>
    ['one', 'two']
      .slice(0, channel === 'app_push' ? devices : 1)
      .flatMap((to) => ['a', 'b'].map((account) => ({ to, account })));

  /** Its arguments are frozen, so `apply` throws if it changes one. */
  function fire(channel, event) {
    const before = frozen(run.notification);
    const after = apply(before, channel, frozen(event), frozen({ now: run.now, jitter, retries }));
    if (after) run.history.push({ channel, event, before, after, now: run.now });
    run.notification = after ?? before;
    return Boolean(after);
  }
  const claim = (channel, target = targetsOf(channel)[0]) =>
    fire(channel, { type: 'claimed', claim: { ...target, at: run.now, until: run.now + 70_000 } });
  const answer = (channel, result, call = on(channel).claim) =>
    fire(channel, { type: 'attempted', call, result, targets: targetsOf(channel) });
  const waitFor = ({ nextAt = 0 }) => {
    run.now = Math.max(run.now, nextAt);
  };

  function play({ type, pick, early, ...move }) {
    const { deliveries } = run.notification;
    const isLikely =
      { receipt: (each) => each.claim || each.attempts, retried: ({ status }) => status === 'final_failed' }[type] ??
      isActive;
    const among = deliveries.some(isLikely) && pick < 18 ? deliveries.filter(isLikely) : deliveries;
    const delivery = among[pick % among.length];
    const { channel } = delivery;
    const target = targetsOf(channel).at(move.target % targetsOf(channel).length);
    if (!early && type !== 'receipt') waitFor(delivery);
    if (type === 'cancelled') run.notification = { ...run.notification, ended: 'recalled' };

    if (type === 'claimed') claim(channel, target);
    else if (type === 'attempted') answer(channel, move.result, delivery.claim ?? target);
    else if (type !== 'blocked') fire(channel, { type, code: text, ...move });
    else if (move.kind !== 'already_read' || delivery.ifUnread) {
      const reason = { skip: delivery.optIn ? 'not_opted_in' : 'suppressed', wait: 'quiet_hours', fail: text }[
        move.kind
      ];
      fire(channel, { type, block: { kind: move.kind, reason, until: run.now + 60_000 } });
    }
  }

  /** Offers each active delivery every event that could move it, with each call ending in `result`. */
  function runOut(result) {
    for (let steps = 0; run.notification.deliveries.some(isActive); steps++) {
      if (steps > 500) throw new Error('It never ends');
      const delivery = run.notification.deliveries.find(isActive);
      const { channel } = delivery;
      waitFor(delivery);
      const moved = delivery.claim
        ? answer(channel, result)
        : fire(channel, { type: 'started' }) ||
          targetsOf(channel).some((target) => claim(channel, target)) ||
          fire(channel, { type: 'blocked', block: { kind: 'exhausted' } });
      if (!moved) throw new Error('It is stuck');
    }
  }

  fire(chain[0].channel, {
    type: 'started',
    ineligible: Object.fromEntries(ineligible.map((each) => [each, 'opted_out'])),
  });
  return Object.assign(run, { on, fire, claim, answer, play, runOut });
}

const statusesOf = ({ deliveries }) => deliveries.map(({ status }) => status);
const claimsOf = ({ history }) => history.filter(({ event }) => event.type === 'claimed');

/** Checks `holds` for runs that play a story and then go on to their end. */
function forAnyStory(holds, setupsToTry = setups()) {
  const property = fc.property(setupsToTry, stories, fc.constantFrom(...RESULTS), (setup, story, result) => {
    const run = begin(setup);
    story.forEach(run.play);
    run.runOut(result);
    return holds(run, setup);
  });
  return fc.assert(property, RUNS);
}

test('a member stands by only while another has a step, and every chain ends with no failure kept quiet', () =>
  forAnyStory(({ history, notification }) => {
    for (const { after } of history) {
      const timed = stepsOf(after).filter(({ at }) => at > 0);
      if (timed.length !== after.deliveries.filter(isActive).length) return false;
      if (statusesOf(after).includes('standby') && !timed.length) return false;
    }
    expect(statusesOf(notification)).not.toContain('standby');
    // Unless the person has the message, a failure can be seen and retried.
    const read = history.some(({ event }) => event.block?.kind === 'already_read');
    const cancelled = history.some(({ event }) => event.type === 'cancelled');
    if (statusOf(notification) === 'skipped' && !read && !cancelled)
      expect(statusesOf(notification)).not.toContain('failed');
    return true;
  }));

test('no provider is called after a cancel, or for a person whom the chain has reached', () =>
  forAnyStory(
    (run, { lane }) =>
      claimsOf(run).every(({ channel, event, before }) => {
        const stands = ({ outcome, receipt }) =>
          receipt
            ? ['delivered', 'complaint', 'unsubscribed'].includes(receipt)
            : outcome === 'sent' || (outcome === 'unknown' && lane === 'marketing');
        // Another device of the same person is the one cause for a second send.
        const reached = before.deliveries.some((each) =>
          each.attempts?.some(
            (attempt) => stands(attempt) && (each.channel !== channel || attempt.to === event.claim.to),
          ),
        );
        return !before.ended && !reached;
      }),
    setups(fc.constant(undefined)),
  ));

test('an address gets two copies at most, and one of marketing, however often the chain is retried', () =>
  forAnyStory((run, { lane }) =>
    claimsOf(run).every(({ channel, event, before }) => {
      const { attempts = [] } = before.deliveries.find((each) => each.channel === channel);
      const mayHaveArrived = attempts.filter(
        ({ to, outcome, receipt }) => to === event.claim.to && ['sent', 'unknown'].includes(outcome) && !receipt,
      );
      return mayHaveArrived.length < (lane === 'marketing' ? 1 : 2);
    }),
  ));

test('an unanswered attempt still counts as a copy when sixty later ones have pushed it off the record', () => {
  const run = begin({ chain: [{ channel: 'sms' }] });
  const attempts = [
    { account: 'a', to: 'one', outcome: 'unknown' },
    ...Array(59).fill({ account: 'a', to: 'one', outcome: 'retry' }),
  ];
  run.notification = { ...run.notification, deliveries: [{ ...run.on('sms'), attempts }] };
  run.runOut({ kind: 'unknown' });
  expect([claimsOf(run).length, run.on('sms').status]).toEqual([1, 'unknown']);
});

test('no provider is called before afterSeconds have passed since the turn came, unless it is a retry', () =>
  forAnyStory(({ history }, { chain }) =>
    chain.every(({ channel, afterSeconds = 0 }) => {
      const memberIn = ({ deliveries }) => deliveries.find((each) => each.channel === channel);
      let turnCame = -Infinity;
      for (const { event, before, now, ...entry } of history) {
        const member = memberIn(before);
        const state = deliveryStateOf(member);
        if (event.type === 'retried' || member.round) return true;
        if (state === 'standby' || state === 'not_needed') turnCame = now;
        if (state === 'awaiting_receipt') turnCame = Math.min(now, member.nextAt);
        if (event.type === 'claimed' && entry.channel === channel && now < turnCame + afterSeconds * 1000) return false;
      }
      return true;
    }),
  ));

test('a delivery that has reached one address shows as sent or delivered, whatever is still being tried', () =>
  forAnyStory(({ history }) =>
    history.every(({ after }) =>
      after.deliveries.every(({ attempts = [], status }) => {
        if (attempts.some(({ receipt }) => receipt === 'delivered')) return status === 'delivered';
        const reached = attempts.some(({ outcome, receipt }) => outcome === 'sent' && !receipt);
        return !reached || status === 'sent' || status === 'delivered';
      }),
    ),
  ));

test("a provider's code or a template's error changes nothing but the reason, even if it spells a state", () => {
  const texts = fc.constantFrom('already_read', 'not_needed', 'awaiting_receipt', 'task_paused');
  const property = fc.property(setups(), stories, texts, (setup, story, text) => {
    const [plain, spelled] = [begin(setup), begin(setup, text)].map((run) => {
      story.forEach(run.play);
      return run.history
        .map(({ after }) => after.deliveries.map((each) => deliveryStateOf(each) + each.nextAt).join())
        .join();
    });
    return plain === spelled;
  });
  return fc.assert(property, RUNS);
});

test('the receipts of one send give the same status in any order, however often they come', () => {
  const kinds = fc.array(fc.constantFrom(...RECEIPTS), { minLength: 1, maxLength: 5 });
  const property = fc.property(fc.constantFrom('sms', 'email'), kinds, (channel, list) => {
    const after = (order) => {
      const run = begin({ chain: [{ channel }] });
      run.runOut({ kind: 'sent' });
      for (const kind of order) run.fire(channel, { type: 'receipt', attempt: 0, kind });
      return run.on(channel).status;
    };
    expect(after([...list.toReversed(), ...list.toSorted()])).toBe(after(list));
  });
  return fc.assert(property, { ...RUNS, numRuns: 500 });
});

describe('an email with afterSeconds of 3600 behind an SMS with receiptSeconds of 120', () => {
  const failedReceipt = (run) => run.fire('sms', { type: 'receipt', attempt: 0, kind: 'failed' });
  const started = (run) => run.fire('email', { type: 'started' });

  test.each([
    ['a refusal', 'bad_message', 0, () => true, 3600],
    ['no receipt', 'sent', 120, started, 3720],
    ['no receipt, seen late', 'sent', 500, started, 3720],
    ['a failed receipt', 'sent', 30, failedReceipt, 3630],
    ['a failed receipt that comes after its time', 'sent', 500, failedReceipt, 3720],
  ])('waits its hour after %s', (_, kind, seconds, happen, expected) => {
    const run = begin({
      chain: [
        { channel: 'sms', receiptSeconds: 120 },
        { channel: 'email', afterSeconds: 3600 },
      ],
    });
    run.claim('sms');
    run.answer('sms', { kind });
    run.now = START + seconds * 1000;
    expect(happen(run)).toBe(true);
    run.now = START + expected * 1000 - 1;
    expect(run.claim('email')).toBe(false);
    run.now++;
    expect(run.claim('email')).toBe(true);
  });
});

test('a failed receipt for one of two devices leaves the push sent, and one for both moves the chain on', () => {
  const run = begin({ devices: 2, chain: [{ channel: 'app_push' }, { channel: 'sms' }] });
  run.runOut({ kind: 'sent' });
  run.fire('app_push', { type: 'receipt', attempt: 0, kind: 'failed' });
  expect(statusesOf(run.notification)).toEqual(['sent', 'skipped']);
  run.fire('app_push', { type: 'receipt', attempt: 1, kind: 'failed' });
  expect(statusesOf(run.notification)).toEqual(['failed', 'pending']);
});

test('a push that the release stored as pending with one device reached is sent, and still tries the other', () => {
  const run = begin({ devices: 2, chain: [{ channel: 'app_push' }] });
  const stored = {
    channel: 'app_push',
    chain: 0,
    status: 'pending',
    reached: true,
    settled: ['one'],
    round: 1,
    nextAt: START,
  };
  run.notification = { ...run.notification, deliveries: [stored] };
  expect(statusOf(run.notification)).toBe('sent');
  run.runOut({ kind: 'sent' });
  expect(claimsOf(run).map(({ event }) => event.claim.to)).toEqual(['two']);
  expect(statusesOf(run.notification)).toEqual(['sent']);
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

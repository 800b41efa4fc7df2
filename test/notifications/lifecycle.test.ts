import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { planDeliveries } from '../../lambdas/notifications/create.ts';
import { stateOf, transition } from '../../lambdas/notifications/lifecycle.ts';
import { formatSignal, parseSignal } from '../../lambdas/notifications/signal.ts';
import { stepsOf } from '../../lambdas/notifications/steps.ts';
import { read } from '../docs/pages.ts';

const NOW = Date.UTC(2027, 0, 1);
const TRANSITIONS = [
  { type: 'draft' },
  { type: 'schedule', sendAt: NOW + 1000 },
  { type: 'gather' },
  { type: 'digested', until: NOW },
  { type: 'collect', sendAt: NOW + 1000 },
  { type: 'seal' },
  { type: 'start', ineligible: {} },
  { type: 'fail', code: 'render_failed', reason: 'too long', data: '{}' },
  { type: 'cancel' },
  ...['started', 'cancelled', 'retried'].map((type) => ({ type: 'delivery', event: { type } })),
  ...['read', 'unread', 'archive', 'delete', 'wake'].map((type) => ({ type: 'inbox', event: { type } })),
  { type: 'inbox', event: { type: 'snooze', until: NOW + 1000 } },
];

const fresh = (expiresAt) => ({
  ...{ pk: 'p', sk: 's', lane: 'system', createdAt: NOW, view: '{}', data: '{}', expiresAt },
  deliveries: planDeliveries([[{ channel: 'in_app' }], [{ channel: 'sms' }, { channel: 'email' }]]),
});

test('the diagram in the manual shows exactly the moves between states that there are', () => {
  const moves = new Set();
  const visit = (notification) => {
    for (const next of TRANSITIONS.flatMap((change) => transition(notification, change, NOW) ?? [])) {
      if (stateOf(next) === stateOf(notification)) continue;
      moves.add(`${stateOf(notification)} --> ${stateOf(next)}`);
      visit(next);
    }
  };
  for (const expiresAt of [undefined, NOW]) visit(fresh(expiresAt));
  const [diagram] = /stateDiagram-v2[^`]*/.exec(read('docs/architecture.md'));
  // A cancel from each held state is drawn once, from the box around them.
  const held = ['draft', 'scheduled', 'gathering', 'collecting', 'sealed'];
  const drawn = [...diagram.matchAll(/(\w+) --> (\w+)/g)].flatMap(([, from, to]) =>
    (from === 'held' ? held : [from]).map((each) => `${each} --> ${to}`),
  );
  expect(drawn.sort()).toEqual([...moves].sort());
});

test('once cancelled, recalled or expired, a notification stays so, with no content and nothing left to do', () => {
  const stories = fc.array(fc.constantFrom(...TRANSITIONS), { maxLength: 15, size: 'max' });
  const property = fc.property(fc.constantFrom(undefined, NOW), stories, (expiresAt, story) => {
    let notification = fresh(expiresAt);
    let ended;
    for (const change of story) {
      notification = transition(notification, change, NOW) ?? notification;
      if (['cancelled', 'recalled', 'expired'].includes(stateOf(notification))) ended ??= stateOf(notification);
      if (!ended) continue;
      const { view, data, inbox } = notification;
      expect([stateOf(notification), view ?? data ?? inbox, stepsOf(notification)]).toEqual([ended, undefined, []]);
    }
  });
  return fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ['toast email sms', { alert: 'toast', steps: ['email', 'sms'] }],
  ['changed', { alert: 'changed', steps: [] }],
  ['release report', { steps: ['release', 'report'] }],
  [undefined, { steps: [] }],
])('the signal stored as %s is read and written alike', (text, signal) => {
  expect(parseSignal(text)).toEqual(signal);
  expect(formatSignal(signal)).toBe(text);
});

import { isDeepStrictEqual } from 'node:util';
import { isOrdered } from '../workload/broadcasts.ts';
import { labelOf, titleOf } from '../workload/cast.ts';
import { ledgerOf } from '../workload/ledger.ts';
import type { Evidence, TenantEvidence } from './observe.ts';

const usersIn = (list): string[] => list.map(({ user }) => user).sort();

function* differences(pairs: Record<string, [shown: unknown, right: unknown]>) {
  for (const [name, [shown, right]] of Object.entries(pairs)) {
    if (!isDeepStrictEqual(shown, right)) yield `${name} is ${JSON.stringify(shown)}, not ${JSON.stringify(right)}`;
  }
}

function* task({ broadcast, view, failures, rows }) {
  const { status, total, succeeded, failed, skipped, pending, finishedAt } = view;
  const stopped = status === 'cancelled' || status === 'recalled';
  const failedUsers = usersIn(failures);
  const reached = rows.filter((row) => ['sent', 'digested'].includes(row.status) && !failedUsers.includes(row.user));
  yield* differences({
    finished: [Boolean(finishedAt), true],
    pending: [pending, 0],
    'succeeded + failed + skipped': [succeeded + failed + skipped, total],
    failed: [failed, new Set(failedUsers).size],
  });
  if (isOrdered(broadcast, 'recall')) yield* differences({ status: [status, 'recalled'] });
  else yield* differences({ succeeded: [succeeded, reached.length] });
  if (stopped) return;

  const troubled = rows.filter(({ deliveries }) =>
    deliveries.some(({ attempts }) => attempts.some(({ outcome }) => outcome !== 'sent')),
  );
  const excused = [...broadcast.strangers, ...usersIn(troubled)];
  yield* differences({
    total: [total, broadcast.users.length + broadcast.strangers.length],
    skipped: [skipped, 0],
    status: [status, failed ? (succeeded ? 'partial_success' : 'failed') : 'success'],
    'who failed without cause': [failedUsers.filter((user) => !excused.includes(user)), []],
    'which strangers did not fail': [broadcast.strangers.filter((user) => !failedUsers.includes(user)), []],
  });
}

function* announcement({ broadcast, view: { counts }, who, cleared }) {
  const readers = who('read');
  const notRead = (users) => new Set(users.filter((user) => !readers.includes(user))).size;
  // A mark-all-read in the round of its publishing or withdrawal may or may not have met it.
  const least = isOrdered(broadcast, 'withdraw') ? 0 : notRead(who('archive', 'delete', 'read-all'));
  const most = notRead([...who('archive', 'delete'), ...cleared]);
  yield* differences({ read: [counts.read, readers.length] });
  if (!(counts.dismissed >= least && counts.dismissed <= most)) {
    yield `dismissed is ${counts.dismissed}, not from ${least} to ${most}`;
  }
}

function* notice({ broadcast, view: { totals, status }, recipients, unacknowledged, archive, holders, who }) {
  const closed = isOrdered(broadcast, 'close');
  const inState = (state) => usersIn(recipients.filter((each) => each.state === state));
  const acknowledged = who('ack');
  for (const state of ['expanded', 'delivered', 'read', 'acknowledged', 'expired']) {
    yield* differences({ [state]: [totals[state], inState(state).length] });
  }
  const others = usersIn(recipients).filter((user) => !acknowledged.includes(user));
  yield* differences({
    status: [status, closed ? 'closed' : 'open'],
    total: [totals.total, recipients.length],
    unacknowledged: [totals.unacknowledged, others.length],
    'who acknowledged': [inState('acknowledged'), acknowledged],
    'who has not acknowledged': [usersIn(unacknowledged), others],
    'who has it in their inbox': [holders, usersIn(recipients.filter(({ deliveredAt }) => deliveredAt))],
  });
  yield* differences(
    closed
      ? { 'archive.intact': [archive?.intact, true] }
      : {
          recipients: [usersIn(recipients), broadcast.users],
          'who has only read it': [inState('read'), who('read').filter((user) => others.includes(user))],
        },
  );
}

const CHECKS = { task, announcement, notice };

export function* totalsAddUp({ plan, ledger }: Evidence, tenant: TenantEvidence) {
  for (const [index, broadcast] of plan.broadcasts.entries()) {
    const { kind, key, scene, users, round } = broadcast;
    const title = titleOf(tenant.id, scene, key);
    const own = (user) => ledgerOf(ledger, tenant.id, user);
    const facts = {
      ...tenant.broadcasts[index],
      broadcast,
      rows: tenant.notifications.filter((each) => each.key === key),
      holders: usersIn(tenant.inboxes.filter(({ open }) => open.some((item) => item.title === title))),
      who: (...actions) => users.filter((user) => own(user).done[title]?.some((name) => actions.includes(name))),
      cleared: users.filter((user) => own(user).clearedIn >= round),
    };
    const [id, again] = ledger.created[labelOf(tenant.id, key)];
    if (id !== again) yield `${title} was created twice`;
    for (const difference of CHECKS[kind](facts)) yield `${title}: ${difference}`;
  }
}

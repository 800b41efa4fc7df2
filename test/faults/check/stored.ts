import { isOrdered } from '../workload/broadcasts.ts';
import { labelOf, SCENES, scenesStartedBy, titleOf } from '../workload/cast.ts';
import { ledgerOf } from '../workload/ledger.ts';
import type { Evidence, TenantEvidence } from './observe.ts';

const FINAL = ['sent', 'skipped', 'final_failed', 'unknown', 'digested', 'cancelled', 'recalled'];

/** Every message that the plan sends a user of this tenant, with what was found of it. */
function* planned({ plan, ledger }: Evidence, tenant: TenantEvidence) {
  const singles = plan.sends.flatMap((send) =>
    scenesStartedBy(send.event).map((scene) => ({ ...send, scene, orders: [] })),
  );
  for (const message of [...singles, ...plan.broadcasts]) {
    const { key, scene, users, round } = message;
    const title = titleOf(tenant.id, scene, key);
    for (const user of users) {
      const { expected, clearedIn } = ledgerOf(ledger, tenant.id, user);
      const untouched = { shelf: 'open', read: round > clearedIn || scene === 'notice' ? false : undefined };
      yield {
        name: `${title} for ${user}`,
        title,
        label: labelOf(tenant.id, key),
        digest: Boolean(SCENES[scene]?.digest),
        // These orders stop a send for those whom it has not reached.
        owed: !isOrdered(message, 'cancel', 'close'),
        hasStatus: scene in SCENES,
        found: tenant.notifications.filter((each) => each.key === key && each.scene === scene && each.user === user),
        inbox: tenant.inboxes.find((each) => each.user === user),
        expected: {
          ...(expected[title] ?? untouched),
          ...((message.regretted || isOrdered(message, 'recall', 'withdraw')) && { shelf: 'cancelled' }),
          // A reminder makes a notice unread, and closing it lets mark-all-read clear it.
          ...(isOrdered(message, 'remind', 'close') && { read: undefined }),
        },
      };
    }
  }
}

export function* nothingIsLost(evidence: Evidence, tenant: TenantEvidence) {
  for (const { name, title, digest, owed, hasStatus, found, inbox, expected } of planned(evidence, tenant)) {
    if (!owed || expected.shelf === 'cancelled') continue;
    if (hasStatus && !found.length) yield `${name} was accepted and has no status`;
    if (found.some(({ status }) => status === 'cancelled' || status === 'recalled'))
      yield `${name} was cancelled unasked`;
    if (!digest && inbox[expected.shelf]?.every((item) => item.title !== title)) {
      yield `${name} is not in the ${expected.shelf} inbox`;
    }
  }
  for (const { id, title, user, status, deliveries } of tenant.notifications) {
    const name = `${title} for ${user}`;
    if (!FINAL.includes(status)) yield `${name} is still ${status}`;
    if (status === 'final_failed' && !tenant.failures.some((each) => each.id === id)) {
      yield `${name} failed and is not among the failures`;
    }
    for (const { channel, status, reason } of deliveries) {
      if (['standby', 'pending', 'sending'].includes(status)) yield `${name}: ${channel} is still ${status}`;
      if (status === 'skipped' && !reason) yield `${name}: ${channel} was skipped with no reason`;
    }
  }
  for (const { badEvent } of evidence.plan.rounds) {
    if (!tenant.refused.some(({ detail }) => detail?.bizId === badEvent)) yield `${badEvent} is not among the refused`;
  }
}

export function* nothingIsDoubled(evidence: Evidence, tenant: TenantEvidence) {
  for (const { name, found } of planned(evidence, tenant)) {
    if (found.length > 1) yield `${name} is stored ${found.length} times`;
  }
  for (const { user, open, archived } of tenant.inboxes) {
    for (const [title, items] of Map.groupBy([...open, ...archived], (item) => item.title)) {
      if (items.length > 1) yield `${title} is in the inbox of ${user} ${items.length} times`;
    }
  }
}

/** No replay brings back what was deleted or cancelled, or changes what was read. */
export function* actionsLast(evidence: Evidence, tenant: TenantEvidence) {
  for (const { name, title, digest, inbox, expected } of planned(evidence, tenant)) {
    for (const shelf of digest ? [] : ['open', 'archived']) {
      const item = inbox[shelf].find((each) => each.title === title);
      if (item && shelf !== expected.shelf) yield `${name} should be ${expected.shelf} and is ${shelf}`;
      if (item && item.read === !(expected.read ?? item.read)) yield `${name} has read: ${item.read}`;
    }
  }
}

export function* eachEventIsInOneDigest(evidence: Evidence, tenant: TenantEvidence) {
  for (const { name, label, digest, found, inbox } of planned(evidence, tenant)) {
    if (!digest) continue;
    const places = inbox.open.flatMap(({ id, title }) => title.split(label).slice(1).fill(id));
    if (places.length !== 1) yield `${name} is in ${places.length} digests`;
    else if (found[0]?.digestId !== places[0]) yield `${name} names another digest than the one that holds it`;
  }
}

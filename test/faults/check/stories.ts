import { BACKLOG_KEYS } from '../workload/backlog.ts';
import { labelOf } from '../workload/cast.ts';
import { addressesOfStoryUser, castOf, sparesOne } from '../workload/stories.ts';
import type { Evidence, TenantEvidence } from './observe.ts';

const CANCELS = ['bizId', 'dedupeKey', 'everyone', 'scene'];
const ERASURE_WAITS_MS = 130_000;
const RECORDED_AS = { delivered: 'delivered', bounce: 'dead_address' };

/** A call that was under way as the stop was answered may still end, so that round is given until its work has rested. */
export function* nothingIsSentAfterItsStop({ plan, ledger, sent }: Evidence, tenant: TenantEvidence) {
  for (const [index, story] of plan.stories.entries()) {
    const label = labelOf(tenant.id, story.key);
    const name = `${label} (${story.way}, stopped by ${story.stop})`;
    const { stopped, spared } = castOf(story);
    const users = sparesOne(story) ? [stopped] : [stopped, spared];
    const addresses = users.flatMap((user) => Object.values(addressesOfStoryUser(tenant.id, user)));
    const deadline = ledger.restedAt[ledger.stoppedIn[label]] ?? Infinity;
    for (const { to, at } of sent) {
      if (addresses.includes(to) && Date.parse(at) > deadline) yield `${name} went to ${to} after its stop`;
    }
    const seen = tenant.stories[index];
    const shown = sparesOne(story) ? seen.stopped : [...seen.stopped, ...seen.spared];
    if (CANCELS.includes(story.stop) && shown.includes(label)) yield `${name} is in an inbox after its stop`;
  }
}

/** A message that bounced is no copy, so its address may be tried again. */
export function* twoCopiesAtMost({ sent, ledger }: Evidence, tenant: TenantEvidence) {
  const bounced = ledger.receipts.filter(({ kind }) => kind === 'bounce').map(({ to }) => to);
  const textOf = ({ subject, text }) => subject ?? text ?? '';
  const own = sent.filter((item) => textOf(item).includes(`${tenant.id}.`) && !bounced.includes(item.to));
  for (const [name, copies] of Map.groupBy(own, (item) => `${textOf(item)} went to ${item.to}`)) {
    if (copies.length > 2) yield `${name} ${copies.length} times`;
  }
}

/** Stopping one user takes nothing from the other, and an erasure ends with nothing left. */
export function* storiesEnd({ plan, ledger }: Evidence, tenant: TenantEvidence) {
  for (const [index, story] of plan.stories.entries()) {
    const label = labelOf(tenant.id, story.key);
    const name = `${label} (${story.way}, stopped by ${story.stop})`;
    const { spared, notifications, erasure } = tenant.stories[index];
    // An event that the faults held up until the erasure had ended is refused as any new event for that user would be.
    const cameAfter = ({ refusedAt }) => Date.parse(refusedAt) > ledger.restedAt[story.stopRound] + ERASURE_WAITS_MS;
    if (erasure && (erasure.erasing || !erasure.left.every(cameAfter))) yield `${name} is not erased`;
    const deliveries = notifications.flatMap((each) => each.deliveries);
    for (const { channel, status, attempts } of deliveries) {
      if (['standby', 'pending', 'sending'].includes(status)) yield `${name}: ${channel} is still ${status}`;
      // A retry of an email that bounced finds its address suppressed.
      const bounced = attempts.some(({ receipt }) => receipt === RECORDED_AS.bounce);
      if (sparesOne(story) && !bounced && ['skipped', 'cancelled'].includes(status))
        yield `${name}: ${channel} was ${status} for the wrong user`;
    }
    if (sparesOne(story) && spared.join() !== label) yield `${name}: the other user's inbox has [${spared}]`;

    const { email } = addressesOfStoryUser(tenant.id, castOf(story).spared);
    const recorded = deliveries.flatMap(({ attempts }) => attempts.map(({ receipt }) => receipt));
    for (const { to, kind } of ledger.receipts) {
      if (to === email && !recorded.includes(RECORDED_AS[kind])) yield `${name}: its ${kind} receipt is on no attempt`;
    }
  }
}

export function* theBacklogArrivesOnce(_: Evidence, { id, crowd }: TenantEvidence) {
  const expected = BACKLOG_KEYS.map((key) => `${id}/note ${id}.${key}`).join();
  for (const [index, titles] of crowd.entries()) {
    if (titles.toSorted().join() !== expected) yield `crowd${index} has ${titles.length} items, not one of each`;
  }
}

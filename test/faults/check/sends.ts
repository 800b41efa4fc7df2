import { addressesOf, SCENES, USERS } from '../workload/cast.ts';
import type { Evidence, TenantEvidence } from './observe.ts';

const textOf = ({ subject, text }) => subject ?? text;
const mayHaveGone = ({ outcome }) => outcome === 'sent' || outcome === 'unknown';

/** Sets what each notification says of its attempts against what the providers accepted. */
export function* sendsMatchTheRecord({ sent }: Evidence, tenant: TenantEvidence) {
  const addresses = USERS.flatMap((user) => Object.values(addressesOf(tenant.id, user)));
  const unexplained = new Set(sent.filter(({ to }) => addresses.includes(to)));

  for (const { title, user, scene, lane, status, deliveries } of tenant.notifications) {
    // Its digest does the sending.
    if (status === 'digested') continue;
    const own = addressesOf(tenant.id, user);
    const sends = [...unexplained].filter((item) => item.to === own[item.channel] && textOf(item) === title);
    for (const item of sends) unexplained.delete(item);

    // A notice has no scene here, and sends only email.
    for (const chain of (SCENES[scene]?.channels ?? ['email']).map((each) => [each].flat())) {
      const members = deliveries.filter(({ channel }) => channel !== 'in_app' && chain.includes(channel));
      const accepted = sends.filter(({ channel }) => chain.includes(channel));
      for (const fault of chainFaults(lane, members, accepted)) yield `${title} for ${user}, ${chain}: ${fault}`;
    }
  }
  for (const item of unexplained) yield `${textOf(item)} went to ${item.to}, and no notification says so`;
}

function* chainFaults(lane: string, deliveries, accepted) {
  const attempts = deliveries.flatMap((each) => each.attempts).filter(mayHaveGone);
  const successes = attempts.filter(({ outcome }) => outcome === 'sent');
  if (successes.length > 1) yield `sent again after a success`;
  if (lane === 'marketing' && Math.max(attempts.length, accepted.length) > 1) yield 'marketing was repeated';

  for (const [provider, items] of Map.groupBy(accepted, (item) => item.provider)) {
    const recorded = attempts.filter((attempt) => attempt.provider === provider).length;
    if (items.length > recorded) yield `${provider} accepted ${items.length}, and ${recorded} are sent or unknown`;
  }
  for (const { provider } of successes) {
    if (!accepted.some((item) => item.provider === provider)) yield `recorded as sent, and ${provider} has nothing`;
  }
  for (const { channel, status, attempts } of deliveries) {
    const success = attempts.findIndex(({ outcome }) => outcome === 'sent');
    if (success >= 0 && success < attempts.length - 1) yield `${channel} was tried again after a success`;
    if (success >= 0 !== ['sent', 'delivered'].includes(status)) yield `${channel} is ${status}, against its attempts`;
  }
}

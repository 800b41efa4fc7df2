import { addressesOf, LABEL, TENANTS, USERS } from '../workload/cast.ts';
import { ledgerOf } from '../workload/ledger.ts';
import type { Evidence, TenantEvidence } from './observe.ts';

export function* nothingCrossesTenants({ sent, ledger, plan, tenants }: Evidence, tenant: TenantEvidence) {
  const { id, accounts } = tenant;
  // A label comes from the sender's data, and the part before the slash from the scene's template.
  const foreign = new RegExp(`(${TENANTS.filter((other) => other !== id).join('|')})(\\.k\\d|/)[^"]*`);
  const addresses = USERS.flatMap((user) => Object.values(addressesOf(id, user)));
  const received = sent.filter(({ to }) => addresses.includes(to));
  const seen = foreign.exec(JSON.stringify([tenant, received, USERS.map((user) => ledgerOf(ledger, id, user))]));
  if (seen) yield `${id} was shown ${seen[0]}`;

  for (const { provider, to, account, from } of received) {
    const sender = account ?? from;
    if (sender && !JSON.stringify(accounts).includes(sender)) yield `${to} got mail through ${sender} at ${provider}`;
  }
  if (tenant.trespasses.some((status) => status !== 404)) yield `${id} can read another tenant's notification`;

  const everyone = tenants.flatMap((each) => each.notifications.map((view) => ({ ...view, tenant: each.id })));
  for (const { user, open, archived } of tenant.inboxes) {
    for (const announced of ledgerOf(ledger, id, user).announced) {
      const other = everyone.find((each) => each.id === announced && (each.tenant !== id || each.user !== user));
      if (other) yield `the socket of ${user} in ${id} announced ${other.title} for ${other.user}`;
    }
    for (const label of [...open, ...archived].flatMap(({ title }) => title.match(LABEL) ?? [])) {
      const meant = [...plan.sends, ...plan.broadcasts].find(({ key }) => label.endsWith(key))?.users.includes(user);
      if (!meant) yield `${label} is in the inbox of ${user}, who was not sent it`;
    }
  }
}

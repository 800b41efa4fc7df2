import { isDeepStrictEqual } from 'node:util';
import { ledgerOf } from '../workload/ledger.ts';
import type { Evidence, TenantEvidence } from './observe.ts';

const idsOf = (items) => items.map(({ id }) => id);
const unreadIn = (items) => items.filter(({ read }) => !read);

export function* countsEqualLists({ ledger }: Evidence, tenant: TenantEvidence) {
  for (const { user, open, unread, count } of tenant.inboxes) {
    if (!isDeepStrictEqual(idsOf(unread), idsOf(unreadIn(open)))) {
      yield `the unread list of ${user} in ${tenant.id} is not the unread part of the inbox`;
    }
    for (const badge of [...ledgerOf(ledger, tenant.id, user).badges, { count, items: open }]) {
      const listed = unreadIn(badge.items);
      const groups = [...Map.groupBy(listed, ({ category }) => category)];
      const categories = Object.fromEntries(groups.map(([name, items]) => [name, items.length]));
      if (badge.count.unread !== listed.length || !isDeepStrictEqual(badge.count.categories, categories)) {
        yield `${user} in ${tenant.id} had the count ${JSON.stringify(badge.count)} and the list ${JSON.stringify(categories)}`;
      }
    }
  }
}

/** Only a notice that awaits acknowledgement outlasts the retention time. */
export function* whatLapsedIsHidden(_: Evidence, tenant: TenantEvidence) {
  for (const { user, open, archived, unread, count } of tenant.pastRetention) {
    const lapsed = [...open, ...archived, ...unread].find(({ kind }) => kind !== 'notice');
    if (lapsed) yield `${lapsed.title} is still shown to ${user}`;
    if (count.unread !== unreadIn(open).length) yield `the count of ${user} in ${tenant.id} is still ${count.unread}`;
  }
}

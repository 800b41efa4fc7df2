// A provider reports that a person has left or rejoined one of its groups in any order, and more than once.
import type { Receipt } from '../channels/providers/provider.ts';
import { fingerprint } from '../platform/ids.ts';
import type { Item, Table } from '../platform/table.ts';
import { DAY, epochSeconds } from '../platform/time.ts';

type GroupEvent = NonNullable<Receipt['group']>;

/** The latest word on one address and group. It outlives the suppression, which can be lifted. */
interface LatestEvent extends Item, GroupEvent {
  applied?: true;
}

/** SendGrid repeats an event for a day. */
const KEPT = 7 * DAY;

/** Times are whole seconds, and within one, leaving wins. */
const isLater = (a: GroupEvent, b: GroupEvent) => a.at > b.at || (a.at === b.at && a.left && !b.left);

/** Calls `apply` with the latest event for this address and group, unless that has been done already. */
export async function followLatest(
  main: Table,
  owner: string,
  address: string,
  event: GroupEvent,
  apply: (latest: GroupEvent) => Promise<void>,
): Promise<void> {
  const key = { pk: `group#${owner}#${fingerprint(address.toLowerCase(), event.id)}`, sk: 'group' };
  const { item } = await main.change<LatestEvent>(key, (known) =>
    known && !isLater(event, known) ? undefined : { ...key, ...event, ttl: epochSeconds(Date.now() + KEPT) },
  );
  for (let latest = item?.applied ? undefined : item; latest; ) {
    const done: LatestEvent = latest;
    await apply(done);
    const { item: now } = await main.change<LatestEvent>(key, (known) =>
      known && !isLater(known, done) ? { ...known, applied: true } : undefined,
    );
    // A later event came meanwhile, and this one may have undone it.
    latest = now && isLater(now, done) ? now : undefined;
  }
}

import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { loadSettings } from '../directory/tenants.ts';
import { type User, userKey } from '../directory/users.ts';
import { type Presence, presencePartitions, socketsIn } from '../inbox/presence.ts';
import { inboxPartition } from '../notifications/notification.ts';
import { ALERTS } from '../notifications/signal.ts';
import type { QueueMessage } from '../platform/queues.ts';
import type { Needs } from '../platform/services.ts';
import type { Key, Table } from '../platform/table.ts';
import { MINUTE, SECOND } from '../platform/time.ts';
import { hasCome, itemDue, NOT_DUE } from '../scheduler/due.ts';
import { type Announcement, concerns, isListed, type PendingAlert, relist, standingOf } from './announcement.ts';

type BroadcastCursor = NonNullable<PendingAlert['after']>;

/** Each alert makes a browser call the API, and frames count against the same account-wide rate as those calls. */
const SOCKETS_A_SECOND = 100;
/** One run stops when it has worked this long, or has filled nearly all the time that SQS can delay a message. */
const [BUDGET, MAX_DELAY] = [20 * SECOND, 14 * MINUTE];
const PAGE = 1000;

/**
 * Alerts the online users whom an announcement concerns. It queues a message for each second and sleeps through
 * none of them. What one run cannot reach waits in the table for the sweeper, so no chain of messages forms.
 */
export async function broadcast({ main, queues }: Needs<'main' | 'queues'>, key: Key): Promise<void> {
  const announcement = await main.get<Announcement>(key);
  if (!announcement?.alert || !(await hasCome(announcement.alert.at))) return;
  const { owner, alert, version, sk, priority = 'normal' } = announcement;
  if (!isListed((await loadSettings(main, owner)).tenant, announcement)) await relist(main, announcement);

  const signal = alert.arrival && standingOf(announcement) === 'published' ? ALERTS[priority] : 'changed';
  const deadline = performance.now() + BUDGET;
  let nextAt = 0;
  let after: BroadcastCursor | undefined;
  for await (const { online, place } of pagesOnline(main, owner, alert.after)) {
    const reached = alert.everyone ? online : await inAudience(main, place.tenant, online, announcement);
    const now = Date.now();
    nextAt = Math.max(nextAt, now);
    const bySecond = Map.groupBy(reached, (presence) => {
      const at = now + Math.floor((nextAt - now) / SECOND) * SECOND;
      nextAt += (socketsIn(presence).length * SECOND) / SOCKETS_A_SECOND;
      return at;
    });
    const messages = [...bySecond].map(([at, list]): QueueMessage => {
      const rows = list.map((presence) => ({ pk: inboxPartition(place.tenant, presence.sk), sk, signal }));
      return { queue: 'system-work', group: `${owner}:bulk`, job: { job: 'alert', rows }, at };
    });
    await queues.send(messages);
    if (performance.now() < deadline && nextAt < now + MAX_DELAY) continue;
    after = place;
    break;
  }

  const rest = after ? { alert: { ...alert, after, at: nextAt }, ...itemDue('bulk', announcement, nextAt) } : NOT_DUE;
  await main.change<Announcement>(
    announcement,
    (now) => (now?.version === version ? { ...now, alert: undefined, ...rest } : undefined),
    { item: announcement },
  );
}

async function inAudience(main: Table, tenant: string, online: Presence[], announcement: Announcement) {
  if ('all' in announcement.audience) return online;
  const users = await Promise.all(online.map(({ sk }) => main.get<User>(userKey(tenant, sk))));
  return online.filter((_, index) => users[index] && concerns(announcement, users[index]));
}

async function* pagesOnline(main: Table, owner: string, start: BroadcastCursor | undefined) {
  for await (const tenant of tenantsOf(main, owner, start?.tenant)) {
    for (const [shard, partition] of presencePartitions(tenant).entries()) {
      const resumed = start?.tenant === tenant ? start : undefined;
      if (resumed && shard < resumed.shard) continue;
      let after: Record<string, unknown> | undefined;
      if (resumed?.shard === shard && resumed.handle) after = { pk: partition, sk: resumed.handle };
      do {
        const { items, next } = await main.query<Presence>({ partition, after, limit: PAGE });
        const place: BroadcastCursor = next ? { tenant, shard, handle: String(next.sk) } : { tenant, shard: shard + 1 };
        yield { online: items.filter((presence) => socketsIn(presence).length), place };
        after = next;
      } while (after);
    }
  }
}

async function* tenantsOf(main: Table, owner: string, from: string | undefined): AsyncGenerator<string> {
  if (owner !== ALL_TENANTS) return yield owner;
  for await (const page of main.pages<Key & { lookupOrder: string }>({ index: 'lookup', partition: 'tenants', from })) {
    yield* page.map(({ lookupOrder }) => lookupOrder);
  }
}

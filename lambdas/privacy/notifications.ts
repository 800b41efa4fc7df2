import pMap from 'p-map';
import { ALL_TENANTS, type OutsideChannel } from '../contract/vocabulary.ts';
import { hideSuppressed } from '../directory/suppressions.ts';
import type { User } from '../directory/users.ts';
import { factsOf } from '../inbox/audit.ts';
import { post } from '../inbox/ledger.ts';
import { releaseContent } from '../notifications/content.ts';
import { retainedUntil } from '../notifications/lifecycle.ts';
import { ERASED, inboxPartition, isAnnouncementId, type Row } from '../notifications/notification.ts';
import { keyOf, type Table } from '../platform/table.ts';
import type { Running } from '../tasks/task.ts';
import type { Erasure } from './erasure.ts';
import { nextPage, type Step } from './steps.ts';

type Addresses = Pick<User, 'email' | 'phone' | 'wechatOpenId' | 'pushTokens'>;

export function addressesOf({ email, phone, wechatOpenId, pushTokens = [] }: Addresses) {
  const all: [OutsideChannel, string | undefined][] = [
    ['email', email],
    ['sms', phone],
    ['mini_program', wechatOpenId],
  ];
  for (const { token } of pushTokens) all.push(['app_push', token]);
  return all.flatMap(([channel, address]) => (address ? [{ channel, address }] : []));
}

/** A STOP sent to a number that tenants share is kept under the operator. */
export const hideAddresses = (main: Table, tenant: string, addresses: Addresses) =>
  Promise.all(
    addressesOf(addresses).flatMap(({ channel, address }) =>
      [tenant, ALL_TENANTS].map((owner) => hideSuppressed(main, owner, channel, address)),
    ),
  );

export const eraseRows: Step<Erasure> = async (services, { tenant, sk }, cursor) => {
  const { items, ...page } = await nextPage<Row>(services.inbox, [inboxPartition(tenant, sk)], cursor);
  const rows = items.filter(({ reason }) => reason !== ERASED);
  await pMap(rows, (row) => eraseRow(services, tenant, row), { concurrency: 16 });
  // A row is up to four write units, all on the one partition.
  return { ...page, cleared: rows.length, cost: page.cost + 4 * rows.length };
};

/** What a row leads to is dealt with first, so that a crash leaves the row to lead there again. */
async function eraseRow({ main, inbox, retention }: Running, tenant: string, row: Row): Promise<void> {
  if (row.audit?.recordAt) await post(main, { owner: row.audit.owner, id: row.sk }, [factsOf(row)]);
  // Content that a whole task shares has no list of holders.
  if (row.ref && !row.bulk) await releaseContent(main, row, row.ref);
  if (row.addresses) await hideAddresses(main, tenant, row.addresses);

  // Neither the read marks nor a row for an announcement keeps a replay out.
  if (!row.deliveries || isAnnouncementId(row.sk)) return void (await inbox.delete(row));
  // Made afresh, so that a field added to rows later is erased too. It is in no index.
  const tombstone = ({ createdAt, ttl = retainedUntil(retention) }: Row): Row => ({
    ...keyOf(row),
    ...{ scene: '', lane: 'system', category: '', ended: 'cancelled', reason: ERASED, deliveries: [], createdAt, ttl },
  });
  await inbox.change<Row>(row, (now) => now && tombstone(now), { item: row });
}

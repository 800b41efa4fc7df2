import pMap from 'p-map';
import type { Addresses } from '../contract/addresses.ts';
import { allAddresses } from '../contract/addresses.ts';
import { ALL_TENANTS } from '../contract/vocabulary.ts';
import { hideSuppressed } from '../directory/suppressions.ts';
import { factsOf } from '../inbox/audit.ts';
import { post } from '../inbox/ledger.ts';
import { releaseFiles } from '../notifications/attachments.ts';
import { releaseContent } from '../notifications/content.ts';
import { inboxPartition, isAnnouncementId, isErased, type Notification } from '../notifications/notification.ts';
import { storeErased } from '../notifications/store.ts';
import type { Table } from '../platform/table.ts';
import { type JobStep, nextPage } from '../scheduler/stepped-jobs.ts';
import type { Running } from '../tasks/task.ts';
import type { Erasure } from './erasure-job.ts';

/** A STOP sent to a number that tenants share is kept under the operator. */
export const hideAddresses = (main: Table, tenant: string, addresses: Addresses) =>
  Promise.all(
    allAddresses(addresses).flatMap(({ channel, address }) =>
      [tenant, ALL_TENANTS].map((owner) => hideSuppressed(main, owner, channel, address)),
    ),
  );

export const eraseNotifications: JobStep<Erasure> = async (services, { tenant, sk }, cursor) => {
  const { items, ...page } = await nextPage<Notification>(services.inbox, [inboxPartition(tenant, sk)], cursor);
  const notifications = items.filter((each) => !isErased(each));
  await pMap(notifications, (notification) => eraseNotification(services, tenant, notification), { concurrency: 16 });
  // A notification is up to four write units, all on the one partition.
  return { ...page, cleared: notifications.length, cost: page.cost + 4 * notifications.length };
};

/** What a notification leads to is dealt with first, so that a crash leaves the notification to lead there again. */
async function eraseNotification(
  { main, inbox, retention }: Running,
  tenant: string,
  notification: Notification,
): Promise<void> {
  if (notification.audit?.recordAt)
    await post(main, { owner: notification.audit.owner, id: notification.sk }, [factsOf(notification)]);
  // Content that a whole task shares has no list of holders.
  if (notification.ref && !notification.bulk) await releaseContent(main, notification, notification.ref);
  if (notification.attachments && !notification.task)
    await releaseFiles(main, tenant, notification.attachments, { notification }, true);
  if (notification.addresses) await hideAddresses(main, tenant, notification.addresses);

  // Neither the read marks nor a notification for an announcement keeps a replay out.
  if (!notification.deliveries || isAnnouncementId(notification.sk)) return void (await inbox.delete(notification));
  await storeErased(inbox, notification, retention);
}

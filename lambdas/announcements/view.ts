import type { AnnouncementView } from '../contract/announcements.ts';
import type { Page } from '../contract/fields.ts';
import { countsOf } from '../inbox/ledger.ts';
import { type Paging, pageThrough } from '../platform/paging.ts';
import type { Table } from '../platform/table.ts';
import { iso } from '../platform/time.ts';
import { type Announcement, announcementPartition, categoryOf, standingOf } from './announcement.ts';
import { wordingIn } from './wording.ts';

export async function describeAnnouncement(main: Table, announcement: Announcement): Promise<AnnouncementView> {
  const { sk: id, owner, audience, needAck = false } = announcement;
  const { read, dismissed, acknowledged } = await countsOf(main, { owner, id });
  return {
    ...{ id, status: standingOf(announcement), ...wordingIn(announcement), audience, needAck },
    category: categoryOf(announcement),
    createdAt: iso(announcement.createdAt),
    updatedAt: iso(announcement.updatedAt),
    publishAt: iso(announcement.publishAt),
    expiresAt: iso(announcement.expiresAt),
    withdrawnAt: iso(announcement.withdrawnAt),
    counts: { read: read + acknowledged, dismissed, acknowledged },
  };
}

export async function listAnnouncements(main: Table, owner: string, paging: Paging): Promise<Page<AnnouncementView>> {
  const partitions = [announcementPartition(owner)];
  const page = await pageThrough(main, { index: 'lookup', partitions, descending: true }, paging);
  const announcements = await main.getAll<Announcement>(page.items);
  return { ...page, items: await Promise.all(announcements.map((each) => describeAnnouncement(main, each))) };
}

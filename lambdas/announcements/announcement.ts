import { LRUCache } from 'lru-cache';
import type { AnnouncementView, NewAnnouncement, Wording } from '../contract/announcements.ts';
import { choiceOf } from '../contract/choices.ts';
import { matches } from '../directory/audiences.ts';
import { preferencesOf } from '../directory/preferences.ts';
import { changeTenant, type Settings, type Tenant } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import type { Item, Key, Table } from '../platform/table.ts';
import type { Due } from '../scheduler/due.ts';

/** Stored once, whoever may see it. Its sort key is its id. */
export interface Announcement extends Item, Due, Wording {
  owner: string;
  state: 'draft' | 'published' | 'withdrawn';
  /** Moves with every change that a caller makes. */
  version: number;
  audience: NewAnnouncement['audience'];
  needAck?: boolean;
  createdAt: number;
  updatedAt: number;
  publishAt?: number;
  expiresAt?: number;
  withdrawnAt?: number;
  /** Set on publishing: until when users' own notifications are kept, and so the latest that it can be shown. */
  keptUntil?: number;
  /** What users who are online have yet to hear of. */
  alert?: PendingAlert;
}

export interface PendingAlert {
  /** The announcement is new to them, as opposed to edited or withdrawn. */
  arrival: boolean;
  /** Its audience changed, so those who no longer match must hear too. */
  everyone?: boolean;
  at: number;
  /** The last online user who has been seen to. */
  after?: { tenant: string; shard: number; handle?: string };
}

export const announcementPartition = (owner: string) => `announcements#${owner}`;
export const announcementKey = (owner: string, id: string): Key => ({ pk: announcementPartition(owner), sk: id });
export const categoryOf = ({ category = 'announcements' }: Wording) => category;

/** The user is in its audience, and has not switched its category off. What must be acknowledged cannot be. */
export function concerns(announcement: Announcement, user: User): boolean {
  const { audience, needAck } = announcement;
  const about = { category: categoryOf(announcement), lane: 'system' as const };
  if (!needAck && choiceOf(preferencesOf(user), about, 'in_app') === false) return false;
  return 'users' in audience ? audience.users.includes(user.id) : matches(user, audience);
}

const endOf = ({ state, expiresAt, keptUntil = 0 }: Announcement) =>
  state === 'published' ? (expiresAt ?? keptUntil) : 0;

export function standingOf(announcement: Announcement): AnnouncementView['status'] {
  const { state, publishAt = 0, updatedAt } = announcement;
  if (state !== 'published') return state;
  // What was out when it was written is out for all, even for an instance whose clock is behind the writer's.
  if (publishAt > Math.max(Date.now(), updatedAt)) return 'scheduled';
  return endOf(announcement) > Date.now() ? 'published' : 'expired';
}

export const listedBy = ({ announcements = {} }: Tenant) =>
  Object.entries(announcements).filter(([, [, end]]) => end > Date.now());

/** Whether the tenant's item has caught up with this version. */
export function isListed(tenant: Tenant, announcement: Announcement): boolean {
  const version = listedBy(tenant).find(([id]) => id === announcement.sk)?.[1][0];
  return version === (endOf(announcement) > Date.now() ? announcement.version : undefined);
}

/** Puts an announcement on its tenant's list or takes it off, which also renews every instance's copy. */
export async function relist(main: Table, announcement: Announcement): Promise<void> {
  const { owner, sk, version } = announcement;
  await changeTenant(main, owner, (tenant) => {
    const all = { ...tenant, announcements: { ...tenant.announcements } };
    all.announcements[sk] = [version, endOf(announcement)];
    return { ...tenant, announcements: Object.fromEntries(listedBy(all)) };
  });
  // A later change may have been listed first, and so have been overwritten just now.
  const latest = await main.get<Announcement>(announcement);
  if (latest && latest.version !== version) await relist(main, latest);
}

/** Bounded by size, since one tenant's list can come to a few bytes or to megabytes. */
const copies = new LRUCache<string, Announcement[], () => Promise<Announcement[]>>({
  maxSize: 50_000_000,
  sizeCalculation: (list) => JSON.stringify(list).length,
  fetchMethod: (_key, _stale, { context: load }) => load(),
  ignoreFetchAbort: true,
});

/** The tenant's and the operator's announcements that are on show. A warm instance reads nothing for this. */
export async function liveAnnouncements(main: Table, { tenant, shared }: Settings): Promise<Announcement[]> {
  const of = (owner: Tenant) => {
    const keys = listedBy(owner).map(([id]) => announcementKey(owner.id, id));
    const context = () => main.getAll<Announcement>(keys);
    return keys.length ? copies.forceFetch(`${owner.id}#${owner.rev}`, { context }) : [];
  };
  return (await Promise.all([of(tenant), of(shared)])).flat().filter((each) => standingOf(each) === 'published');
}

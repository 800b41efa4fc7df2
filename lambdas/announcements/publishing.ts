// What a sender does with announcements. Each change is one write, and one more to the tenant's list.

import { isDeepStrictEqual } from 'node:util';
import { type AnnouncementChange, MAX_LIVE, type NewAnnouncement } from '../contract/announcements.ts';
import type { Tenant } from '../directory/tenants.ts';
import { ANNOUNCEMENT_PREFIX } from '../notifications/notification.ts';
import { creationId } from '../platform/ids.ts';
import { invalid, notFound, Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { iso, MAX_AHEAD, sortable } from '../platform/time.ts';
import { HORIZON, itemDue, lookAgainAt, NOT_DUE } from '../scheduler/due.ts';
import { runMessage } from '../scheduler/leased-jobs.ts';
import {
  type Announcement,
  announcementKey,
  announcementPartition,
  isListed,
  listedBy,
  type PendingAlert,
  relist,
  standingOf,
} from './announcement.ts';
import { checkWording } from './wording.ts';

type Announcing = Needs<'main' | 'queues' | 'retention'>;

const withdrawn = () => new Problem('conflict', 'withdrawn', 'A withdrawn announcement cannot be changed.');
/** Users may have seen it, and their notifications may hold its time and whether it needs acknowledging. */
const isOut = (announcement: Announcement) => ['published', 'expired'].includes(standingOf(announcement));

function found(announcement: Announcement | undefined): Announcement {
  if (!announcement) throw notFound('announcement');
  return announcement;
}

export const loadAnnouncement = async (main: Table, owner: string, id: string) =>
  found(await main.get<Announcement>(announcementKey(owner, id)));

export const newAnnouncementId = (tenant: Tenant, idempotencyKey: string | undefined) =>
  ANNOUNCEMENT_PREFIX + creationId(tenant.id, 'announcement', idempotencyKey);

export function createAnnouncement(
  services: Announcing,
  tenant: Tenant,
  id: string,
  { draft, ...fields }: NewAnnouncement,
): Promise<Announcement> {
  return save(services, tenant, id, (existing) => {
    const now = Date.now();
    const listing = { lookupKey: announcementPartition(tenant.id), lookupOrder: sortable(now) + id };
    const item = { ...announcementKey(tenant.id, id), ...listing, owner: tenant.id, version: 0 };
    return existing ?? { ...item, ...fields, state: draft ? 'draft' : 'published', createdAt: now, updatedAt: now };
  });
}

export const editAnnouncement = (services: Announcing, tenant: Tenant, id: string, change: AnnouncementChange) =>
  save(services, tenant, id, (stored) => {
    const before = found(stored);
    if (before.state === 'withdrawn') throw withdrawn();
    const fields = Object.entries({ ...before, ...change }).filter(([, value]) => value !== null);
    const after = Object.fromEntries(fields) as unknown as Announcement;
    if (!isOut(before)) return after;
    const fixed = (field: string) => new Problem('conflict', 'published', `${field}: cannot change once published`);
    if (Boolean(after.needAck) !== Boolean(before.needAck)) throw fixed('needAck');
    if (after.publishAt !== before.publishAt) throw fixed('publishAt');
    return after;
  });

/** It goes out at `publishAt`, at the time that it was given, or else now. */
export const publishAnnouncement = (services: Announcing, tenant: Tenant, id: string, publishAt?: number) =>
  save(services, tenant, id, (stored) => {
    const before = found(stored);
    if (before.state === 'withdrawn') throw withdrawn();
    const asked = publishAt ?? before.publishAt;
    return isOut(before) ? before : { ...before, state: 'published', publishAt: asked };
  });

export const withdrawAnnouncement = (services: Announcing, tenant: Tenant, id: string) =>
  save(services, tenant, id, (stored) => ({ withdrawnAt: Date.now(), ...found(stored), state: 'withdrawn' }));

async function save(
  { main, queues, retention }: Announcing,
  tenant: Tenant,
  id: string,
  edit: (stored: Announcement | undefined) => Announcement,
): Promise<Announcement> {
  const { item, written } = await main.change<Announcement>(announcementKey(tenant.id, id), (before) => {
    const edited = edit(before);
    if (isDeepStrictEqual(before, edited)) return undefined;
    const after = before && isOut(before) ? edited : scheduled(edited, retention);
    if (after.state !== 'withdrawn') check(tenant, after, before);
    return { ...after, ...alerting(before, after), version: after.version + 1, updatedAt: Date.now() };
  });
  const announcement = found(item);
  // A repeated call finishes what a crash left undone. Failing that, the job of the alert does.
  const matters = written && announcement.state !== 'draft';
  if (matters || !isListed(tenant, announcement)) await relist(main, announcement);
  const at = announcement.alert?.at ?? Infinity;
  if (written && at <= Date.now() + HORIZON) await queues.send([{ ...runMessage(announcement, 'system'), at }]);
  return announcement;
}

function scheduled(announcement: Announcement, retention: number): Announcement {
  if (announcement.state !== 'published') return announcement;
  const publishAt = Math.max(announcement.publishAt ?? 0, Date.now());
  return { ...announcement, publishAt, keptUntil: Math.max(publishAt + retention, announcement.expiresAt ?? 0) };
}

function check(tenant: Tenant, announcement: Announcement, before: Announcement | undefined): void {
  const { sk, state, publishAt = 0, expiresAt, keptUntil = Infinity } = announcement;
  checkWording(announcement);
  if (publishAt > Date.now() + MAX_AHEAD) throw invalid('publishAt: must be at most a year ahead');
  if (expiresAt !== undefined && expiresAt <= publishAt) {
    throw invalid(`expiresAt: must be later than ${before && isOut(before) ? '' : 'now and than '}publishAt`);
  }
  if ((expiresAt ?? 0) > keptUntil) {
    throw invalid(`expiresAt: must be ${iso(keptUntil)} or earlier, when the record of who has read it ends`);
  }
  if (state === 'published' && listedBy(tenant).filter(([id]) => id !== sk).length >= MAX_LIVE) {
    const detail = `${MAX_LIVE} announcements can be live or scheduled at once. Withdraw one first.`;
    throw new Problem('conflict', 'too_many_announcements', detail);
  }
}

/** The alert that a change calls for, joined with any that has not gone out yet. */
function alerting(before: Announcement | undefined, after: Announcement) {
  let alert: PendingAlert | undefined;
  if (before && isOut(before)) {
    const everyone = before.alert?.everyone || !isDeepStrictEqual(before.audience, after.audience);
    const unheard = after.state === 'published' && Boolean(before.alert?.arrival) && !before.alert?.after;
    alert = { arrival: unheard, everyone, at: Date.now() };
  } else if (after.state === 'published') alert = { arrival: true, at: after.publishAt ?? 0 };
  else if (before?.state === 'published') alert = { arrival: false, at: Date.now() };
  if (!alert) return { alert, ...NOT_DUE };
  return { alert, ...itemDue('bulk', after, alert.at <= Date.now() + HORIZON ? lookAgainAt(alert.at) : alert.at) };
}

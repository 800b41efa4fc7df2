import { startFor } from '../delivery/eligibility.ts';
import { marketingWait } from '../delivery/lanes.ts';
import { loadSettings } from '../directory/tenants.ts';
import { cancelOthers, recall } from '../notifications/cancel.ts';
import { wasCancelled } from '../notifications/cancel-markers.ts';
import { retainedUntil } from '../notifications/create.ts';
import { gather, keepEvents } from '../notifications/digests.ts';
import type { Transition } from '../notifications/lifecycle.ts';
import { loadWithRecipient } from '../notifications/load.ts';
import type { Notification } from '../notifications/notification.ts';
import { idOf, tenantOf } from '../notifications/notification.ts';
import { stepsOf } from '../notifications/steps.ts';
import type { Writer } from '../notifications/writer.ts';
import { queueDue, withWriter } from '../notifications/writer.ts';
import { logError } from '../platform/log.ts';
import { Problem } from '../platform/problem.ts';
import type { Key } from '../platform/table.ts';
import { keyOf } from '../platform/table.ts';
import { iso } from '../platform/time.ts';
import { loadScene } from '../scenes/catalog.ts';
import type { BacklogWork } from '../scheduler/catch-up.ts';
import { hasCome } from '../scheduler/due.ts';
import { pauserOf } from '../scheduler/pauses.ts';
import type { Accepting } from './accept.ts';
import { closeDigest } from './close-digest.ts';
import { checkTimes } from './prepare.ts';
import { reviseDigest } from './revise-digest.ts';

const releaseTime = (notification: Notification) => stepsOf(notification).find(({ name }) => name === 'release')?.at;

/**
 * Moves on a notification that was waiting for its time: a timed one, a digest, or a snoozed item. Gives whether it
 * moved. Passing the notification itself saves a read.
 */
export async function release(services: Accepting, writer: Writer, target: Key | Notification): Promise<boolean> {
  const { main } = services;
  const { notification, settings, user } = await loadWithRecipient(services, target);
  const at = notification && releaseTime(notification);
  if (!notification || !settings || user?.erasing || at === undefined || !(await hasCome(at))) return false;

  const { hold, version, lane } = notification;
  const move = (next: Transition, defer?: boolean) =>
    writer.change(notification, (now) => now.hold === hold && releaseTime(now) === at && next, { defer });
  if (!hold && !notification.staleAt) return Boolean(await move({ type: 'inbox', event: { type: 'wake' } }));
  if (!version) return false;

  const context = { settings, scene: await loadScene(main, settings.tenant.id, version) };
  if (!hold) return reviseDigest(services, writer, context, user, notification);
  if (notification.turn?.pausedBy && pauserOf(settings)) await keepEvents(writer, notification);
  if (hold === 'collecting' || hold === 'sealed') return closeDigest(services, writer, context, user, notification);
  if (await wasCancelled(main, notification)) return Boolean((await recall(services, notification)).ended);
  if (context.scene.digest) {
    if (!user) return Boolean(await move({ type: 'cancel' }));
    const member = hold === 'gathering' ? notification : await move({ type: 'gather' });
    if (member) await gather(services, writer, context, user, member);
    return Boolean(member);
  }
  const slot = lane === 'marketing' ? await marketingWait(main, settings, 'inbox', notification.turn) : undefined;
  if (slot) return Boolean(await move({ type: 'schedule', sendAt: slot.at, slot }, true));
  return Boolean(await move(startFor(user, context.scene, notification)));
}

/** What a worker does with a page of the sweeper's backlog. */
export const backlogWork = (services: Accepting): BacklogWork<Notification> => ({
  isOverdue: (notification) => (releaseTime(notification) ?? Infinity) <= Date.now(),
  queueDue: (notifications, horizon) => queueDue(services, notifications, horizon),
  release: (notifications) =>
    withWriter(services, async (writer) => {
      const moved = await Promise.all(
        notifications.map((each) =>
          release(services, writer, each).catch((error) => logError('release_failed', error, { id: idOf(each) })),
        ),
      );
      return notifications.filter((_, index) => !moved[index]);
    }),
});

/** Sends a draft: at `sendAt`, at the time that it was given, or else now. */
export async function publishDraft(
  services: Accepting,
  draft: Notification,
  sendAt = draft.sendAt ?? Date.now(),
): Promise<void> {
  if (draft.hold !== 'draft' || !draft.version || !draft.user) return;
  if (sendAt > Date.now()) checkTimes({ sendAt, expiresAt: draft.expiresAt });
  if (draft.secret && !draft.expiresAt && sendAt >= draft.secret.until)
    throw new Problem(
      'conflict',
      'secret_gone',
      `sendAt: must be before its secret goes, at ${iso(draft.secret.until)}`,
    );
  const { main } = services;
  const tenant = tenantOf(draft);
  const [settings, scene] = await Promise.all([loadSettings(main, tenant), loadScene(main, tenant, draft.version)]);
  await cancelOthers(services, { settings, scene }, draft, [draft.user]);
  const ttl = retainedUntil(services.retention, sendAt);

  await withWriter(services, async (writer) => {
    const isNow = sendAt <= Date.now();
    await writer.change(draft, ({ hold }) => hold === 'draft' && { type: 'schedule', sendAt, ttl }, { defer: isNow });
    if (isNow) await release(services, writer, keyOf(draft));
  });
}

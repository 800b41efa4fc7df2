import { marketingWait } from '../delivery/lanes.ts';
import { loadSettings } from '../directory/tenants.ts';
import { wake } from '../inbox/actions.ts';
import { cancelOthers, recall, wasCancelled } from '../notifications/cancel.ts';
import { keepContentUntil } from '../notifications/content.ts';
import { closeDigest, gather } from '../notifications/digests.ts';
import { dispatch } from '../notifications/dispatch.ts';
import { end, open, retainedUntil } from '../notifications/lifecycle.ts';
import { loadWithRecipient } from '../notifications/load.ts';
import { type Notification, tenantOf } from '../notifications/notification.ts';
import { stepsOf } from '../notifications/steps.ts';
import { changeNotification, type Written } from '../notifications/store.ts';
import { type Key, keyOf } from '../platform/table.ts';
import { loadScene } from '../scenes/catalog.ts';
import { hasCome } from '../scheduler/due.ts';
import type { Accepting } from './accept.ts';
import { checkTimes } from './prepare.ts';

export const releaseTime = (notification: Notification) =>
  stepsOf(notification).find(({ name }) => name === 'release')?.at;

/**
 * Moves on a notification that was waiting for its time: a timed notification, a digest, or a snoozed item. Passing the notification
 * itself saves a read. `follow` acts on the signal of its write.
 */
export async function release(
  services: Accepting,
  target: Key | Notification,
  follow = (written: Written): unknown => dispatch(services, [written]),
): Promise<void> {
  const { main, inbox } = services;
  const { notification, settings, user } = await loadWithRecipient(services, target);
  const at = notification && releaseTime(notification);
  if (!notification || !settings || user?.erasing || at === undefined || !(await hasCome(at))) return;

  const change = async (edit: (notification: Notification) => unknown, by: 'writer' | 'sweeper' = 'writer') => {
    const written = await changeNotification(
      inbox,
      notification,
      (now) => now.hold === notification.hold && releaseTime(now) === at && edit(now),
      { by },
    );
    if (written) await follow(written);
    return written?.notification;
  };
  if (!notification.hold) await change(wake);
  if (!notification.hold || !notification.version) return;
  const scene = await loadScene(main, settings.tenant.id, notification.version);
  const context = { settings, scene };
  if (notification.hold === 'collecting' || notification.hold === 'sealed')
    await closeDigest(services, context, user, notification);
  else if (await wasCancelled(main, notification)) await recall(services, notification);
  else if (scene.digest && !user) await change((now) => end(now, 'cancelled'));
  else if (scene.digest && user) {
    const member =
      notification.hold === 'gathering'
        ? notification
        : await change((now) => Object.assign(now, { hold: 'gathering' }));
    if (member) await gather(services, context, user, member);
  } else {
    const slot =
      notification.lane === 'marketing' ? await marketingWait(main, settings, 'inbox', notification.turn) : undefined;
    if (slot) await change((now) => Object.assign(now, { sendAt: Math.round(slot.at), turn: slot }), 'sweeper');
    else await change((now) => open(now, user, scene));
  }
}

/** Sends a draft: at `sendAt`, at the time that it was given, or else now. */
export async function publishDraft(
  services: Accepting,
  draft: Notification,
  sendAt = draft.sendAt ?? Date.now(),
): Promise<void> {
  if (draft.hold !== 'draft' || !draft.version || !draft.user) return;
  if (sendAt > Date.now()) checkTimes({ sendAt, expiresAt: draft.expiresAt });
  const { main } = services;
  const tenant = tenantOf(draft);
  const [settings, scene] = await Promise.all([loadSettings(main, tenant), loadScene(main, tenant, draft.version)]);
  await cancelOthers(services, { settings, scene }, draft, [draft.user]);
  const ttl = retainedUntil(services.retention, sendAt);
  await keepContentUntil(main, { ...draft, ttl });
  const schedule = (notification: Notification) =>
    notification.hold === 'draft' && Object.assign(notification, { hold: 'scheduled', sendAt, ttl });
  const written = await changeNotification(services.inbox, draft, schedule, { by: 'writer' });
  if (sendAt <= Date.now()) await release(services, keyOf(draft));
  else await dispatch(services, [written]);
}

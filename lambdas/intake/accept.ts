import pMap from 'p-map';
import { marketingWait } from '../delivery/lanes.ts';
import type { User } from '../directory/users.ts';
import { cancelOthers } from '../notifications/cancel.ts';
import { releaseContent, shareContent } from '../notifications/content.ts';
import { gather } from '../notifications/digests.ts';
import { type Dispatching, dispatch } from '../notifications/dispatch.ts';
import { open } from '../notifications/lifecycle.ts';
import { idOf, type Notification } from '../notifications/notification.ts';
import { createNotification, type Written } from '../notifications/store.ts';
import { isNamed } from '../platform/aws.ts';
import { expr } from '../platform/expression.ts';
import { log } from '../platform/log.ts';
import { Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import { newRev } from '../platform/table.ts';
import type { Checked } from './prepare.ts';
import type { Send } from './route.ts';

export type Accepting = Dispatching & Needs<'inbox' | 'retention'>;

export interface Acceptance {
  id: string;
  user: string;
  scene: string;
  duplicate: boolean;
}

/** Above this, content is cheaper in an item of its own than in a notification that each send rewrites. */
const INLINE_BYTES = 2048;

/** Stores each notification with one write. Every step can be repeated, so a crash at any point is harmless. */
export async function acceptPart(services: Accepting, checked: Checked): Promise<Acceptance[]> {
  const { send, recipients } = checked;
  const { scene } = send;
  if (!scene.digest) await shareCommonContent(services, checked);
  // Marketing can come in floods, and the stream that carries orders is first in, first out.
  const by = scene.lane === 'marketing' ? 'writer' : 'relay';
  const writes = await pMap(
    recipients,
    ({ user, notification }) => storeNotification(services, send, user, notification, by),
    {
      concurrency: 25,
    },
  );
  if (by === 'writer') await dispatch(services, writes);
  if (!send.message.draft)
    await cancelOthers(
      services,
      send,
      send.message,
      recipients.map(({ user }) => user.id),
    );
  return recipients.map(({ user, notification }, index) => ({
    id: idOf(notification),
    user: user.id,
    scene: scene.code,
    duplicate: !writes[index],
  }));
}

async function shareCommonContent({ main }: Accepting, { send, recipients }: Checked): Promise<void> {
  const live = recipients.map(({ notification }) => notification).filter(({ ended }) => !ended);
  const groups = [...Map.groupBy(live, ({ view }) => view).values()];
  await pMap(
    groups,
    async (notifications) => {
      const [first] = notifications as [Notification];
      const large = first.data !== undefined && Buffer.byteLength(first.data + (first.view ?? '')) > INLINE_BYTES;
      if (notifications.length === 1 && !large) return;
      const ref = await shareContent(main, send.settings.tenant.id, first.sk, first, notifications);
      for (const notification of notifications) Object.assign(notification, { ref, view: undefined, data: undefined });
    },
    { concurrency: 16 },
  );
}

export async function storeNotification(
  services: Accepting,
  send: Send,
  user: User,
  notification: Notification,
  by: 'writer' | 'relay',
): Promise<Written | undefined> {
  const { main, inbox } = services;
  if (!notification.ended) await holdOrOpen(services, send, user, notification);
  const written = await createNotification(inbox, notification, { by }).catch((error) => {
    if (!isNamed(error, 'ItemCollectionSizeLimitExceededException')) throw error;
    throw new Problem('refused', 'inbox_full', `to: the inbox of ${JSON.stringify(user.id)} has reached 10 GB`);
  });
  const stored =
    written?.notification ??
    (await inbox.update<Notification>(notification, {
      set: { rev: newRev() },
      more: expr`ADD #duplicates ${1} REMOVE #signal`,
      condition: expr`attribute_exists(#pk)`,
    }));
  log(written ? 'accepted' : 'duplicate', { tenant: send.settings.tenant.id, id: idOf(notification) });
  if (notification.ref && !notification.task && (stored?.ended || stored?.ref !== notification.ref))
    await releaseContent(main, notification, notification.ref);
  if (written?.notification.hold === 'gathering') await gather(services, send, user, written.notification);
  return written;
}

async function holdOrOpen(
  { main }: Accepting,
  { settings, scene, message }: Send,
  user: User,
  notification: Notification,
): Promise<void> {
  const { draft, sendAt = 0 } = message;
  if (draft) Object.assign(notification, { hold: 'draft', sendAt: message.sendAt });
  else if (sendAt > Date.now()) Object.assign(notification, { hold: 'scheduled', sendAt });
  else if (scene.digest) notification.hold = 'gathering';
  else {
    // A task's batch has taken the notification's turn already.
    const slot =
      scene.lane === 'marketing' && !notification.task ? await marketingWait(main, settings, 'inbox') : undefined;
    if (slot) Object.assign(notification, { hold: 'scheduled', sendAt: Math.round(slot.at), turn: slot });
    else open(notification, user, scene);
  }
}

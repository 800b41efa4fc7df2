import pMap from 'p-map';
import { startFor } from '../delivery/eligibility.ts';
import { marketingWait } from '../delivery/lanes.ts';
import { addAlias, hasTwoKeys } from '../notifications/aliases.ts';
import { releaseFiles } from '../notifications/attachments.ts';
import { cancelOthers } from '../notifications/cancel.ts';
import { wasCancelled } from '../notifications/cancel-markers.ts';
import { releaseContent } from '../notifications/content.ts';
import { gather } from '../notifications/digests.ts';
import type { Dispatching } from '../notifications/dispatch.ts';
import type { Transition } from '../notifications/lifecycle.ts';
import { mustTransition, transition } from '../notifications/lifecycle.ts';
import type { Notification } from '../notifications/notification.ts';
import { idOf } from '../notifications/notification.ts';
import { countDuplicate } from '../notifications/store.ts';
import type { Writer } from '../notifications/writer.ts';
import { isNamed } from '../platform/aws.ts';
import { log } from '../platform/log.ts';
import { Problem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import type { Table } from '../platform/table.ts';
import { shareCommonContent } from './common-content.ts';
import type { Prepared, Send } from './prepare.ts';

export type Accepting = Dispatching & Needs<'main' | 'inbox' | 'retention' | 'files'>;

/** Runs `work` for each recipient, and decides what one recipient's failure means for the others. */
type ForEach<P> = (recipients: P[], work: (recipient: P) => Promise<void>) => Promise<unknown>;

/**
 * Stores prepared notifications with one write each, for a call, an event and a task alike. Every step can be
 * repeated, so a crash at any point is harmless. Gives the recipients that it got to, in their order.
 */
export async function accept<P extends Prepared>(
  services: Accepting,
  writer: Writer,
  send: Send,
  prepared: P[],
  forEach: ForEach<P> = (all, work) => pMap(all, work, { concurrency: 25 }),
): Promise<(P & { duplicate: boolean })[]> {
  const { scene, message } = send;
  const recipients = send.task || !hasTwoKeys(message) ? prepared : await withAliases(services.main, prepared);
  if (!scene.digest)
    await shareCommonContent(
      services,
      send,
      recipients.map(({ notification }) => notification),
    );
  // First, because a task that has stored a recipient's notification does not come this way again.
  if (!message.draft)
    await cancelOthers(
      services,
      send,
      message,
      recipients.map(({ user }) => user.id),
    );

  const accepted = new Map<P, P & { duplicate: boolean }>();
  await forEach(recipients, async (recipient) => {
    const created = await store(services, writer, send, recipient);
    accepted.set(recipient, { ...recipient, notification: created ?? recipient.notification, duplicate: !created });
  });
  return recipients.flatMap((recipient) => accepted.get(recipient) ?? []);
}

/**
 * Lets a cancel find these by either key. One that came just before the aliases found none, so it is looked for again.
 */
async function withAliases<P extends Prepared>(main: Table, recipients: P[]): Promise<P[]> {
  const live = recipients.map(({ notification }) => notification).filter(({ ended }) => !ended);
  await pMap(live, (notification) => addAlias(main, notification), { concurrency: 25 });
  const checkAgain = async (recipient: P) => {
    const cancelled = await wasCancelled(main, recipient.notification);
    const notification = cancelled && transition(recipient.notification, { type: 'cancel' });
    return notification ? { ...recipient, notification } : recipient;
  };
  return Promise.all(recipients.map(checkAgain));
}

/** Gives undefined for a duplicate. */
async function store(
  services: Accepting,
  writer: Writer,
  send: Send,
  prepared: Prepared,
): Promise<Notification | undefined> {
  const { main, inbox } = services;
  const { user, notification } = prepared;
  const first = notification.ended
    ? notification
    : mustTransition(notification, await firstTransition(main, send, prepared));
  const created = await writer.create(first).catch((error) => {
    if (!isNamed(error, 'ItemCollectionSizeLimitExceededException')) throw error;
    throw new Problem('refused', 'inbox_full', `to: the inbox of ${JSON.stringify(user.id)} has reached 10 GB`);
  });
  const stored = created ?? (await countDuplicate(inbox, notification));
  log(created ? 'accepted' : 'duplicate', { tenant: send.settings.tenant.id, id: idOf(notification) });

  const { ref } = notification;
  if (ref && !send.task && (stored?.ended || stored?.ref !== ref)) await releaseContent(main, notification, ref);
  // A duplicate has taken hold of its files, which the first may not name.
  const unused = notification.attachments?.filter(
    ({ file }) => !stored?.attachments?.some((each) => each.file === file),
  );
  if (unused && !send.task) await releaseFiles(main, send.settings.tenant.id, unused, { notification });
  if (created?.hold === 'gathering') await gather(services, writer, send, user, created);
  return created;
}

async function firstTransition(main: Table, send: Send, { user, notification }: Prepared): Promise<Transition> {
  const { settings, scene, message, task } = send;
  const { draft, sendAt } = message;
  if (draft) return { type: 'draft', sendAt };
  if (sendAt !== undefined && sendAt > Date.now()) return { type: 'schedule', sendAt };
  if (scene.digest) return { type: 'gather' };
  // A task's batch has passed the throttle already.
  const slot = scene.lane === 'marketing' && !task ? await marketingWait(main, settings, 'inbox') : undefined;
  return slot ? { type: 'schedule', sendAt: slot.at, slot } : startFor(user, scene, notification);
}

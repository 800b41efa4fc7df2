import { chainsOf } from '../contract/chains.ts';
import { isOutsideChannel } from '../contract/vocabulary.ts';
import { startFor } from '../delivery/eligibility.ts';
import { findSettings } from '../directory/tenants.ts';
import { newNotification, planDeliveries } from '../notifications/create.ts';
import { mustTransition } from '../notifications/lifecycle.ts';
import { userOf } from '../notifications/load.ts';
import { awaitsAck, handleIn, type Notification, notificationKey, tenantOf } from '../notifications/notification.ts';
import type { Decision, Writer } from '../notifications/writer.ts';
import { creationId } from '../platform/ids.ts';
import { invalid, orProblem } from '../platform/problem.ts';
import type { Needs } from '../platform/services.ts';
import { loadScene } from '../scenes/catalog.ts';
import type { Running } from '../tasks/task.ts';
import { addHistory, type HistoryEntry, type Notice, type NoticeChannels, withHistory } from './notice.ts';
import { START } from './recipients.ts';
import { newRound, type Progress, type Round, startRound } from './round.ts';
import type { NoticeCall } from './sending.ts';
import { visitUnacknowledged } from './visit.ts';

const historyEntryOf = ({ id, beginsAt, by, channels }: Round): HistoryEntry => ({
  id,
  action: 'reminded',
  at: beginsAt,
  by,
  channels,
});

export async function remind(
  services: Needs<'main' | 'queues'>,
  notice: Notice,
  channels: NoticeChannels | undefined,
  { by, idempotencyKey }: NoticeCall,
): Promise<Notice> {
  const { templates } = await loadScene(services.main, notice.owner, notice.version);
  const names = channels?.flat() ?? [];
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) !== index) throw invalid(`channels: names ${name} twice`);
    if (!templates[name]) throw invalid(`channels: the notice was sent with no template for ${name}`);
  }
  const id = creationId(notice.owner, `reminder of ${notice.sk}`, idempotencyKey);
  const round = { ...newRound(notice, 'remind', id, by), channels };
  if (!withHistory(notice, historyEntryOf(round))) return notice;
  // The round comes first and records itself too, so the record never names a reminder that nothing will send.
  await startRound(services, round);
  return addHistory(services.main, notice, historyEntryOf(round));
}

/**
 * The inbox item returns to the top, unread. Outside channels go in a notification of their own, with its own retries.
 */
export async function remindStep(services: Running, notice: Notice, round: Round, hops: number): Promise<Progress> {
  const { main, retention } = services;
  if (notice.status !== 'open') return { done: true };
  // A scheduled reminder still goes out if the history has no room for it.
  await orProblem(() => addHistory(main, notice, historyEntryOf(round)));
  const scene = await loadScene(main, notice.owner, notice.version);
  // The inbox cannot fail, so nothing after it in a chain would get its turn.
  const chains = chainsOf(round.channels ?? notice.channels).map((chain) =>
    chain.filter((_, index) => !chain.slice(0, index + 1).some(({ channel }) => !isOutsideChannel(channel))),
  );

  const isOwed = (notification: Notification) =>
    awaitsAck(notification) && notification.inbox !== undefined && notification.createdAt <= round.beginsAt;
  const raise: Decision = (notification) =>
    isOwed(notification) &&
    (notification.audit?.remindedAt ?? 0) < round.beginsAt && { type: 'inbox', event: { type: 'remind' } };
  const sendOutside = async (notification: Notification, writer: Writer) => {
    const [tenant, handle] = [tenantOf(notification), handleIn(notification)];
    const [settings, user] = await Promise.all([findSettings(main, tenant), userOf(main, notification)]);
    if (!settings || !user || user.erasing) return undefined;
    const key = notificationKey(tenant, handle, scene.code, `${notice.sk}#${round.id}`);
    const reminder: Notification = {
      ...newNotification(key, settings.tenant, user, scene, { bizId: notice.sk }, retention),
      ...{
        bulk: true,
        ref: notification.ref,
        addresses: notification.addresses,
        reminds: notice.sk,
        deliveries: planDeliveries(chains),
      },
    };
    const start = startFor({ ...user, ...notification.addresses }, scene, reminder);
    return writer.create(mustTransition(reminder, start));
  };

  const progress = await visitUnacknowledged(
    services,
    notice,
    { from: round.place ?? START, hops },
    (notification, writer) =>
      Promise.all([
        writer.change(notification, raise),
        isOwed(notification) && chains.flat().length ? sendOutside(notification, writer) : undefined,
      ]),
  );
  return progress.place ? progress : { done: true };
}
